"""From a table of counts to an estimate for each sink."""

from collections.abc import Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import lru_cache
from itertools import compress, islice
from threading import Event

import numpy as np
from scipy import sparse

from ..defaults import sources as defaults
from ..runtime.seeds import generator
from ..runtime.threads import map_in_threads, with_progress
from . import calibration
from .cases import Case, Lineup
from .chains import whole_reads
from .draws import rarefy
from .estimate import Estimate
from .fitting import Fit, fit_sink
from .mixtures import make_mixture
from .panel import Panel
from .pooling import Sample, Source, pool_source
from .settings import Settings

# Shares below this are not worth a flag.
_NEGLIGIBLE = 0.01
_NORMAL_MARGIN = 1.96


def explain_cases(
    counts: sparse.csr_matrix,
    cases: Sequence[Case],
    settings: Settings,
    random_seed: int,
    jobs: int,
) -> list[Estimate]:
    """Explain each case. `counts` is positive 64-bit integers, sorted within each row."""
    tracker = _Tracker(counts, settings, random_seed)
    for case in cases:
        tracker.check_size(case)
    # This thread only waits, so that on Ctrl-C it is free to tell the others to stop.
    with ThreadPoolExecutor(1) as driver:
        try:
            return driver.submit(tracker.run, cases, jobs).result()
        finally:
            tracker.stop.set()


class _Tracker:
    def __init__(self, counts: sparse.csr_matrix, settings: Settings, random_seed: int) -> None:
        self.counts, self.settings, self.random_seed = counts, settings, random_seed
        self.depths = np.asarray(counts.sum(axis=1)).ravel()
        self.stop = Event()
        self.calibrations: dict[tuple[Lineup, int], calibration.Calibration] = {}
        self.source = lru_cache(2 * defaults.MAX_SOURCES)(self._source)
        self.panel = lru_cache(16)(self._panel)

    def check_size(self, case: Case) -> None:
        sources = len(case.lineup)
        if sources > defaults.MAX_SOURCES:
            raise ValueError(
                f"The sink {case.name!r} has {sources:,} sources; the limit is "
                f"{defaults.MAX_SOURCES:,}. Give similar samples one source name, or use groups."
            )
        for size, unit, remedy in (
            (len(self.sample(case.row).features), "features", "Filter out rare features"),
            (self.settings.sweeps, "sweeps", "Lower restarts, burnin, draws_per_restart or delay"),
        ):
            if size * sources > defaults.MAX_CELLS:
                raise ValueError(
                    f"The sink {case.name!r} has {size:,} {unit} and {sources:,} sources; the "
                    f"limit of their product is {defaults.MAX_CELLS:,}. {remedy}."
                )

    def run(self, cases: Sequence[Case], jobs: int) -> list[Estimate]:
        if not self.settings.classic:
            self.calibrate(cases, jobs)
        return list(with_progress(map_in_threads(self.explain, cases, jobs), len(cases), "sink"))

    def calibrate(self, cases: Sequence[Case], jobs: int) -> None:
        kinds = dict.fromkeys(
            (case.lineup, calibration.depth_class(self.reads_used(case)))
            for case in cases
            if self.depths[case.row] and self.panel(case.lineup)[1] is not None
        )

        def score(task: tuple[Lineup, int, int]) -> dict[float, calibration.Score]:
            lineup, depth, number = task
            _, panel = self.panel(lineup)
            assert panel is not None
            rng = generator(self.random_seed, "mixture", number)
            mixture = make_mixture(rng, panel.sources, depth)
            return calibration.score_mixture(rng, mixture, self.settings, self.stop)

        tasks = [(*kind, number) for kind in kinds for number in range(calibration.MIXTURES)]
        scores = iter(with_progress(map_in_threads(score, tasks, jobs), len(tasks), "mixture"))
        for kind in kinds:
            self.calibrations[kind] = calibration.choose(list(islice(scores, calibration.MIXTURES)))

    def sample(self, row: int) -> Sample:
        cells = slice(*self.counts.indptr[row : row + 2])
        return Sample(self.counts.indices[cells], self.counts.data[cells])

    def reads_used(self, case: Case) -> int:
        depth = int(self.depths[case.row])
        return min(depth, self.settings.sink_rarefaction_depth or depth)

    def _source(self, name: str, rows: tuple[int, ...]) -> Source | None:
        samples = [self.sample(row) for row in rows if self.depths[row]]
        rng = generator(self.random_seed, "source", name.casefold())
        return pool_source(rng, samples, self.settings) if samples else None

    def _panel(self, lineup: Lineup) -> tuple[list[int], Panel | None]:
        """Return the places in the lineup of the sources that hold reads, and their panel."""
        pooled = (self.source(name, rows) for name, rows in lineup)
        usable = {place: source for place, source in enumerate(pooled) if source is not None}
        return list(usable), Panel(list(usable.values())) if usable else None

    def explain(self, case: Case) -> Estimate:
        settings = self.settings
        rng = generator(self.random_seed, "sink", case.name)
        features, counts = self.sample(case.row)
        counts = rarefy(
            rng, counts, settings.sink_rarefaction_depth, settings.sample_with_replacement
        )
        sink = Sample(features[counts > 0], counts[counts > 0])
        reads = int(counts.sum())
        names = [name for name, _ in case.lineup] + [defaults.UNKNOWN]
        flags = self.input_flags(case, reads)
        places, panel = self.panel(case.lineup)
        if panel is None or not panel.holds(sink.features).any():
            return self.unexplained(names, sink, flags)

        tuning = self.calibrations.get((case.lineup, calibration.depth_class(reads)))
        fit = fit_sink(rng, sink, panel, settings, tuning.novelty if tuning else 0.0, self.stop)
        prior, posterior = fit.prior, fit.posterior
        margin = _NORMAL_MARGIN * posterior.sd
        low, high = (
            tuning.interval(fit) if tuning else (posterior.mean - margin, posterior.mean + margin)
        )
        columns = np.array([*places, len(names) - 1])

        def in_lineup(values: np.ndarray, absent: float = 0.0) -> np.ndarray:
            placed = np.full(len(names), absent, float)
            placed[columns[: len(values)]] = values
            return placed

        return Estimate(
            sources=names,
            proportion=in_lineup(posterior.mean),
            sd=in_lineup(posterior.sd),
            low=in_lineup(np.maximum(low, 0)),
            high=in_lineup(np.minimum(high, 1), absent=1),
            rhat=in_lineup(posterior.rhat, absent=1),
            reads=reads,
            assignments=self.table(whole_reads(posterior.assigned, sink.counts), columns, sink),
            alpha1=in_lineup(prior.alpha1),
            drift=in_lineup(1 / prior.concentrations),
            alpha2=prior.alpha2,
            beta=settings.beta,
            method=_method(panel, settings, tuning),
            flags=flags + _fit_flags(panel, fit, [names[place] for place in places]),
            similar={
                names[place]: [names[places[other]] for other in others]
                for place, others in zip(places, panel.alike, strict=True)
                if others
            },
            shallow_sources={
                names[place]: int(depth)
                for place, depth in zip(places, panel.depths, strict=True)
                if depth < max(settings.source_rarefaction_depth, 1)
            },
        )

    def input_flags(self, case: Case, reads: int) -> list[str]:
        depth = self.settings.sink_rarefaction_depth
        flags = []
        if not reads:
            flags.append("empty: 0 reads")
        elif reads < depth:
            flags.append(f"too shallow to rarefy to {depth}: all {reads} reads used")
        elif reads < defaults.FEW_READS:
            flags.append(f"shallow: {reads} reads")
        if case.own_source and not self.depths[list(dict(case.lineup)[case.own_source])].any():
            flags.append("its own source has no other sample")
        return flags

    def unexplained(self, names: list[str], sink: Sample, flags: list[str]) -> Estimate:
        """Return the estimate for a sink that is empty or shares no feature with its sources."""
        reads = int(sink.counts.sum())
        zeros, shares = np.zeros(len(names)), np.zeros(len(names))
        shares[-1] = reads > 0
        # A source with more than three reads' worth would most likely have shown one.
        doubt = 3 / max(reads, 3)
        return Estimate(
            sources=names,
            proportion=shares,
            sd=zeros,
            low=np.maximum(shares - doubt, 0),
            high=np.minimum(shares + doubt, 1),
            rhat=zeros + 1,
            reads=reads,
            assignments=self.table(sink.counts[:, None], np.array([len(names) - 1]), sink),
            alpha1=zeros,
            drift=zeros,
            alpha2=0.0,
            beta=0.0,
            method="no priors, since there was nothing to fit",
            flags=flags + ["shares no feature with its sources"] * (reads > 0),
        )

    def table(self, reads: np.ndarray, sources: np.ndarray, sink: Sample) -> sparse.csr_matrix:
        """Place reads per sink feature and source in a row per source of the whole lineup."""
        column, row = np.nonzero(reads.T)
        starts = np.searchsorted(sources[column], np.arange(sources[-1] + 2))
        return sparse.csr_matrix(
            (reads[row, column], sink.features[row], starts),
            (sources[-1] + 1, self.counts.shape[1]),
        )


