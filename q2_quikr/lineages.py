"""Taxonomic labels as the common databases write them."""

import re
from collections import Counter
from collections.abc import Iterable

Lineage = tuple[str, ...]

UNASSIGNED = "Unassigned"
RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")

_PREFIX = re.compile(r"(?:D_\d+|[a-z]{1,3})__")
_RANK_OF_PREFIX = {f"{rank[0]}__": rank for rank in RANKS} | {"k__": "kingdom"}


def split(label: str) -> Lineage:
    """Return a label's trimmed levels, down to the last one that holds a name.

    >>> split("k__Bacteria; p__OP11 ; c__; o__;")
    ('k__Bacteria', 'p__OP11')
    """
    levels = [level.strip() for level in label.split(";")]
    while levels and not name_of(levels[-1]):
        levels.pop()
    return tuple(levels)


def join(lineage: Lineage) -> str:
    return "; ".join(lineage) or UNASSIGNED


def name_of(level: str) -> str:
    """Return a level without its rank prefix; empty where the rank is unnamed.

    >>> name_of("D_5__Bacillus"), name_of("g__")
    ('Bacillus', '')
    """
    prefix = _PREFIX.match(level)
    return level[prefix.end() :].strip() if prefix else level


def rank_names(lineages: Iterable[Lineage]) -> list[str]:
    """Name each level that exists: by its prefix, or else by its place.

    >>> rank_names([("Root", "Bacteria", "Firmicutes")])
    ['root', 'domain', 'phylum']
    """
    votes: list[Counter[str]] = []
    for lineage in set(lineages):
        votes.extend(Counter() for _ in range(len(lineage) - len(votes)))
        for depth, rank in enumerate(ranks_of(lineage)):
            votes[depth][rank] += 1
    names: list[str] = []
    for depth, counts in enumerate(votes, 1):
        rank = max(sorted(counts), key=counts.__getitem__)
        names.append(f"level {depth}" if rank in names else rank)
    return names


def ranks_of(lineage: Lineage) -> list[str]:
    """Name the rank of each level of one lineage."""
    by_place = ("root", *RANKS) if lineage and name_of(lineage[0]).lower() == "root" else RANKS
    return [
        _RANK_OF_PREFIX.get(level[:3])
        or (by_place[depth] if depth < len(by_place) else f"level {depth + 1}")
        for depth, level in enumerate(lineage)
    ]
