"""The reference's taxonomy as arrays."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd

from .. import lineages
from ..lineages import Lineage
from ..sequences.reference import Reference

UNNAMED = -1


@dataclass(frozen=True)
class NameTable:
    """The distinct lineages in alphabetical order, so that ties always break one way.

    Attributes
    ----------
    lineage_of
        Each reference's lineage.
    order
        The references by lineage, and then by id.
    names
        A number for each lineage's name at each level, or `UNNAMED`.
    taxa
        The same for its whole path down to each level: the first lineage that starts so.
    ranks
        What each level is called.
    """

    lineages: list[Lineage]
    lineage_of: np.ndarray
    order: np.ndarray
    names: np.ndarray
    taxa: np.ndarray
    ranks: list[str]


def name_table_of(reference: Reference) -> NameTable:
    label_of, labels = pd.factorize(np.array(reference.labels or [""] * len(reference.ids), object))
    split = [lineages.split(label) for label in labels]
    distinct = sorted(set(split))
    number_of = {lineage: number for number, lineage in enumerate(distinct)}
    lineage_of = np.array([number_of[lineage] for lineage in split])[label_of]
    by_id = np.array(sorted(range(len(reference.ids)), key=reference.ids.__getitem__))

    depth = max(map(len, distinct))
    names, taxa = np.empty((2, len(distinct), depth), np.int64)
    starts = np.arange(len(distinct)) == 0
    for level in range(depth):
        levels = np.array([each[level] if level < len(each) else "" for each in distinct], object)
        numbers, texts = pd.factorize(levels)
        named = np.array([bool(lineages.name_of(text)) for text in texts])
        names[:, level] = np.where(named[numbers], numbers, UNNAMED)
        starts |= np.diff(numbers, prepend=-1) != 0
        taxa[:, level] = np.maximum.accumulate(np.arange(len(distinct)) * starts)
    order = by_id[np.argsort(lineage_of[by_id], kind="stable")]
    return NameTable(distinct, lineage_of, order, names, taxa, lineages.rank_names(distinct))


def cut_lineage(
    lineage: Lineage, confidences: Sequence[float], least: float
) -> tuple[Lineage, float]:
    """Return a lineage down to its last name with the `least` confidence, and that confidence.

    >>> cut_lineage(("d__A", "p__", "c__B"), [0.9, 0.9, 0.4], 0.5)
    (('d__A',), 0.9)
    """
    depth = len(lineage)
    while depth and not (confidences[depth - 1] >= least and lineages.name_of(lineage[depth - 1])):
        depth -= 1
    return lineage[:depth], float(confidences[depth - 1]) if depth else 0.0
