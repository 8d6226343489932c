"""From a table of counts to an estimate for each sink."""

from collections.abc import Sequence
from functools import partial

import numpy as np
from scipy import sparse

from ..defaults import sources as defaults
from ..runtime.seeds import generator
from ..runtime.threads import map_in_threads, with_progress
from . import verdicts
from .blanks import with_blanks
from .cases import Case, Lineup
from .classic import fit as classic
from .drift import fit as drift
from .estimate import Estimate
from .posterior import Posterior
from .samples import Sample, rarefy
from .settings import Settings
from .study import Study
from .verdicts import Flags
from .whole_reads import whole_reads


def explain_cases(
    counts: sparse.csr_matrix,
    cases: Sequence[Case],
    settings: Settings,
    random_seed: int,
    jobs: int,
    only: Sequence[Case] | None = None,
) -> list[Estimate]:
    """Explain each of a study's cases, or `only` some of them.

    `counts` is positive 64-bit integers, sorted within each row.
    """
    study = Study(counts, cases, settings, random_seed)
    cases = cases if only is None else only
    for case in cases:
        _check_size(study, case)
    estimates = map_in_threads(partial(_explain, study), cases, jobs)
    return list(with_progress(estimates, len(cases), "sink"))


def _check_size(study: Study, case: Case) -> None:
    sources = len(case.lineup)
    if sources > defaults.MAX_SOURCES:
        raise ValueError(
            f"The sink {case.name!r} has {sources:,} sources; the limit is "
            f"{defaults.MAX_SOURCES:,}. Give similar samples one source name, or use groups."
        )
    for size, unit, remedy in (
        (len(study.sample(case.row).features), "features", "Filter out rare features"),
        (study.settings.sweeps, "sweeps", "Lower restarts, burnin, draws_per_restart or delay"),
    ):
        if size * sources > defaults.MAX_CELLS:
            raise ValueError(
                f"The sink {case.name!r} has {size:,} {unit} and {sources:,} sources; the "
                f"limit of their product is {defaults.MAX_CELLS:,}. {remedy}."
            )


def _explain(study: Study, case: Case) -> Estimate:
    settings = study.settings
    rng = generator(study.random_seed, "sink", case.name)
    depth, replace = settings.sink_rarefaction_depth, settings.sample_with_replacement
    sink = rarefy(rng, study.sample(case.row), depth, replace).without_zeros()
    used = study.usable(case.lineup)
    if not settings.classic:
        used = tuple(sorted(used, key=lambda source: not settings.is_blank(source[0])))
    pools = [study.pool(name, rows) for name, rows in used]
    unused = _unused(study, case, used)
    flags = verdicts.depth_flags(sink.reads, depth) | _lineup_flags(study, case, unused)
    if sink.reads and used:
        flags |= verdicts.overlap_flags(sink, pools)

    fitted = bool(sink.reads and used and "no-overlap" not in flags)
    if not settings.classic and sink.reads:
        posterior, method = _default_fit(rng, study, case, sink, used)
    elif fitted:
        posterior, method = classic.fit(rng, sink, pools, settings), classic.METHOD
    else:
        posterior, method = Posterior.unexplained(sink.counts, len(used)), "nothing to fit"
    calls = [defaults.UNDETERMINED] * (len(used) + 1)
    if fitted and not settings.classic:
        calls = verdicts.verdicts(posterior, flags, settings.detection_limit)
    alike = study.alike(used) if used else []
    if sink.reads:
        flags |= verdicts.fit_flags(posterior, [name for name, _ in used], alike)

    names = [name for name, _ in case.lineup] + [defaults.UNKNOWN]
    place_of = {name: place for place, name in enumerate(names)}
    places = np.array([place_of[name] for name, _ in used] + [len(names) - 1])

    def in_lineup(values: object, unused: object) -> np.ndarray:
        placed = np.full(len(names), unused, object if isinstance(unused, str) else float)
        placed[places] = values
        return placed

    return Estimate(
        sources=names,
        proportion=in_lineup(posterior.mean, 0),
        sd=in_lineup(posterior.sd, 0),
        low=in_lineup(posterior.low, 0),
        # All that is Unknown could be from a source that could not be used.
        high=in_lineup(posterior.high, posterior.high[-1]),
        evidence=in_lineup(posterior.evidence, np.nan),
        verdict=in_lineup(calls, defaults.UNDETERMINED).tolist(),
        unrelated=in_lineup(posterior.unrelated, np.nan),
        p_value=in_lineup(posterior.p_value, np.nan),
        rhat=in_lineup(posterior.rhat, 1),
        reads=sink.reads,
        assignments=_assignments(posterior, sink, places, study.counts.shape[1]),
        alpha1=in_lineup([settings.alpha1] * len(used) + [0], 0),
        drift=in_lineup(posterior.drift, 0),
        alpha2=settings.alpha2,
        beta=settings.beta,
        method=method,
        flags=verdicts.worded(flags),
        flag_codes=list(flags),
        similar={
            name: [used[other][0] for other in others]
            for (name, _), others in zip(used, alike, strict=True)
            if others
        },
        shallow_sources={
            name: pool.reads
            for (name, _), pool in zip(used, pools, strict=True)
            if pool.reads < max(settings.source_rarefaction_depth, 1)
        },
        unused_sources=unused,
    )


def _unused(study: Study, case: Case, used: Lineup) -> dict[str, int]:
    """Return the reads of each source that has some, but too few."""
    names = dict(used)
    reads = {name: study.reads(rows) for name, rows in case.lineup if name not in names}
    return {name: count for name, count in reads.items() if count}


def _lineup_flags(study: Study, case: Case, unused: dict[str, int]) -> Flags:
    flags = {}
    if case.own_source and not study.reads(dict(case.lineup)[case.own_source]):
        flags["lone-sample"] = ""
    if unused:
        flags["shallow-source"] = f": {', '.join(unused)}"
    return flags


def _default_fit(
    rng: np.random.Generator, study: Study, case: Case, sink: Sample, used: Lineup
) -> tuple[Posterior, str]:
    """Return the posterior, and the method in words. Any blanks are the first of `used`."""
    blanks = tuple(source for source in used if study.settings.is_blank(source[0]))
    others = used[len(blanks) :]
    kit = study.kits.reads(case.row, sink, blanks)
    rest = Sample(sink.features, sink.counts - kit.sum(axis=1)).without_zeros()
    candidates = study.candidates(case, others)
    posterior = drift.fit(rng, rest, candidates, study.settings)
    method = [
        "drift fitted to this sink, under priors from public studies",
        *["sources vary as their samples do"] * any(len(rows) > 1 for _, rows in others),
        *["look-alikes are like other groups' sources"] * any(candidates.rivals),
        *[f"taken for blanks, as in decontaminate: {', '.join(dict(blanks))}"] * bool(blanks),
    ]
    if blanks:
        posterior = with_blanks(rng, sink, kit, study.kits.are_doubtful(blanks), posterior)
    return posterior, "; ".join(method)


def _assignments(
    posterior: Posterior, sink: Sample, places: np.ndarray, features: int
) -> sparse.csr_matrix:
    """Return whole reads, with a row for each source of the lineup and a column per feature."""
    reads = whole_reads(np.ascontiguousarray(posterior.assigned), sink.counts)
    row, column = np.nonzero(reads)
    cells = (reads[row, column], (places[column], sink.features[row]))
    return sparse.csr_matrix(cells, (places[-1] + 1, features))
