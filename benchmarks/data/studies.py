"""Large studies of real reads, made by drawing from one deep sample."""

import os
from pathlib import Path

import dnaio
import numpy as np

from ..common import BUILD
from .runs import files_of

# The samples of a study repeat so many different draws.
DRAWS = 8


def novaseq_study(samples: int, pairs: int) -> Path:
    """Return a Casava folder."""
    folder, rng = BUILD / "studies" / f"{samples}-{pairs}", np.random.default_rng(0)
    if folder.exists():
        return folder
    folder.mkdir(parents=True)
    ((*files,),) = files_of("novaseq-v34").values()
    with dnaio.open(*files) as records:
        every = list(records)
    for sample in range(samples):
        paths = [folder / f"s{sample}_S1_L001_R{mate}_001.fastq.gz" for mate in (1, 2)]
        if sample < DRAWS:
            with dnaio.open(*paths, mode="w", compression_level=1) as writer:
                for row in rng.choice(len(every), pairs, replace=False):
                    writer.write(*every[row])
        for path in paths if sample >= DRAWS else ():
            os.link(path.with_name(path.name.replace(f"s{sample}_", f"s{sample % DRAWS}_")), path)
    return folder
