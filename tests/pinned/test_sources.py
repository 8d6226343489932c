"""The accuracy of source tracking on seeded, made-up people. Any change to a result shows here."""

from collections import Counter

import numpy as np
import pytest

from q2_quikr.sources import Settings, track_sources
from tests.sources.studies import later, person


def scores(sd, groups, preset="tuned"):
    """Mix two of four sources, changed by `sd`, with a stranger. Return L1, width and verdicts."""
    rng = np.random.default_rng(21)
    people = [person(rng, 300) for _ in range(9)]
    sources = [rng.multinomial(5000, each) for each in people[: 8 if groups else 4]]
    truth = np.array([[0.7, 0.3, 0, 0, 0], [0, 0.05, 0.65, 0, 0.3], [0.2, 0, 0, 0.2, 0.6]])
    sinks = [
        rng.multinomial(5000, shares @ [*(later(rng, each, sd) for each in people[:4]), people[-1]])
        for shares in truth
    ]
    grouped = {"source_groups": "aaaabcde", "sink_groups": "aaa"} if groups else {}
    found = track_sources(
        sources, "wxyzwwww"[: len(sources)], sinks, Settings.of(preset), **grouped
    )
    shares, low, high = (
        np.array([getattr(each, name) for each in found]) for name in ("proportion", "low", "high")
    )
    calls = Counter(
        (bool(share), verdict)
        for shares_of_sink, each in zip(truth, found, strict=True)
        for share, verdict in zip(shares_of_sink[:-1], each.verdict, strict=False)
    )
    right = [calls[True, "present"], calls[False, "absent"]]
    wrong = calls[False, "present"] + calls[True, "absent"]
    return [np.abs(shares - truth).sum(axis=1).mean(), (high - low).mean(), *right, wrong]


@pytest.mark.parametrize(
    ("design", "expected"),
    [
        ((0, False), [0.0316, 0.0435, 6, 6, 0]),
        ((1, False), [0.1616, 0.2893, 6, 4, 0]),
        ((1, True), [0.132, 0.2761, 6, 4, 0]),
        ((1, False, "sourcetracker2"), [0.2357, 0.0296, 0, 0, 0]),
    ],
)
def test_shares_intervals_and_verdicts(design, expected):
    assert scores(*design) == pytest.approx(expected, abs=5e-4)
