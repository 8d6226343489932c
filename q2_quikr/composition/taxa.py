"""The reference's taxonomy as arrays, and the walk down it."""

from typing import NamedTuple

import numpy as np

from .. import lineages
from ..runtime.jit import step
from ..sequences.reference import Reference

UNNAMED = -1
# References hold mislabelled sequences: in SILVA's seed, one Paenibacillus has the V4 of sixty
# Staphylococcus. A name that is outnumbered more than this many times is taken for such a one.
# Species that share a window are common, so there no name is outvoted.
_OUTNUMBERED = 4


class Taxa(NamedTuple):
    """The distinct lineages, numbered in alphabetical order so that ties always break one way.

    Attributes
    ----------
    lineage_of
        Each reference's lineage.
    nodes
        A number for each lineage's taxon at each level. It stands for the whole path, so two
        genera called `uncultured` differ. Below the last name it is `UNNAMED`.
    above_species
        How many of each lineage's levels lie above its species.
    """

    lineage_of: np.ndarray
    nodes: np.ndarray
    above_species: np.ndarray


def build_taxa(reference: Reference) -> Taxa:
    labels = reference.labels or [""] * len(reference.ids)
    lineage_of_label = {label: lineages.split(label) for label in set(labels)}
    distinct = sorted(set(lineage_of_label.values()))
    numbers = {lineage: number for number, lineage in enumerate(distinct)}
    nodes = np.full((len(distinct), max(map(len, distinct))), UNNAMED, np.int32)
    above_species = np.empty(len(distinct), np.int32)
    first_below: dict[lineages.Lineage, int] = {}
    for number, lineage in enumerate(distinct):
        paths = (lineage[: level + 1] for level in range(len(lineage)))
        nodes[number, : len(lineage)] = [first_below.setdefault(path, number) for path in paths]
        above_species[number] = [*lineages.ranks_of(lineage), "species"].index("species")
    lineage_of = np.array([numbers[lineage_of_label[label]] for label in labels], np.int32)
    return Taxa(lineage_of, nodes, above_species)


@step
def heaviest_leaf(taxa: Taxa, references: np.ndarray, weights: np.ndarray) -> int:
    """Descend by the heaviest child, unnamed ones included, and return the heaviest place there.

    Weights off the path are set to zero.
    """
    for level in range(taxa.nodes.shape[1]):
        heaviest, most = UNNAMED, 0.0
        for i in range(len(references)):
            if weights[i] > 0:
                node, total = taxa.nodes[taxa.lineage_of[references[i]], level], 0.0
                for j in range(len(references)):
                    if taxa.nodes[taxa.lineage_of[references[j]], level] == node:
                        total += weights[j]
                if total > most or (total == most and node < heaviest):
                    heaviest, most = node, total
        for i in range(len(references)):
            if taxa.nodes[taxa.lineage_of[references[i]], level] != heaviest:
                weights[i] = 0.0
    best = 0
    for i in range(len(references)):
        if weights[i] > weights[best] or (
            weights[i] == weights[best] and references[i] < references[best]
        ):
            best = i
    return best


@step
def agreed_depth(
    taxa: Taxa, references: np.ndarray, stands_for: np.ndarray, evidence: np.ndarray, place: int
) -> int:
    """Return how many levels of a reference's lineage hold for those with the same evidence.

    A reference that is unnamed at a level contradicts nothing, unless such are at least half.
    """
    lineage = taxa.lineage_of[references[place]]
    own = taxa.nodes[lineage]
    for level in range(len(own)):
        same = unnamed = other = 0
        for i in range(len(references)):
            if evidence[i] == evidence[place]:
                node = taxa.nodes[taxa.lineage_of[references[i]], level]
                if node == UNNAMED:
                    unnamed += stands_for[i]
                elif node == own[level]:
                    same += stands_for[i]
                else:
                    other += stands_for[i]
        disputed = other > 0 and level >= taxa.above_species[lineage]
        if disputed or same <= _OUTNUMBERED * other or same <= unnamed:
            return level
    return len(own)
