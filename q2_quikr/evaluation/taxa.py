"""Features gathered into taxa, rank by rank."""

from collections import Counter
from collections.abc import Hashable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from typing import TypeVar

import numpy as np
from scipy import sparse

from ..lineages import UNASSIGNED, Lineage, aligned

FEATURE = "feature"

Key = TypeVar("Key", bound=Hashable)


@dataclass(frozen=True)
class Rank:
    """The taxa of one rank.

    Attributes
    ----------
    taxa
        Each taxon's whole lineage, so that two genera of one name stay apart. A lineage
        that stops above the rank is a taxon of its own.
    taxon_of
        The index in `taxa` of each feature.
    """

    name: str
    depth: int
    taxa: list[Lineage]
    taxon_of: np.ndarray

    @classmethod
    def of_features(cls, ids: Sequence[str]) -> "Rank":
        """The rank at which ids are compared as they are."""
        features, feature_of = distinct(ids)
        return cls(FEATURE, 1, [(feature,) for feature in features], feature_of)

    def collapse(self, counts: sparse.spmatrix, first: int = 0) -> sparse.csr_matrix:
        """Add up a table's columns by taxon. They are the features from `first` on."""
        cells = counts.tocoo()
        columns = self.taxon_of[first + cells.col]
        shape = (counts.shape[0], len(self.taxa))
        return sparse.csr_matrix((cells.data, (cells.row, columns)), shape, np.float64)

    @property
    def unresolved(self) -> np.ndarray:
        """Which taxa have no name at this rank."""
        return np.array([len(taxon) < self.depth for taxon in self.taxa], bool)

    def labels(self) -> np.ndarray:
        """Return a short name for each taxon, made longer only where two would be the same.

        >>> _, phylum = ranks([("A", "coli"), ("B", "coli"), ("B", "C"), ("B",)])
        >>> phylum.labels().tolist()
        ['A coli', 'B coli', 'C', 'B (unresolved)']
        """
        short = labels = [self._label(taxon) for taxon in self.taxa]
        for context in (slice(-2, -1), slice(None)):
            uses = Counter(labels)
            labels = [
                f"{name} in {'; '.join(taxon[context])}" if uses[label] > 1 else label
                for taxon, name, label in zip(self.taxa, short, labels, strict=True)
            ]
        return np.array(labels, object)

    def lineages(self) -> np.ndarray:
        return np.array(
            ["; ".join(taxon).lstrip("; ") or UNASSIGNED for taxon in self.taxa], object
        )

    def _label(self, taxon: Lineage) -> str:
        if not taxon:
            return UNASSIGNED
        names = [name for name in taxon if name]
        # A species epithet means nothing without its genus.
        label = " ".join(names[-2:] if taxon[-1][:1].islower() else names[-1:])
        return label if len(taxon) == self.depth else f"{label} (unresolved)"


def ranks(lineages: Sequence[Lineage]) -> Iterator[Rank]:
    """Yield each rank that the features' lineages reach, from the top down.

    Rank prefixes and a leading `Root` are ignored, so that differently written taxonomies meet.
    """
    written, lineage_of = distinct(lineages)
    for rank in ranks_named(*aligned(written)):
        yield replace(rank, taxon_of=rank.taxon_of[lineage_of])


def ranks_named(names: Sequence[str], lineages: Sequence[Lineage]) -> Iterator[Rank]:
    """Yield each of the named ranks, from lineages that have a place for each."""
    written, lineage_of = distinct(lineages)
    for depth, name in enumerate(names, 1):
        taxa, taxon_of = distinct(_named_part(lineage[:depth]) for lineage in written)
        yield Rank(name, depth, taxa, taxon_of[lineage_of])


def headline_rank(names: Sequence[str]) -> str:
    """Return the rank to open on: genus, or failing that the lowest one that has names."""
    named = [name for name in names if name != FEATURE] or [FEATURE]
    return "genus" if "genus" in named else named[-1]


def distinct(keys: Iterable[Key]) -> tuple[list[Key], np.ndarray]:
    """Return the distinct keys in order of appearance, and the index of each key among them."""
    numbers: dict[Key, int] = {}
    indices = np.fromiter((numbers.setdefault(key, len(numbers)) for key in keys), np.int64)
    return list(numbers), indices


def _named_part(names: Lineage) -> Lineage:
    while names and not names[-1]:
        names = names[:-1]
    return names
