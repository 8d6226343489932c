"""Each sample's exact variants, and the table that a run's samples add up to."""

from collections import Counter
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from hashlib import md5
from typing import Any

import numpy as np
import pandas as pd
from scipy import sparse

from ..sequences.codes import offsets_of
from .sightings import Sighting


@dataclass(frozen=True)
class SampleVariants:
    """A sample that is yet to be pooled has `sightings`, and its stats are not complete."""

    sequences: list[str]
    reads: list[int]
    stats: dict[str, Any]
    sightings: Sequence[Sighting] = ()


@dataclass(frozen=True)
class VariantTable:
    """The result of a run.

    Attributes
    ----------
    counts
        Reads, with a row per sample and a column per variant, the commonest first.
    feature_ids
        The MD5 of each of the `sequences`.
    stats
        A row per sample, in the order of `counts`.
    """

    counts: sparse.csr_matrix
    feature_ids: list[str]
    sequences: list[str]
    stats: pd.DataFrame


def join_samples(found: Mapping[str, SampleVariants]) -> VariantTable:
    """Add up samples.

    Raises
    ------
    ValueError
        If no sample has a variant.
    """
    samples = [found[name] for name in sorted(found)]
    stats = pd.DataFrame([sample.stats for sample in samples], pd.Index(sorted(found), name="id"))
    totals: Counter[str] = Counter()
    for sample in samples:
        totals.update(dict(zip(sample.sequences, sample.reads, strict=True)))
    if not totals:
        if stats.empty or not stats["reads"].any():
            raise ValueError(
                f"None of the {len(stats):,} samples holds a read. Check the demultiplexing step."
            )
        largest = stats["reads"].idxmax()
        raise ValueError(f"No sample has a variant. In {largest!r}: {stats.at[largest, 'note']}")
    sequences = sorted(totals, key=lambda sequence: (-totals[sequence], sequence))
    column_of = {sequence: column for column, sequence in enumerate(sequences)}
    columns = [column_of[sequence] for sample in samples for sequence in sample.sequences]
    reads = [count for sample in samples for count in sample.reads]
    rows = offsets_of(np.array([len(sample.reads) for sample in samples]))
    counts = sparse.csr_matrix(
        (reads, columns, rows), (len(samples), len(sequences))
    ).sorted_indices()
    ids = [md5(sequence.encode(), usedforsecurity=False).hexdigest() for sequence in sequences]
    return VariantTable(counts, ids, sequences, stats)
