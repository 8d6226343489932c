"""Fit the coefficients of `sources.drift.attribution`.

It samples mixtures of the tuning designs once, then minimises the error of the shares plus the
interval score (Gneiting and Raftery 2007) over those draws. It takes about five minutes.
"""

from itertools import islice
from typing import NamedTuple

import numpy as np
from scipy.optimize import minimize

from q2_quikr.defaults.sources import INTERVAL_LEVEL
from q2_quikr.sources.drift.attribution import FITTED, Coefficients, Context, attribute, luck_for
from q2_quikr.sources.drift.chains import run_chains, starts
from q2_quikr.sources.drift.fit import Sources, account_of
from q2_quikr.sources.drift.profiles import source_profile, stranger_profile
from q2_quikr.sources.drift.sampler import Draws
from q2_quikr.sources.samples import Sample

from ..data import source_designs as kinds
from ..data.source_designs import Design, designs
from ..data.source_studies import Trial

_SEED = 1
_TRIALS = 40
_CHAINS, _KEPT = 2, (np.arange(100) >= 50) & (np.arange(100) % 2 == 0)
_DRAWS = _CHAINS * _KEPT.sum()
_INTERVAL_WEIGHT, _MISS_PENALTY, _RIDGE = 0.4, 18, 5e-5
_DESIGN_WEIGHTS = {
    kinds.DAY: 1.3,
    kinds.SAMPLED: 1.6,
    kinds.PEOPLE: 2,
    kinds.PCR: 1.5,
    kinds.BOTH: 0.7,
}


class Sampled(NamedTuple):
    """The draws of a design's sinks, stacked, and each sink's truth and weight."""

    draws: Draws
    context: Context
    luck: np.ndarray
    truth: np.ndarray
    weights: np.ndarray


def _sample(counts: np.ndarray) -> Sample:
    return Sample(np.flatnonzero(counts), counts[counts > 0])


def _sources(trial: Trial) -> Sources:
    groups = np.array(trial.groups or [""] * len(trial.sources))
    own, names = groups == groups[0], np.array(trial.environments)
    profiles = [
        source_profile(list(map(_sample, trial.sources[own & (names == name)])))
        for name in np.unique(names)
    ]
    others = [source_profile([_sample(counts)]) for counts in trial.sources[~own]]
    return Sources(
        profiles, [False] * len(profiles), [[each] for each in others], profiles + others
    )


def sample_design(rng: np.random.Generator, design: Design) -> Sampled:
    draws, contexts, truths = [], [], []
    for trial in islice(design.trials, _TRIALS if design.sources < 8 else _TRIALS // 2):
        sources = _sources(trial)
        for sink in map(_sample, trial.sinks):
            mixture, context, _ = account_of(sink, sources, stranger_profile(sink, sources.known))
            draws.append(run_chains(rng, mixture, starts(mixture, _CHAINS), _KEPT).draws)
            contexts.append(context)
        truths.append(trial.truth)
    truth = np.vstack(truths)
    variety, likeness, strangers = (np.array(each)[:, None] for each in zip(*contexts, strict=True))
    # Missing a source that is all there is counts for more than crediting a lone stranger.
    weights = np.where(truth[:, -1] == 1, 0.5, 1.0)
    if design.kind == kinds.DAY:
        weights[truth[:, -1] == 0] = 3
    return Sampled(
        Draws(*map(np.array, zip(*draws, strict=True))),
        Context(variety, likeness, strangers.any()),
        np.array([luck_for(rng, _DRAWS) for _ in truth]),
        truth,
        weights * _DESIGN_WEIGHTS.get(design.kind, 1) / len(truth),
    )


def loss(values: np.ndarray, sampled: list[Sampled]) -> float:
    total, tail = 0.0, (1 - INTERVAL_LEVEL) / 2
    for draws, context, luck, truth, weights in sampled:
        credit = attribute(draws, context, luck, Coefficients(*values))
        shares = credit.shares(draws.shares)
        contributes = truth > 0
        low, high = np.quantile(shares.swapaxes(1, 2)[contributes], [tail, 1 - tail], axis=1)
        missed = np.maximum(low - truth[contributes], truth[contributes] - high) - 0.01
        score = np.zeros(truth.shape)
        score[contributes] = high - low + _MISS_PENALTY * missed.clip(0)
        error = np.abs(shares.mean(axis=1) - truth).sum(axis=1)
        total += weights @ (error + _INTERVAL_WEIGHT * score.sum(axis=1) / contributes.sum(axis=1))
    return total / sum(each.weights.sum() for each in sampled) + _RIDGE * values @ values


def fit(sampled: list[Sampled]) -> None:
    options = {"eps": 0.01, "maxiter": 20}
    best = minimize(lambda x: 100 * loss(x, sampled), FITTED, method="BFGS", options=options).x
    print(f"The loss is {loss(np.array(FITTED), sampled):.4f}, and {loss(best, sampled):.4f} with:")
    for name, value in zip(Coefficients._fields, best, strict=True):
        print(f"    {name}: float = {value:.1f}")


if __name__ == "__main__":
    rng = np.random.default_rng(_SEED)
    fit([sample_design(rng, design) for design in designs(rng, tuning=True)])
