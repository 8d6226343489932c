"""Source tracking on plain arrays."""

from collections.abc import Sequence

from numpy.typing import ArrayLike
from scipy import sparse

from .. import defaults
from ..defaults.sources import UNKNOWN
from ..runtime.counts import checked_whole_counts
from ..runtime.messages import first_few
from .cases import plan_cases
from .estimate import Estimate
from .settings import Settings
from .tracking import explain_cases


def track_sources(
    sources: ArrayLike,
    environments: Sequence[str],
    sinks: ArrayLike | None = None,
    settings: Settings | None = None,
    *,
    source_groups: Sequence[str | None] | None = None,
    sink_groups: Sequence[str | None] | None = None,
    random_seed: int = defaults.RANDOM_SEED,
    jobs: int = defaults.JOBS,
) -> list[Estimate]:
    """Estimate each source's share of each sink.

    Parameters
    ----------
    sources
        Whole read counts, dense or sparse, with a row per sample and a column per feature.
    environments
        The source that each row of `sources` is a sample of.
    sinks
        Counts with the same columns. If None, each source sample is left out and explained by
        the rest.
    settings
        From `Settings.of`. The `tuned` preset by default.
    source_groups, sink_groups
        The group of each row, or None. A sink is explained by the sources of its own group and
        of none. Other groups' sources show what a look-alike holds, and what share one gets.
    random_seed
        With a sink's row number, this fixes its draws.
    jobs
        Threads to use, 0 for all. The result does not depend on it.

    Returns
    -------
    list of Estimate
        One for each sink.

    References
    ----------
    Knights et al. (2011). Bayesian community-wide culture-independent microbial source tracking.
    Nature Methods 8, 761-763.

    Examples
    --------
    >>> sources = [[600, 300, 100, 0, 0, 0, 0], [0, 0, 0, 500, 300, 200, 0]]
    >>> (estimate,) = track_sources(sources, ["gut", "soil"], [[300, 150, 50, 150, 90, 60, 200]])
    >>> estimate.sources
    ['gut', 'soil', 'Unknown']
    >>> estimate.proportion.round(1).tolist()
    [0.5, 0.3, 0.2]
    """
    counts = checked_whole_counts(sources, "table of sources")
    known = counts.shape[0]
    if len(environments) != known:
        raise ValueError(f"There are {known:,} source rows but {len(environments):,} environments.")
    if UNKNOWN in environments:
        raise ValueError(f"{UNKNOWN!r} is kept for what no source explains. Rename that source.")
    settings = settings or Settings.of()
    if missing := sorted({*settings.blank_sources} - {*map(str, environments)}):
        raise ValueError(
            f"blank_sources names {first_few(missing)}, but the environments are "
            f"{first_few(sorted({*map(str, environments)}))}."
        )
    rows = range(known)
    if sinks is not None:
        sink_counts = checked_whole_counts(sinks, "table of sinks")
        if sink_counts.shape[1] != counts.shape[1]:
            raise ValueError(
                f"The sources have {counts.shape[1]:,} features and the sinks "
                f"{sink_counts.shape[1]:,}. Give both the same columns."
            )
        counts = sparse.vstack([counts, sink_counts], format="csr")
        rows = range(known, counts.shape[0])
    names = {row: str(number) for number, row in enumerate(rows)}
    groups = _groups(source_groups, range(known), "source")
    if sinks is not None:
        groups |= _groups(sink_groups, rows, "sink")
    cases = plan_cases(names, dict(enumerate(map(str, environments))), groups)
    return explain_cases(counts, cases, settings, random_seed, jobs)


def _groups(given: Sequence[str | None] | None, rows: range, role: str) -> dict[int, str]:
    if given is None:
        return {}
    if len(given) != len(rows):
        raise ValueError(f"There are {len(rows):,} {role} rows but {len(given):,} {role}_groups.")
    return {row: str(group) for row, group in zip(rows, given, strict=True) if group is not None}
