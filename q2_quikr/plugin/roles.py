"""Which samples are sources and which are sinks, from metadata as people write it."""

from collections.abc import Collection, Iterable, Mapping
from dataclasses import dataclass

import pandas as pd

from ..defaults.sources import UNKNOWN
from ..runtime.messages import first_few
from .metadata_cells import (
    cells_of,
    in_one_spelling,
    key_of,
    listed,
    says_nothing,
    shared_samples,
    tally,
)


@dataclass(frozen=True)
class Roles:
    """Sample ids: the sinks, each source sample's source, each group, and why others are unused.

    `blanks` are the sources that were listed as negative controls.
    """

    sinks: list[str]
    environments: dict[str, str]
    groups: dict[str, str]
    left_out: dict[str, str]
    blanks: list[str]


def assign_roles(
    metadata: pd.DataFrame,
    depths: Mapping[str, int],
    *,
    loo: bool,
    source_sink_column: str,
    source_column_value: str,
    sink_column_value: str,
    source_category_column: str,
    group_column: str | None,
    blank_sources: str | None,
) -> Roles:
    """Read the roles of the samples in `depths`. With `loo`, the sources are the sinks too."""
    shared = shared_samples(metadata, depths)
    if key_of(source_column_value) == key_of(sink_column_value):
        raise ValueError(
            f"source_column_value and sink_column_value are both {sink_column_value!r}. "
            "Give two different values, or use loo to explain the sources by each other."
        )
    left_out = dict.fromkeys(set(depths) - set(shared), "left out: not in the metadata")
    left_out |= dict.fromkeys(set(metadata.index) - set(shared), "left out: not in the table")
    metadata = metadata.loc[shared]
    roles = cells_of(metadata, source_sink_column, "source_sink_column")

    def marked(value: str, role: str) -> list[str]:
        found = [sample for sample in shared if key_of(roles.get(sample, "")) == key_of(value)]
        if not found:
            raise ValueError(
                f"No sample of the table is marked {value!r} in the column {source_sink_column!r}, "
                f"which holds {tally(roles.get(sample, '') for sample in shared)}. Mark the "
                f"{role}s, or set {role}_column_value."
            )
        return found

    sources = marked(source_column_value, "source")
    sinks = sources if loo else marked(sink_column_value, "sink")
    for sample in set(shared) - {*sources, *sinks}:
        role = f"its role is {roles[sample]!r}" if sample in roles else "it has no role"
        left_out[sample] = f"left out: {role}"
    for role, samples in (("source", sources), ("sink", sinks)):
        if not any(depths[sample] for sample in samples):
            raise ValueError(f"Every {role} has 0 reads: {first_few(samples)}. Check the table.")
    left_out |= {
        sample: "left out: a source with 0 reads" for sample in sources if not depths[sample]
    }

    environments = _environments(metadata.loc[sources], source_category_column)
    blanks = _blanks(blank_sources, environments.values())
    environments = {sample: name for sample, name in environments.items() if depths[sample]}
    if loo:
        sinks = list(environments)
        if len(sinks) < 2:
            raise ValueError(f"loo needs two source samples or more; {sinks[0]!r} is the only one.")
    typed = {} if group_column is None else cells_of(metadata, group_column, "group_column")
    groups = {sample: key_of(group) for sample, group in typed.items() if not says_nothing(group)}
    left_out |= {
        sample: f"taken to serve every group, since its group is {typed[sample]!r}"
        for sample in (typed.keys() - groups.keys()) & environments.keys()
    }
    _check_groups([sink for sink in sinks if depths[sink]], environments, groups)
    wanted = {groups.get(sink) for sink in sinks}
    left_out |= {
        sample: f"explains no sink: none is in its group {groups[sample]!r}"
        for sample in environments
        if sample in groups and groups[sample] not in wanted
    }
    return Roles(sinks, environments, groups, left_out, blanks)


def _blanks(typed: str | None, sources: Collection[str]) -> list[str]:
    spelling = {key_of(source): source for source in sources}
    names = listed(typed or "", spelling)
    if missing := [name for name in names if key_of(name) not in spelling]:
        raise ValueError(
            f"blank_sources names {first_few(missing)}, but the sources are {tally(sources)}. "
            "Give the names of sources, not of samples, with commas between them."
        )
    return sorted({spelling[key_of(name)] for name in names})


def _environments(metadata: pd.DataFrame, column: str) -> dict[str, str]:
    """Return each sample's source, in the commonest of the spellings that differ only in case."""
    typed = cells_of(metadata, column, "source_category_column")
    unnamed = [sample for sample in metadata.index if says_nothing(typed.get(sample, "NA"))]
    if unnamed:
        raise ValueError(
            f"The source samples {first_few(unnamed)} have nothing in the column {column!r}, "
            f"which holds {tally(typed.get(sample, '') for sample in unnamed)} for them. "
            "Name the source of each, or clear its role."
        )
    reserved = [sample for sample, name in typed.items() if key_of(name) == key_of(UNKNOWN)]
    if reserved:
        raise ValueError(
            f"The source of {first_few(reserved)} is called {typed[reserved[0]]!r} in the column "
            f"{column!r}. {UNKNOWN!r} is kept for what no source explains: rename that source."
        )
    return in_one_spelling(typed)


def _check_groups(sinks: list[str], sources: Iterable[str], groups: Mapping[str, str]) -> None:
    of_sources = [groups.get(source, "") for source in sources]
    served = set(of_sources)
    alone = [sink for sink in sinks if not {"", groups.get(sink, "")} & served]
    if alone:
        raise ValueError(
            f"No source serves the sinks {first_few(alone)}, whose groups are "
            f"{tally(groups.get(sink, '') for sink in alone)}. The sources with reads are in "
            f"{tally(of_sources)}. Correct the groups, clear those sinks' role, or leave a "
            "source's group empty so that it serves every sink."
        )
