"""The default model on communities whose history is known, and what must not change its answer."""

import numpy as np
import pytest

from q2_quikr.sources import Settings, track_sources
from tests.sources.studies import later, person

# These draw many sweeps and touch no framework, so one lane runs them.
pytestmark = pytest.mark.current_lane

SEEDS = pytest.mark.parametrize("seed", range(3))


def apart(*communities):
    """Give each community features of its own."""
    return np.kron(np.eye(len(communities)), np.ones(len(communities[0]))) * np.hstack(communities)


@pytest.mark.parametrize("depth", [10**4, 10**9])
def test_unchanged_sources_are_found_at_any_depth(depth):
    """A sink that is far deeper than its sources shows more of them than their samples do."""
    rng = np.random.default_rng(2)
    people, truth = np.array([person(rng) for _ in range(4)]), np.array([0.5, 0.3, 0, 0.2])
    sources = [rng.multinomial(50_000, each) for each in people[:3]]
    (estimate,) = track_sources(sources, list("abc"), [rng.multinomial(depth, truth @ people)])
    assert estimate.proportion == pytest.approx(truth, abs=0.04)
    assert np.all((estimate.low <= truth) & (truth <= estimate.high))
    assert estimate.verdict == ["present", "present", "absent", "present"]
    assert estimate.flags == []


@SEEDS
def test_a_source_that_changed_and_lost_half_its_features_keeps_its_share(seed):
    rng = np.random.default_rng(seed)
    people = [person(rng) for _ in range(3)]
    sink = rng.multinomial(10_000, later(rng, people[0] * (rng.random(600) < 0.5), 1.5))
    (estimate,) = track_sources([rng.multinomial(10_000, each) for each in people], "abc", [sink])
    assert estimate.proportion[0] > 0.85
    assert [each == "present" for each in estimate.verdict] == [True, False, False, False]
    assert 1 < estimate.drift[0] < 5


def test_a_look_alike_beside_an_unchanged_source_is_unknown_and_flagged():
    rng = np.random.default_rng(3)
    people = [person(rng) for _ in range(2)]
    sources = [rng.multinomial(20_000, each) for each in people]
    beside_unchanged, both_changed = (
        rng.multinomial(20_000, (first + later(rng, people[1])) / 2)
        for first in (people[0], later(rng, people[0]))
    )
    one, other = track_sources(sources, "ab", [beside_unchanged, both_changed])
    assert one.proportion[-1] > 0.35
    assert one.high[1] > 0.45
    assert (one.verdict[1], one.flags) == ("undetermined", ["the Unknown resembles a source: b"])
    assert other.proportion == pytest.approx([0.5, 0.5, 0], abs=0.08)


@SEEDS
def test_a_trace_is_present_and_cross_talk_gives_a_source_nothing(seed):
    rng = np.random.default_rng(seed)
    gut, sea = apart(person(rng), person(rng))
    source = rng.multinomial(20_000, 0.999 * gut + 0.001 * sea)
    sinks = [
        rng.multinomial(20_000, part * later(rng, gut) + (1 - part) * sea) for part in (0.01, 0)
    ]
    trace, clean = track_sources([source], ["gut"], sinks)
    assert trace.verdict[0] == "present"
    assert 0.005 < trace.proportion[0] < 0.03
    assert clean.verdict[0] != "present"
    assert clean.proportion[0] < 0.01


def test_absent_means_under_the_detection_limit():
    rng = np.random.default_rng(4)
    here, elsewhere = apart(person(rng), person(rng))
    sources, sink = (
        [rng.multinomial(5000, each) for each in (here, elsewhere)],
        rng.multinomial(200, here),
    )
    strict, lax = (
        track_sources(sources, "ab", [sink], Settings.of(detection_limit=limit))[0]
        for limit in (None, 0.05)
    )
    # A share of 1.8% gives none of 200 reads in one sample of forty.
    assert strict.high[1] == pytest.approx(1 - 0.025 ** (1 / 200))
    assert (strict.verdict[1], lax.verdict[1]) == ("undetermined", "absent")


def test_other_groups_give_a_p_value_and_a_twice_listed_donor_is_no_rival():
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
    assert wrong.proportion[0] < 0.15


def study(seed):
    rng = np.random.default_rng(seed)
    people = [person(rng, 200) for _ in range(4)]
    sink = rng.dirichlet(np.ones(4)) @ [later(rng, each) for each in people]
    return (
        rng,
        np.array([rng.multinomial(3000, each) for each in people[:3]]),
        rng.multinomial(3000, sink),
    )


@SEEDS
def test_the_names_of_sources_change_nothing(seed):
    _, sources, sink = study(seed)
    (plain,) = track_sources(sources, "abc", [sink])
    (named,) = track_sources(sources, ["NTC", "HIV-negative controls", "ExtractionBlank"], [sink])
    for field in ("proportion", "low", "high", "evidence"):
        np.testing.assert_array_equal(getattr(named, field)[[2, 1, 0, 3]], getattr(plain, field))


@SEEDS
@pytest.mark.parametrize("shared", [0, 1, 5])
def test_nine_unrelated_sources_change_nothing(seed, shared):
    """Each holds a read of so many of the sink's features."""
    rng, sources, sink = study(seed)
    (few,) = track_sources(sources, "abc", [sink])
    added = np.array(
        [np.r_[np.zeros(200, int), rng.multinomial(3000, person(rng, 200))] for _ in range(9)]
    )
    added[np.arange(9), rng.choice(np.flatnonzero(sink), (shared, 9))] = 1
    (many,) = track_sources(
        np.vstack([np.pad(sources, ((0, 0), (0, 200))), added]),
        "abcdefghijkl",
        [np.pad(sink, (0, 200))],
    )
    assert many.proportion == pytest.approx(np.insert(few.proportion, 3, np.zeros(9)), abs=1e-12)
    assert "present" not in many.verdict[3:-1]
    assert many.assignments[3:-1].nnz == 0


def test_a_trace_of_another_habitat_earns_its_place_beside_the_main_source():
    rng = np.random.default_rng(5)
    gut, sea, soil = apart(person(rng), person(rng), person(rng))
    sources = [rng.multinomial(20_000, 0.999 * each + 0.001 * sea) for each in (gut, sea, soil)]
    sink = rng.multinomial(50_000, 0.004 * later(rng, gut) + 0.996 * later(rng, sea))
    (estimate,) = track_sources(sources, ["gut", "sea", "soil"], [sink])
    assert estimate.verdict[:3] == ["present", "present", "absent"]
    assert estimate.proportion[[0, 2]] == pytest.approx([0.004, 0], abs=0.002)
