"""The default model against SciPy's distributions, and on communities whose history is known."""

import numpy as np
import pytest
from scipy import stats
from scipy.special import comb, expit

from q2_quikr.sources import track_sources
from q2_quikr.sources.drift import state as priors
from q2_quikr.sources.drift.chains import run_chains, starts
from q2_quikr.sources.drift.likelihood import Recursion, Terms, log_likelihood, tabulate
from q2_quikr.sources.drift.mixture import CAP, lay_out
from q2_quikr.sources.drift.profiles import alien_profile, source_profile, stranger_profile
from q2_quikr.sources.drift.state import State
from q2_quikr.sources.samples import Sample

# These draw many sweeps and touch no framework, so one lane runs them.
pytestmark = pytest.mark.current_lane


def sample_of(counts):
    return Sample(np.arange(len(counts)), np.asarray(counts)).without_zeros()


def mixture_of(sink, sources):
    """Return a mixture with no tempering, dropout or wariness, and its components' profiles."""
    sink, own = sample_of(sink), [source_profile([sample_of(each)]) for each in sources]
    stranger = stranger_profile(sink, own)
    mixture = lay_out(sink, own, stranger, np.zeros((len(own), len(sink.counts)), bool))
    mixture = mixture._replace(weight=1.0, lacked=mixture.lacked._replace(dropout=0.0))
    mixture = mixture._replace(components=mixture.components._replace(changed_chance=0.5))
    return mixture, [*own, stranger, alien_profile(stranger)]


def convolved(mixture, profiles, sink, states):
    """Return each state's log-likelihood, and the mean share of the first component.

    Each feature's negative binomials are convolved, and no feature is binned with another.
    """
    size, drift, turnover, richness = states
    kept, total = size * expit(-turnover), sum(sink)
    richness = mixture.components.richness * np.exp(richness)
    new_scale = (size - kept) / richness
    column_of = dict(
        zip(np.flatnonzero(sink)[mixture.counts.order], range(len(sink)), strict=False)
    )
    log, first = -(richness * mixture.lacked.landing * np.log1p(total * new_scale)).sum(axis=1), 0
    for feature, reads in enumerate(sink):
        count = min(reads, CAP)
        exposure, chances = total * count / reads if reads else total, []
        for each, profile in enumerate(profiles):
            shape, scale = 1.0, np.zeros(len(size))
            if feature in profile.features:
                place = list(profile.features).index(feature)
                shape = 1 / (
                    profile.noise[place] + np.exp(drift[:, each]) * profile.sensitivity[place]
                )
                scale = kept[:, each] * profile.mean[place] / shape
            elif reads:
                shape = richness[:, each] * mixture.held.landing[each, column_of[feature]]
                scale = new_scale[:, each]
            success = 1 / (1 + exposure * scale)
            chances.append(stats.nbinom.pmf(np.arange(count + 1)[:, None], shape, success))
        rest = chances[1]
        for other in chances[2:]:
            rest = np.array([(rest[: k + 1] * other[k::-1]).sum(axis=0) for k in range(count + 1)])
        joint = chances[0] * rest[::-1] + 1e-300
        log += np.log(joint.sum(axis=0))
        first += np.linspace(0, reads, count + 1) @ joint / joint.sum(axis=0)
    return log, first / total


def from_the_prior(rng, mixture, count):
    """Draw states as docs/source-model.md describes them, and a weight for which are present."""
    components = mixture.components
    shape = (count, len(components.missed))
    present = rng.random(shape) < 0.5
    sources = present[:, :-2].sum(axis=1)
    weight = (
        np.exp(present @ components.log_odds) / comb(shape[1] - 2, sources) * present.any(axis=1)
    )
    size = rng.exponential(size=shape) * present
    size *= rng.lognormal(0, priors.LOG_TOTAL_SD, (count, 1)) / size.sum(
        axis=1, keepdims=True
    ).clip(1e-9)
    unchanged, changed = (
        rng.normal(*each, shape) for each in (priors.UNCHANGED_DRIFT, priors.CHANGED_DRIFT)
    )
    drift = np.where(rng.random(shape) < components.changed_chance, changed, unchanged)
    drift[:, -2], drift[:, -1] = (
        rng.normal(*each, count) for each in (priors.STRANGER_DRIFT, priors.ALIEN_DRIFT)
    )
    gained = np.exp(priors.TURNOVER_INTERCEPT + priors.TURNOVER_SLOPE * drift)
    turnover = rng.normal(np.log(components.missed + gained), priors.TURNOVER_SD)
    turnover[:, -1] = rng.normal(*priors.ALIEN_TURNOVER, count)
    richness = rng.normal(*priors.RICHNESS, shape)
    richness[:, -1] = rng.normal(*priors.ALIEN_RICHNESS, count)
    return State(size, drift, turnover, richness), weight


@pytest.mark.parametrize("seed", range(4))
def test_the_likelihood_is_that_of_convolved_negative_binomials(seed):
    rng = np.random.default_rng(seed)
    *sources, sink = (rng.multinomial(400, each) for each in rng.dirichlet(np.full(25, 0.3), 4))
    mixture, profiles = mixture_of(sink, sources)
    states, weight = from_the_prior(rng, mixture, 12)
    states = State(*(values[weight > 0] for values in states))
    expected, _ = convolved(mixture, profiles, sink, states)
    cells = mixture.held.mean.shape
    terms = Terms(np.zeros(cells), np.zeros(cells), np.zeros(cells[0]))
    recursion = Recursion(np.ones((CAP + 1, cells[1])), np.zeros(cells))
    for row, oracle in enumerate(expected):
        state = State(*(values[row] for values in states))
        # Steps cannot be called from Python once compiled, so this runs their source.
        for component in np.flatnonzero(state.size):
            getattr(tabulate, "py_func", tabulate)(mixture, state, component, terms)
        found = getattr(log_likelihood, "py_func", log_likelihood)(mixture, state, terms, recursion)
        # Binning the features that the sink lacks is the only approximation.
        assert found == pytest.approx(oracle, abs=0.02, rel=0.003)


