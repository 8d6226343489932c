"""decontam and SCRuB, run from checkouts that `DECONTAM_SOURCE` and `SCRUB_SOURCE` point to.

Each returns the reads that it removes. They need R, and SCRuB needs its glmnet and magrittr.
"""

import os
import subprocess
from collections.abc import Callable
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np
import pandas as pd

from ..common import BUILD
from ..data.blank_studies import BlankStudy

FREQUENCY = "decontam, frequency"
# decontam's manual offers this in place of its default, 0.1, which removes far less.
_THRESHOLD = 0.5


def available() -> dict[str, Callable[[BlankStudy], np.ndarray]]:
    peers = {}
    if source := os.environ.get("DECONTAM_SOURCE"):
        peers["decontam, prevalence"] = partial(_decontam, source, "prevalence")
        peers[FREQUENCY] = partial(_decontam, source, "frequency")
    if source := os.environ.get("SCRUB_SOURCE"):
        peers["SCRuB"] = partial(_scrub, source)
    return peers


def _decontam(source: str, method: str, study: BlankStudy) -> np.ndarray:
    scores = _run("decontam.R", source, method, _table_of(study))
    return study.counts * (scores < _THRESHOLD) * ~study.is_blank[:, None]


def _scrub(source: str, study: BlankStudy) -> np.ndarray:
    kept = study.counts.astype(float)
    kept[~study.is_blank] = _run("scrub.R", source, "", _table_of(study)).reshape(-1, kept.shape[1])
    return np.maximum(study.counts - kept, 0)


def _table_of(study: BlankStudy) -> np.ndarray:
    measured = np.ones(len(study.counts)) if study.concentrations is None else study.concentrations
    return np.column_stack([study.is_blank, measured, study.counts])


@joblib.Memory(BUILD / "blanks", verbose=0).cache
def _run(script: str, source: str, method: str, table: np.ndarray) -> np.ndarray:
    with TemporaryDirectory() as folder:
        path = Path(folder, "counts.csv")
        pd.DataFrame(table).to_csv(path, index=False, float_format="%.10g")
        command = ["Rscript", Path(__file__).with_name(script), source, method or "-", path]
        return np.array(subprocess.check_output(command, stderr=subprocess.DEVNULL).split(), float)
