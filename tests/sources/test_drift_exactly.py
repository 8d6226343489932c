"""The default model's table, likelihood and sampler, against SciPy and docs/source-model.md."""

import numpy as np
import pytest
from scipy import integrate, stats

from q2_quikr.runtime.jit import kernel
from q2_quikr.sources import tuning
from q2_quikr.sources.drift.background import background_of
from q2_quikr.sources.drift.chains import run_chains, starts
from q2_quikr.sources.drift.chances import MEDIANS, VARIANCES, count_chances, rough_exp, rough_log
from q2_quikr.sources.drift.mixture import Sources, Stage
from q2_quikr.sources.drift.ownership import draw_ownership
from q2_quikr.sources.drift.profiles import source_profile
from q2_quikr.sources.drift.sampler import Draws
from q2_quikr.sources.samples import Sample

# These draw many sweeps and touch no framework, so one lane runs them.
pytestmark = pytest.mark.current_lane

SOURCES = np.array([[150, 50, 20, 0, 0, 4, 0], [0, 30, 100, 70, 1, 0, 0]])
SINK = np.array([90, 7, 12, 1, 0, 0, 25])


@pytest.mark.parametrize(
    ("count", "row", "place"), [(0, 20, 380), (3, 12, 400), (60, 6, 430), (9, 22, 340)]
)
def test_the_table_is_a_poisson_whose_log_mean_is_students_t(count, row, place):
    def mean_of(function):
        factor = stats.t(8, np.log(MEDIANS[place]), np.sqrt(VARIANCES[row]))
        logs = np.linspace(-30, 30, 20_001)
        return integrate.trapezoid(function(np.exp(logs)) * factor.pdf(logs), logs)

    expected = [
        mean_of(lambda rate: stats.poisson.pmf(count, rate)),
        mean_of(lambda rate: stats.poisson.cdf(count - 1, rate)),
        mean_of(lambda rate: rate * stats.poisson.cdf(count - 2, rate)),
    ]
    # The table rounds a median by up to 3%.
    assert count_chances(64, 8.0)[count, row * len(MEDIANS) + place] == pytest.approx(
        expected, rel=0.08
    )


@kernel
def roughly(values):
    logs, exps = np.zeros_like(values), np.zeros_like(values)
    for place in range(len(values)):
        logs[place], exps[place] = rough_log(values[place]), rough_exp(np.log(values[place]))
    return logs, exps


def test_the_rough_logarithm_and_exponential_are_as_close_as_they_say():
    values = np.geomspace(1e-8, 1e8, 2001)
    logs, exps = roughly(values)
    assert logs == pytest.approx(np.log(values), abs=0.006)
    assert exps == pytest.approx(values, rel=0.004)


def nearest(grid, values):
    """Each value of these grids is the middle of its cell."""
    widths = 2.0 ** np.floor(np.log2(grid)) / np.count_nonzero((grid >= 1) & (grid < 2))
    return np.searchsorted(grid + widths / 2, values, "right").clip(0, len(grid) - 1)


def columns(count, median, variance, chance):
    """Return P(count), P(less) and the mean of less, if the part is there with this chance.

    A newcomer's `variance` is None.
    """
    table, row = count_chances(tuning.CAP, tuning.NEWCOMER_TAIL, tuning.NEWCOMER_VARIANCE), 0
    if variance is not None:
        table, row = count_chances(tuning.CAP, tuning.TAIL), nearest(VARIANCES, variance)
    equal, below, reads = table[count, row * len(MEDIANS) + nearest(MEDIANS, median)].T
    return chance * equal + (1 - chance) * (count == 0), chance * below + 1 - chance, chance * reads


def kept(abundance, variance, loss):
    odds = loss * variance * (abundance + 1e-300) ** -0.25
    return (1 - tuning.LEAST_LOSS) / (1 + odds) * (abundance > 0)


def likelihood(profiles, background, size, drift, loss, mass, richness):
    """Return each state's likelihood, and the sources' mean share. Nothing is binned."""
    total, novel = SINK.sum(), SINK[-1] / SINK.sum()
    typical, noise, fickleness = values = np.zeros((3, *SOURCES.shape))
    for row, profile in enumerate(profiles):
        values[:, row, profile.features] = profile.typical, profile.noise, profile.fickleness
    there = 1 - 1 / (1 + richness[:, None] * background.commonness)
    scale = mass * np.exp(-tuning.NEWCOMER_VARIANCE / 2) / (there @ background.level)
    chance, sourced = 1.0, 0.0
    for feature, reads in enumerate(SINK[:-1]):
        count = min(reads, tuning.CAP)
        weight = background.weight[feature]
        exposure = total * count / reads if reads else total
        parts, variances = size * typical[:, feature], drift * fickleness[:, feature]
        variances += noise[:, feature]
        median = exposure * scale * background.level[feature]
        new = np.array(columns(count, median, None, there[:, feature]))
        if not reads:
            chance *= new[0] ** weight
            for part, variance in zip(parts.T, variances.T, strict=True):
                chance *= (
                    columns(0, total * part, variance, kept(part, variance, loss))[0] ** weight
                )
            continue
        stray = np.array([[1 / count], [np.log(reads)], [count - 1]]) / np.log1p(total)
        new += tuning.STRAY_CHANCE * novel * (stray - new)
        mixed = parts.sum(axis=1)
        variance = (parts * variances).sum(axis=1) / (mixed + 1e-300)
        own = columns(count, exposure * mixed, variance, kept(mixed, variance, loss))
        either = (own[0] + own[1]) * (new[0] + new[1]) - own[1] * new[1]
        room = np.minimum(2 * np.sqrt(variance + 1 / count), 1)
        theirs = own[0] * (new[1] - room * new[2] / count + new[0] / 2) + own[2] * new[0] / count
        chance, sourced = chance * either**weight, sourced + reads / total * theirs / either
    return chance, sourced


