"""The sampler of SourceTracker's model against oracles that share no code with it."""

import itertools
from collections import Counter

import numpy as np
import pytest
from scipy import stats

from q2_quikr.sources import Settings, track_sources
from q2_quikr.sources.classic.draws import binomial
from q2_quikr.sources.classic.sampler import Chain, Model, run_sweeps
from q2_quikr.sources.posterior import split_rhat
from q2_quikr.sources.samples import Sample, rarefy

# These draw many sweeps and touch no framework, so one lane runs them.
pytestmark = pytest.mark.current_lane

UNRAREFIED = {"source_rarefaction_depth": 0, "sink_rarefaction_depth": 0}


def published_weights(sources, held, feature, reads, alpha1, alpha2, beta):
    """The published formula. `held[v, f]` counts the other reads of feature f in source v."""
    tau = sources.shape[1]
    known = (sources[:, feature] + alpha1) / (sources.sum(axis=1) + tau * alpha1)
    unknown = (held[-1, feature] + reads * alpha2) / (held[-1].sum() + tau * reads * alpha2)
    return np.append(known, unknown) * (held.sum(axis=1) + beta)


def enumerate_states(sink, columns, weights):
    """Return every state and its chance, as the product of the conditionals, read after read."""
    features = np.repeat(np.arange(len(sink)), sink)
    states, chances = [], []
    for origins in itertools.product(range(columns), repeat=len(features)):
        held, chance = np.zeros((columns, len(sink))), 1.0
        for feature, origin in zip(features, origins, strict=True):
            chance *= weights(held, feature)[origin]
            held[origin, feature] += 1
        states.append(held)
        chances.append(chance)
    return np.array(states), np.array(chances) / sum(chances)


def distance_from(states, chances, sink, profiles, concentration, beta, sweeps=150_000):
    """Return the total variation between the exact and the sampled reads per source."""
    exact = Counter()
    for totals, chance in zip(states.sum(axis=2), chances, strict=True):
        exact[tuple(totals)] += chance
    trace = np.empty((sweeps, profiles.shape[1]))
    chain = Chain(np.zeros(profiles.shape, np.int64), np.zeros(profiles.shape))
    model = Model(np.array(sink), profiles, concentration, 1 - profiles[:, -1].sum(), beta)
    run_sweeps(np.random.default_rng(0), model, chain, np.ones(sweeps, bool), trace)
    sampled = Counter(map(tuple, trace.tolist()))
    assert set(sampled) <= set(exact)
    return sum(abs(sampled[totals] / sweeps - exact[totals]) for totals in exact) / 2


@pytest.mark.parametrize("priors", [(0.001, 0.1, 10.0), (0.5, 0.01, 0.5), (0.1, 0.002, 1.0)])
def test_the_published_model_matches_exact_enumeration(priors):
    alpha1, alpha2, beta = priors
    sources, sink = np.array([[6, 3, 0, 1], [1, 2, 4, 3]]), [3, 2, 1, 0]
    states, chances = enumerate_states(
        sink, 3, lambda held, feature: published_weights(sources, held, feature, 6, *priors)
    )

    smoothed = (sources + alpha1) / (10 + 4 * alpha1)
    profiles = np.vstack([smoothed, np.full(4, 1 / 4)]).T[:3].copy()
    assert distance_from(states, chances, sink[:3], profiles, 4 * 6 * alpha2, beta) < 0.015

    given = {"alpha1": alpha1, "alpha2": alpha2, "beta": beta, "draws_per_restart": 20_000}
    settings = Settings.of("sourcetracker2", **given, **UNRAREFIED)
    (estimate,) = track_sources(sources, ["a", "b"], [sink], settings)
    shares = states.sum(axis=2) / 6
    mean = chances @ shares
    assert estimate.proportion == pytest.approx(mean, abs=0.006)
    assert estimate.sd == pytest.approx(np.sqrt(chances @ (shares - mean) ** 2), abs=0.006)


def read_by_read(rng, sources, sink, priors, burnin, draws):
    """The four published steps: assign at random, reassign each read, record, repeat."""
    features = np.repeat(np.arange(len(sink)), sink)
    origins = rng.integers(len(sources) + 1, size=len(features))
    held = np.zeros((len(sources) + 1, len(sink)))
    np.add.at(held, (origins, features), 1)
    recorded = []
    for _ in range(burnin + draws):
        for read in rng.permutation(len(features)):
            held[origins[read], features[read]] -= 1
            weights = published_weights(sources, held, features[read], len(features), *priors)
            origins[read] = np.searchsorted(weights.cumsum(), rng.random() * weights.sum())
            held[origins[read], features[read]] += 1
        recorded.append(held.copy())
    return np.array(recorded[burnin:])


def test_a_larger_sink_matches_a_read_by_read_sampler():
    rng = np.random.default_rng(1)
    profiles = rng.dirichlet(np.full(15, 0.4), 4)
    sources = np.array([rng.multinomial(300, profile) for profile in profiles[:3]])
    sink = rng.multinomial(200, [0.45, 0.3, 0, 0.25] @ profiles)
    states = read_by_read(rng, sources, sink, (0.001, 0.1, 10), burnin=30, draws=600)
    shares = states.sum(axis=2) / 200

    settings = Settings.of("sourcetracker2", draws_per_restart=1000, **UNRAREFIED)
    (estimate,) = track_sources(sources, list("abc"), [sink], settings)
    assert estimate.proportion == pytest.approx(shares.mean(axis=0), abs=0.015)
    assert estimate.sd == pytest.approx(shares.std(axis=0), rel=0.2)
    assert estimate.assignments.toarray() == pytest.approx(states.mean(axis=0), abs=2)


def test_sd_does_not_shrink_as_draws_are_added():
    def sd(draws):
        settings = Settings.of("sourcetracker2", restarts=10, draws_per_restart=draws, delay=3)
        sources = [[700, 200, 100, 0], [100, 300, 600, 0]]
        return track_sources(sources, ["a", "b"], [[400, 250, 300, 50]], settings)[0].sd

    few, many = sd(20), sd(2000)
    assert many.min() > 0.003
    assert many == pytest.approx(few, rel=0.35)


@pytest.mark.parametrize(
    ("trials", "chance"), [(5, 0.3), (60, 0.3), (70, 0.3), (500, 0.97), (10**9, 0.4)]
)
def test_binomial_draws_follow_the_distribution(trials, chance):
    rng, exact = np.random.default_rng(3), stats.binom(trials, chance)
    draws = np.array([binomial(rng, trials, chance) for _ in range(6000)])
    evened = exact.cdf(draws) - rng.random(len(draws)) * exact.pmf(draws)
    assert stats.kstest(evened, "uniform").pvalue > 0.001


@pytest.mark.parametrize("scale", [1, 10**8])
@pytest.mark.parametrize("replace", [False, True])
def test_rarefying_keeps_the_proportions(scale, replace):
    counts = np.array([6000, 0, 3000, 1000]) * scale
    drawn = rarefy(np.random.default_rng(4), Sample(np.arange(4), counts), 5000, replace).counts
    assert (drawn.sum(), drawn[1]) == (5000, 0)
    assert drawn / 5000 == pytest.approx([0.6, 0, 0.3, 0.1], abs=0.025)


def test_rhat_tells_chains_apart():
    chains = np.random.default_rng(5).normal(0.5, 0.02, (4, 400, 3))
    chains[0, :, 1] += 0.1
    chains[:, :, 2] = 0
    agreeing, apart, still = split_rhat(chains, resolution=1e-3)
    assert agreeing < 1.02
    assert apart > 2
    assert still == 1
