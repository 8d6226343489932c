"""One sink's posterior under SourceTracker's model."""

from collections.abc import Sequence

import numpy as np

from ...runtime.threads import slices, stop_if_abandoned
from ..posterior import Posterior, split_rhat
from ..samples import Sample, rarefy, summed, values_at
from ..settings import Settings
from .draws import split_rows
from .sampler import Chain, Model, run_sweeps

METHOD = "the sourcetracker2 preset's priors, or as given; interval of sampling noise only"

# A kernel cannot be interrupted, so each call gets a fraction of a second's work.
_CELLS_PER_CALL = 5_000_000
_CELLS_PER_SWEEP = 1000
_NORMAL_MARGIN = 1.96


def pool(rng: np.random.Generator, samples: Sequence[Sample], settings: Settings) -> Sample:
    """Average and rarefy a source's samples. Features that drop to zero stay, and count in tau."""
    features, counts = summed(samples)
    mean = Sample(features, counts // len(samples))
    return rarefy(rng, mean, settings.source_rarefaction_depth, settings.sample_with_replacement)


def fit(
    rng: np.random.Generator, sink: Sample, sources: Sequence[Sample], settings: Settings
) -> Posterior:
    """Sample the sources of a sink."""
    model, kept = _model(sink, sources, settings), settings.kept
    chain = Chain(np.zeros(model.profiles.shape, np.int64), np.zeros(model.profiles.shape))
    trace = np.empty((settings.restarts, len(kept), len(sources) + 1))
    for restart in trace:
        # The published sampler starts from a source chosen at random for each read.
        split_rows(rng, sink.counts, np.ones(chain.split.shape), chain.split)
        for part in slices(len(kept), 1 + _CELLS_PER_CALL // (chain.split.size + _CELLS_PER_SWEEP)):
            stop_if_abandoned()
            run_sweeps(rng, model, chain, kept[part], restart[part])

    trace /= sink.reads
    draws = np.concatenate(trace[:, kept])
    mean, sd = draws.mean(axis=0), draws.std(axis=0)
    # The end of the burn-in is watched too, since a chain may give only one draw.
    watched = trace[:, min(settings.burnin, len(kept) // 2) :]
    untested = np.full(len(mean), np.nan)
    return Posterior(
        mean=mean,
        sd=sd,
        low=np.maximum(mean - _NORMAL_MARGIN * sd, 0),
        high=np.minimum(mean + _NORMAL_MARGIN * sd, 1),
        rhat=split_rhat(watched, resolution=max(1 / sink.reads, 1e-3)),
        chain_gap=np.ptp(watched.mean(axis=1), axis=0),
        assigned=chain.assigned / len(draws),
        evidence=untested,
        unrelated=untested,
        p_value=untested,
        drift=np.append(np.zeros(len(sources)), 1 / model.concentration),
        rivals=np.zeros(len(mean)),
        look_alike=np.zeros(len(mean)),
    )


def _model(sink: Sample, sources: Sequence[Sample], settings: Settings) -> Model:
    """The features are those of the sink and its sources, so other sinks change nothing."""
    tau = len(summed([sink, *sources]).features)
    known = [
        (values_at(sink.features, *source) + settings.alpha1)
        / max(source.reads + tau * settings.alpha1, 1e-300)
        for source in sources
    ]
    profiles = np.column_stack([*known, np.full(len(sink.counts), 1 / tau)])
    return Model(
        counts=sink.counts,
        profiles=profiles,
        concentration=float(tau * settings.alpha2 * sink.reads),
        elsewhere=max(1 - profiles.sum(axis=0)[-1], 0.0),
        beta=float(settings.beta),
    )
