"""One sink's posterior under the default model."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .. import tuning
from ..posterior import Posterior, interval, split_rhat
from ..samples import Sample
from ..settings import Settings
from .background import background_of, likeness
from .chains import Run, sample, shortened
from .mixture import Source, Stage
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


class _Fitted(NamedTuple):
    """The sources that were sampled, by their places among a sink's own, and their mean fit."""

    stage: Stage
    sources: dict[int, Source]
    fit: float


def fit(
    rng: np.random.Generator, sink: Sample, candidates: Candidates, settings: Settings
) -> Posterior:
    """Sample the sources of a sink, and weigh each against its absence and against its rivals.

    Sources are taken in order of their counts, and unrelated ones are left out. So neither a name
    nor such a source changes any draw.
    """
    own, posterior = candidates.own, Posterior.unexplained(sink.counts, len(candidates.own))
    posterior.evidence[:-1] = 0
    if not (own and sink.reads):
        return posterior
    likenesses = {each.identity: likeness(sink, each) for each in candidates.study}
    least = tuning.UNLIKE * max(likenesses.values())
    if not least:
        return posterior
    order = sorted(range(len(own)), key=lambda place: own[place].identity)

    def sample_with(rng: np.random.Generator, places: list[int], settings: Settings) -> _Fitted:
        included = {own[place].identity for place in places}
        study = [
            each
            for each in candidates.study
            if likenesses[each.identity] >= least or each.identity in included
        ]
        stage = Stage(sink, background_of(sink, study))
        sources = {place: stage.source(own[place]) for place in places}
        return _sample_into(posterior, rng, sink, stage, sources, settings)

    places = [place for place in order if likenesses[own[place].identity]]
    aside = np.random.default_rng(rng.integers(2**63))
    if unlike := [place for place in places if likenesses[own[place].identity] < least]:
        sample_with(aside, places, shortened(settings))
        unrelated = [place for place in unlike if _adds_nothing(posterior, place)]
        posterior.leave_out(unrelated)
        places = [place for place in places if place not in unrelated]
    stage, sources, best_fit = sample_with(rng, places, settings)
    needed = [place for place in sources if not _adds_nothing(posterior, place)]
    for place in order:
        if candidates.rivals[place]:
            beside = [sources[other] for other in needed if other != place]
            to_beat = best_fit if place in sources else -np.inf
            rivals = try_rivals(rng, stage, beside, candidates.rivals[place], to_beat)
            posterior.unrelated[place], posterior.rivals[place] = rivals.share, rivals.as_good
            posterior.p_value[place] = (1 + rivals.as_good) / (1 + rivals.tried)
    return posterior


def _adds_nothing(posterior: Posterior, place: int) -> bool:
    return posterior.evidence[place] < tuning.EVIDENCE and posterior.mean[place] < tuning.NEGLIGIBLE


def _sample_into(
    posterior: Posterior,
    rng: np.random.Generator,
    sink: Sample,
    stage: Stage,
    sources: dict[int, Source],
    settings: Settings,
) -> _Fitted:
    if not sources:
        return _Fitted(stage, sources, -np.inf)
    mixture = stage.mixture(list(sources.values()))
    run = sample(rng, mixture, settings)
    ownership = draw_ownership(rng, run.draws, mixture.sources, mixture.newcomers.holders)
    _summarise(posterior, list(sources), sink, stage, run, ownership)
    posterior.evidence[list(sources)] = [
        evidence(rng, mixture, run, column) for column in range(len(sources))
    ]
    return _Fitted(stage, sources, run.draws.fit.mean())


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
