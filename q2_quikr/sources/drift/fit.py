"""One sink's posterior under the default model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from ..posterior import Posterior, interval, split_rhat
from ..samples import Sample
from ..settings import Settings
from .background import background_of, likeness
from .chains import Run, sample
from .mixture import Stage
from .ownership import Ownership, draw_ownership
from .profiles import SourceProfile
from .trials import evidence, try_rivals

# Chains that differ by much less than this have settled.
_RESOLUTION = 0.03


class Candidates(NamedTuple):
    """What a sink is explained by.

    Attributes
    ----------
    own
        Its sources.
    rivals
        For each of those, the other groups' samples of it.
    study
        Every source of the study, once each.
    """

    own: Sequence[SourceProfile]
    rivals: Sequence[Sequence[SourceProfile]]
    study: Sequence[SourceProfile]


def fit(
    rng: np.random.Generator, sink: Sample, candidates: Candidates, settings: Settings
) -> Posterior:
    """Sample the sources of a sink, and weigh each against its absence and against its rivals."""
    own, posterior = candidates.own, Posterior.unexplained(sink.counts, len(candidates.own))
    posterior.evidence[:-1] = 0
    if not (own and sink.reads) or not any(likeness(sink, each) for each in candidates.study):
        return posterior
    # Sources are taken in order of their counts, and one that shares no feature is never sampled.
    # So neither a name nor such a source changes any draw.
    order = sorted(range(len(own)), key=lambda place: own[place].identity)
    stage = Stage(sink, background_of(sink, candidates.study))
    sampled = {place: stage.source(own[place]) for place in order if likeness(sink, own[place])}
    best_fit = -np.inf
    if sampled:
        mixture = stage.mixture(list(sampled.values()))
        run = sample(rng, mixture, settings)
        ownership = draw_ownership(rng, run.draws, mixture.sources)
        _summarise(posterior, list(sampled), sink, stage, run, ownership)
        posterior.evidence[list(sampled)] = [
            evidence(rng, mixture, run, column) for column in range(len(sampled))
        ]
        best_fit = run.draws.fit.mean()
    for place in order:
        if candidates.rivals[place]:
            beside = [source for other, source in sampled.items() if other != place]
            to_beat = best_fit if place in sampled else -np.inf
            rivals = try_rivals(rng, stage, beside, candidates.rivals[place], to_beat)
            posterior.unrelated[place], posterior.rivals[place] = rivals.share, rivals.as_good
            posterior.p_value[place] = (1 + rivals.as_good) / (1 + rivals.tried)
    return posterior


def _summarise(
    posterior: Posterior,
    places: list[int],
    sink: Sample,
    stage: Stage,
    run: Run,
    ownership: Ownership,
) -> None:
    """Fill in the sources that were sampled, which stand at `places`, and the Unknown."""
    explained = np.zeros((len(sink.counts), len(places)))
    explained[stage.counts.known] = run.reads.T
    newcomers = np.maximum(sink.counts - explained.sum(axis=1), 0)
    held = ownership.held.mean(axis=0) / (run.draws.shares.mean(axis=0) + 1e-300)
    gained = ownership.gained.mean(axis=0) * sink.reads / max(newcomers.sum(), 1e-6)
    given = explained * held + newcomers[:, None] * gained
    assigned = np.column_stack([given, np.maximum(sink.counts - given.sum(axis=1), 0)])

    draws = np.column_stack([ownership.shares, 1 - ownership.shares.sum(axis=1)]).clip(0, 1)
    chains = draws.reshape(len(run.ends), -1, draws.shape[1])
    mean, columns = assigned.sum(axis=0) / sink.reads, [*places, -1]
    posterior.assigned[:, columns] = assigned
    posterior.mean[columns], posterior.sd[columns] = mean, draws.std(axis=0)
    posterior.low[columns], posterior.high[columns] = interval(draws, mean, sink.reads)
    posterior.rhat[columns] = split_rhat(chains, resolution=max(1 / sink.reads, _RESOLUTION))
    posterior.chain_gap[columns] = np.ptp(chains.mean(axis=1), axis=0)
    posterior.look_alike[places] = ownership.look_alike.mean(axis=0)
    is_in = run.draws.size > 0
    log_drift = (run.draws.drift * is_in).sum(axis=0) / is_in.sum(axis=0).clip(1)
    posterior.drift[places] = np.exp(log_drift) * is_in.any(axis=0)
