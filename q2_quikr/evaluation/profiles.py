"""Whole tables compared at every rank."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..lineages import Lineage, name_of
from .metrics import Comparison
from .taxa import Rank, ranks


@dataclass(frozen=True)
class Profile:
    """Counts or proportions, with a row per sample and a column per feature.

    `ids` and `lineages` may go on past the last column, with features that are known to be
    absent: they count as true negatives. Without a taxonomy, every lineage is empty.
    """

    counts: sparse.csr_matrix
    ids: Sequence[str]
    lineages: Sequence[Lineage]


def compare(
    expected: Profile, observed: Sequence[Profile]
) -> Iterator[tuple[Rank, list[Comparison]]]:
    """Compare each observed table with the expected one, whose rows are the same samples.

    Yields the ranks at which something expected has a name, from the top down. The features come
    last, unless the tables have lineages and share no id, as with ASVs against references.
    All comparisons of a rank are over the same taxa: those of all the profiles.
    """
    profiles = _on_common_terms(expected, observed)
    firsts = np.cumsum([len(profile.ids) for profile in profiles])
    lineages = [lineage for profile in profiles for lineage in profile.lineages]
    truths = [(rank, rank.collapse(expected.counts)) for rank in ranks(lineages)]
    truths = [(rank, truth) for rank, truth in truths if not rank.unresolved[truth.indices].all()]
    if not truths or any(not _columns(expected).isdisjoint(_columns(o)) for o in observed):
        features = Rank.of_features([feature for profile in profiles for feature in profile.ids])
        truths.append((features, features.collapse(expected.counts)))
    for rank, truth in truths:
        tables = (rank.collapse(o.counts, at) for o, at in zip(observed, firsts, strict=False))
        yield rank, [Comparison.of(truth, table) for table in tables]


def _columns(profile: Profile) -> set[str]:
    return set(profile.ids[: profile.counts.shape[1]])


def _on_common_terms(expected: Profile, observed: Sequence[Profile]) -> list[Profile]:
    """Where the truth is bare names, such as a mock's genera, cut all lineages to that rank."""
    if max(map(len, expected.lineages), default=0) != 1:
        return [expected, *observed]
    names = {name_of(lineage[0]) for lineage in expected.lineages if lineage}
    found = list(ranks([lineage for profile in observed for lineage in profile.lineages]))
    matches = [len(names & {t[-1] for t in r.taxa if len(t) == r.depth}) for r in found]
    if not any(matches) or np.argmax(matches) == 0:
        return [expected, *observed]
    rank = found[np.argmax(matches)]
    above = ("",) * (rank.depth - 1)
    cut = (above + rank.taxa[taxon][rank.depth - 1 :] for taxon in rank.taxon_of)
    return [
        replace(expected, lineages=[above + lineage for lineage in expected.lineages]),
        *(replace(profile, lineages=[next(cut) for _ in profile.ids]) for profile in observed),
    ]
