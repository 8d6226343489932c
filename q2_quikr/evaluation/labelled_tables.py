"""Whole tables compared at every rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from itertools import accumulate

from scipy import sparse

from ..lineages import Lineage
from .metrics import Comparison
from .taxa import Rank, ranks_named


@dataclass(frozen=True)
class LabelledTable:
    """Counts or proportions, with a row per sample and a column per feature.

    `ids` and `lineages` may go on past the last column, with features that are known to be
    absent: they count as true negatives. Without a taxonomy, every lineage is empty.
    """

    counts: sparse.csr_matrix
    ids: Sequence[str]
    lineages: Sequence[Lineage]

    def with_lineages(self, lineages: Sequence[Lineage]) -> "LabelledTable":
        return replace(self, lineages=lineages)


def compare(
    rank_names: Sequence[str], expected: LabelledTable, observed: Sequence[LabelledTable]
) -> Iterator[tuple[Rank, list[Comparison]]]:
    """Compare each observed table with the expected one, whose rows are the same samples.

    The lineages have a bare name for each of `rank_names`, as `common_terms` gives them.
    Yields the ranks at which something expected has a name, from the top down. The features come
    last, unless the tables have lineages and share no id, as with ASVs against references.
    All comparisons of a rank are over the same taxa: those of all the tables.
    """
    every = [expected, *observed]
    firsts = list(accumulate(len(each.ids) for each in every))
    lineages = [lineage for each in every for lineage in each.lineages]
    truths = [(rank, rank.collapse(expected.counts)) for rank in ranks_named(rank_names, lineages)]
    truths = [(rank, truth) for rank, truth in truths if not rank.unresolved[truth.indices].all()]
    if not truths or any(not _columns(expected).isdisjoint(_columns(o)) for o in observed):
        features = Rank.of_features([feature for each in every for feature in each.ids])
        truths.append((features, features.collapse(expected.counts)))
    for rank, truth in truths:
        tables = (rank.collapse(o.counts, at) for o, at in zip(observed, firsts, strict=False))
        yield rank, [Comparison.of(truth, table) for table in tables]


def _columns(each: LabelledTable) -> set[str]:
    return set(each.ids[: each.counts.shape[1]])
