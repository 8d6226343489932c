"""Which source samples may explain which sink."""

from collections import defaultdict
from collections.abc import Mapping, Sequence
from typing import NamedTuple

# Each source's name, and the rows of its samples.
Lineup = tuple[tuple[str, tuple[int, ...]], ...]


class Case(NamedTuple):
    """A row to explain. Its `name` seeds its draws; `own_source` is set if it was left out.

    `study` has the lineup of every group, the row's own included, in order of group.
    """

    name: str
    row: int
    lineup: Lineup
    study: Sequence[Lineup]
    own_source: str = ""


def without(row: int, lineup: Lineup) -> Lineup:
    """Take a sample out of its source."""
    return tuple(
        (source, tuple(other for other in rows if other != row) if row in rows else rows)
        for source, rows in lineup
    )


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

    def lineup_of(group: str | None) -> Lineup:
        rows_of = defaultdict(list)
        for member in sorted({*members.get(group, ()), *members.get(None, ())}):
            rows_of[environments[member]].append(member)
        return tuple((name, tuple(rows_of[name])) for name in sorted(rows_of, key=str.casefold))

    common = lineup_of(None)
    lineups = {group: lineup_of(group) for group in sorted(filter(None, members))}
    study = list(lineups.values())
    cases = []
    for row, name in sinks.items():
        lineup = lineups.get(groups.get(row, ""), common)
        if row in environments:
            lineup = without(row, lineup)
        cases.append(Case(name, row, lineup, study, environments.get(row, "")))
    return cases
