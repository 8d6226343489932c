"""Which source samples may explain which sink."""

from collections import defaultdict
from collections.abc import Mapping
from typing import NamedTuple

# Each source's name, and the rows of its samples.
Lineup = tuple[tuple[str, tuple[int, ...]], ...]


class Case(NamedTuple):
    """A row to explain. Its `name` seeds its draws; `own_source` is set if it was left out."""

    name: str
    row: int
    lineup: Lineup
    own_source: str = ""


def plan_cases(
    sinks: Mapping[int, str], environments: Mapping[int, str], groups: Mapping[int, str]
) -> list[Case]:
    """Give each sink its own group's source samples and those of no group, but never itself.

    Parameters
    ----------
    sinks
        The name of each row to explain.
    environments
        The source that each source row is a sample of.
    groups
        The group of each row that has one.

    Examples
    --------
    >>> environments = {0: "mother", 1: "mother", 2: "room"}
    >>> cases = plan_cases({3: "baby"}, environments, {0: "a", 1: "b", 3: "b"})
    >>> cases[0].lineup
    (('mother', (1,)), ('room', (2,)))
    """
    members: dict[str | None, list[int]] = defaultdict(list)
    for row in environments:
        members[groups.get(row)].append(row)

    lineups: dict[str | None, Lineup] = {}
    cases = []
    for row, name in sinks.items():
        group = groups.get(row)
        if group not in lineups:
            rows_of = defaultdict(list)
            for member in sorted({*members[group], *members[None]}):
                rows_of[environments[member]].append(member)
            names = sorted(rows_of, key=str.casefold)
            lineups[group] = tuple((source, tuple(rows_of[source])) for source in names)
        lineup = lineups[group]
        if row in environments:
            lineup = tuple(
                (source, tuple(other for other in rows if other != row) if row in rows else rows)
                for source, rows in lineup
            )
        cases.append(Case(name, row, lineup, environments.get(row, "")))
    return cases
