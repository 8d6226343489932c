"""FEAST (Shenhav et al. 2019), at its defaults, from the checkout that `FEAST_SOURCE` names."""

import os
import subprocess
from collections.abc import Sequence
from pathlib import Path
from tempfile import TemporaryDirectory

import joblib
import numpy as np

from ..common import BUILD


def feast(problems: Sequence[np.ndarray]) -> list[np.ndarray]:
    """Each problem is a sink above its sources. Return the shares, or NaN without a checkout."""
    if checkout := os.environ.get("FEAST_SOURCE"):
        return _run(checkout, [counts[:, counts.any(axis=0)] for counts in problems])
    return [np.full(len(counts), np.nan) for counts in problems]


@joblib.Memory(BUILD / "feast", verbose=0).cache
def _run(checkout: str, problems: list[np.ndarray]) -> list[np.ndarray]:
    with TemporaryDirectory() as folder:
        files = [Path(folder, f"{number}.csv") for number in range(len(problems))]
        for file, counts in zip(files, problems, strict=True):
            np.savetxt(file, counts, "%d", ",")
        command = ["Rscript", Path(__file__).with_suffix(".R"), Path(checkout).resolve(), *files]
        lines = subprocess.check_output(command, text=True).replace("NA", "nan").splitlines()
    return [np.array(line.split(), float) for line in lines]