def test_the_sampler_recovers_the_posterior_of_a_sink_drawn_from_the_model():
    """The oracle weighs draws from the prior by their likelihood, and so needs no chain."""
    rng = np.random.default_rng(0)
    sources = np.array([[150, 50, 20, 0, 0], [0, 30, 100, 70, 0]])
    abundance = rng.gamma(2.0, sources / sources.sum(axis=1, keepdims=True) / 2.0)
    sink = rng.poisson(9 * ([0.6, 0.4] @ abundance))
    mixture, profiles = mixture_of(sink, sources)
    states, weight = from_the_prior(rng, mixture, 100_000)
    log, first = convolved(mixture, profiles, sink, states)
    weight *= np.exp(log - log.max())

    run = run_chains(rng, mixture, starts(mixture, 4), np.arange(15_000) >= 100)

    def summary(size, drift, turnover, weights=None):
        present = size > 0
        changed, lost = present & (drift > -2), present * expit(turnover)
        return np.average(np.hstack([present, size, changed, lost]), axis=0, weights=weights)

    sampled = summary(run.draws.size, run.draws.drift, run.draws.turnover)
    assert sampled == pytest.approx(summary(*states[:3], weight), abs=0.015)
    exact = np.average(first, weights=weight)
    assert run.draws.shares[:, 0].mean() == pytest.approx(exact, abs=0.01)
    assert run.reads[0].sum() / sink.sum() == pytest.approx(exact, abs=0.01)


def person(rng):
    """Return a community that holds about a third of 600 features."""
    abundance = rng.lognormal(0, 1.5, 600) * (rng.random(600) < np.linspace(0.7, 0, 600))
    return abundance / abundance.sum()


def later(rng, community):
    changed = community * rng.lognormal(0, 0.8, len(community))
    return changed / changed.sum()


@pytest.mark.parametrize("depth", [10**4, 10**9])
def test_unchanged_sources_are_found_at_any_depth(depth):
    rng = np.random.default_rng(2)
    people, truth = np.array([person(rng) for _ in range(4)]), np.array([0.5, 0.3, 0, 0.2])
    sources = [rng.multinomial(50_000, each) for each in people[:3]]
    (estimate,) = track_sources(sources, list("abc"), [rng.multinomial(depth, truth @ people)])
    assert estimate.proportion == pytest.approx(truth, abs=0.04)
    assert np.all((estimate.low <= truth) & (truth <= estimate.high))
    assert estimate.verdict == ["present", "present", "absent", "present"]
    assert estimate.flags == []


def test_a_changed_source_is_told_from_a_stranger():
    rng = np.random.default_rng(3)
    donor, stranger = person(rng), person(rng)
    sinks = [rng.multinomial(10_000, each) for each in (later(rng, donor), stranger)]
    own, other = track_sources([rng.multinomial(10_000, donor)], ["donor"], sinks)
    assert (own.verdict[0], other.verdict[0]) in {
        ("present", "undetermined"),
        ("present", "absent"),
    }
    assert own.proportion[0] > 0.85
    assert other.proportion[0] < 0.3
    assert own.evidence[0] > 2 > other.evidence[0]


def test_other_groups_give_a_p_value_and_a_twice_listed_donor_is_no_stranger():
    rng = np.random.default_rng(4)
    donors = [person(rng) for _ in range(10)]
    sources = [rng.multinomial(5000, each) for each in donors]
    sinks = [rng.multinomial(5000, later(rng, donors[0]) / 2 + person(rng) / 2)] * 2
    own, wrong = track_sources(
        [*sources, sources[0]], ["donor"] * 11, sinks, source_groups="abcdefghijk", sink_groups="ab"
    )
    assert (own.p_value[0], own.verdict[0]) == (1 / 10, "present")
    assert own.proportion[0] == pytest.approx(0.5, abs=0.15)
    assert own.unrelated[0] < 0.15
    assert wrong.p_value[0] >= 2 / 10
    assert wrong.verdict[0] != "present"


def test_a_wide_interval_is_never_ok():
    (estimate,) = track_sources([[60, 30, 10, 0]], ["a"], [[40, 100, 10, 50]])
    assert estimate.high[0] - estimate.low[0] > 0.3
    assert "wide" in estimate.flag_codes


def test_what_leaked_into_a_blank_is_not_given_to_it():
    rng = np.random.default_rng(5)
    kit, culture = np.append(person(rng), 0), np.eye(601)[-1]
    blank = rng.multinomial(5000, 0.97 * kit + 0.03 * culture)
    sink = rng.multinomial(20_000, 0.9 * kit + 0.1 * culture)
    (estimate,) = track_sources([blank], ["Extraction blank"], [sink])
    assert estimate.assignments[0, -1] == 0
    assert estimate.low[0] < 0.9 < estimate.high[0]
    assert estimate.proportion[0] == pytest.approx(0.9, abs=0.15)