def _fit_flags(panel: Panel, fit: Fit, names: Sequence[str]) -> list[str]:
    posterior = fit.posterior
    flags = []
    if fit.changed.any():
        flags.append(
            f"fits only if sources have changed: {', '.join(compress(names, fit.changed))}"
        )
    elif fit.mistaken.any():
        flags.append(f"the Unknown resembles a source: {', '.join(compress(names, fit.mistaken))}")
    gap = np.ptp(posterior.chain_means, axis=0).max()
    if gap > defaults.CHAIN_GAP:
        flags.append(f"chains disagree by {gap:.2f}")
    shares = posterior.mean[:-1]
    if any(
        others and share > _NEGLIGIBLE for others, share in zip(panel.alike, shares, strict=True)
    ):
        flags.append("sources too alike to separate")
    return flags


def _method(panel: Panel, settings: Settings, tuning: calibration.Calibration | None) -> str:
    if tuning is None:
        return "the sourcetracker2 preset's priors, or as given; interval of sampling noise only"
    replicated = any(len(source.samples) > 1 for source in panel.sources)
    sources = (
        "alpha1 and drift from left-out source samples"
        if replicated
        else "alpha1 from left-out source reads, and drift from depth"
    )
    stranger = "a shuffled copy of the one source" if len(panel.sources) == 1 else "a source"
    return "; ".join(
        [
            sources if settings.alpha1 is None else "alpha1 as given",
            f"{'alpha2 and ' * (settings.alpha2 is None)}interval from {calibration.MIXTURES} "
            f"cross-validation mixtures with {stranger} as the Unknown (mean L1 {tuning.l1:.2f})",
            f"{'alpha2 and ' * (settings.alpha2 is not None)}beta fixed",
        ]
    )