def from_the_prior(rng, background, count):
    def about(median, sd, shape=count):
        return median * rng.lognormal(0, sd, shape)

    def any_drift(shape):
        changed = about(tuning.CHANGED_DRIFT, tuning.CHANGED_SD, shape)
        unchanged = about(tuning.UNCHANGED_DRIFT, tuning.UNCHANGED_SD, shape)
        return np.where(rng.random(shape) < tuning.CHANGED_CHANCE, changed, unchanged)

    shape, novel, holders = (count, 2), SINK[-1] / SINK.sum(), background.holders
    chance = tuning.SOURCE_ODDS / (tuning.SOURCE_ODDS + np.sqrt(len(SOURCES)))
    size = rng.gamma(tuning.SIZE_SHAPE, size=shape) * (rng.random(shape) < chance)
    shared = about(any_drift((count, 1)), tuning.DRIFT_SCATTER, shape)
    drift = np.where(rng.random(shape) < tuning.OWN_DRIFT_CHANCE, any_drift(shape), shared)
    overlap = tuning.OVERLAP * holders**tuning.OVERLAP_GROWTH * (novel + tuning.LEAST_NOVEL)
    mass = about(min(overlap, tuning.MOST_OVERLAP * (1 - novel)), tuning.OVERLAP_SD)
    richness = about(tuning.RICHNESS * 4 * holders**tuning.RICHNESS_GROWTH, tuning.RICHNESS_SD)
    return size, drift, about(tuning.LOSS, tuning.LOSS_SD), mass, richness


def test_the_sampler_draws_from_the_posterior():
    """The oracle weighs draws from the prior by their likelihood, and so needs no chain."""
    rng = np.random.default_rng(0)
    sink, *samples = (Sample(np.arange(7), each).without_zeros() for each in (SINK, *SOURCES))
    profiles = [source_profile([each]) for each in samples]
    background = background_of(sink, profiles)
    background = background._replace(weight=np.array([0.5, 1, 0.5, 0.25, 1, 0.5]))
    states = from_the_prior(rng, background, 600_000)
    weights, sourced = likelihood(profiles, background, *states)

    stage = Stage(sink, background)
    mixture = stage.mixture([stage.source(each) for each in profiles])
    draws = run_chains(rng, mixture, starts(mixture, 4), np.arange(25_000) >= 100).draws

    def summary(size, drift, sourced, weights=None):
        is_in = size > 0
        values = [is_in, size, is_in & (drift > 0.05), is_in & (drift > 2), sourced]
        return np.average(np.column_stack(values), axis=0, weights=weights)

    sampled = summary(draws.size, np.exp(draws.drift), draws.shares.sum(axis=1))
    assert sampled == pytest.approx(summary(*states[:2], sourced, weights), abs=0.015)


@pytest.mark.parametrize("held", [0.9, 0.7, 0.3])
def test_newcomers_are_shared_out_as_in_simulated_sinks_with_so_many(held):
    rng, missed, count = np.random.default_rng(1), 0.1, 2_000_000
    odds = missed / (1 - missed) + tuning.TURNOVER
    gain = odds * rng.lognormal(0, tuning.TURNOVER_SD, count)
    # Without an Unknown the gain fixes what is held. With one, that is anything that leaves room.
    has_unknown = rng.random(count) < tuning.UNKNOWN_CHANCE
    simulated = np.where(has_unknown, rng.random(count), 1 / (1 + gain))
    like = (np.abs(simulated - held) < 0.005) & (simulated * (1 + gain) < 1 + 1e-9)

    column = np.ones((4000, 1))
    draws = Draws(held * column, column, 0 * column, column[:, 0])
    sources = Sources(None, None, None, np.zeros(1), np.array([missed]), None, None)
    shares = draw_ownership(rng, draws, sources, holders=np.inf).shares
    assert shares.mean() == pytest.approx((simulated * (1 + gain))[like].mean(), abs=0.005)
    assert (shares > 1 - 1e-9).mean() == pytest.approx(1 - has_unknown[like].mean(), abs=0.02)


@pytest.mark.parametrize("holders", [1, 4])
def test_the_unknown_hides_in_a_changed_source_as_in_simulated_sinks(holders):
    """The second source is a pool that has changed no more than its samples differ."""
    rng, held = np.random.default_rng(2), np.tile([0.3, 0.2], (4000, 1))
    draws = Draws(held, held, np.log(0 * held + 0.1), held[:, 0])
    sources = Sources(None, None, None, np.array([0.0, 1.0]), np.zeros(2), None, None)
    shares = draw_ownership(rng, draws, sources, holders).shares
    odds = tuning.HIDDEN / holders * rng.lognormal(0, tuning.HIDDEN_SD, 100_000)
    assert shares.mean(axis=0) == pytest.approx([(0.3 / (1 + odds)).mean(), 0.2], abs=0.005)
