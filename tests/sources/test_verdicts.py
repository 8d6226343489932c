"""The rules for verdicts and flags, one part at a time."""

from dataclasses import replace

import numpy as np
import pytest

from q2_quikr.sources.posterior import Posterior
from q2_quikr.sources.verdicts import fit_flags, verdicts

CLEAR = {"mean": 0.4, "low": 0, "high": 0.7, "evidence": 9, "p_value": np.nan}
NONE = {"mean": 0, "high": 0.005, "evidence": 0}


def posterior_with(**values):
    """Return one source, which is present unless `values` say otherwise, and the Unknown."""
    empty = Posterior.unexplained(np.array([1000]), 1)
    fields = {
        name: np.array([value, getattr(empty, name)[1]]) for name, value in (CLEAR | values).items()
    }
    return replace(empty, **fields)


@pytest.mark.parametrize(
    ("values", "verdict"),
    [
        ({}, "present"),
        ({"evidence": 1}, "undetermined"),
        ({"rivals": 0, "p_value": 0.5}, "present"),
        ({"rivals": 1, "p_value": 0.1}, "present"),
        ({"rivals": 2, "p_value": 0.15}, "undetermined"),
        ({"look_alike": 0.3}, "present"),
        ({"look_alike": 0.5}, "undetermined"),
        (NONE, "absent"),
        (NONE | {"high": 0.02}, "undetermined"),
        (NONE | {"evidence": 9, "mean": 0.003}, "present"),
        (NONE | {"evidence": 9, "mean": 0.0005}, "absent"),
        ({"evidence": np.nan}, "undetermined"),
        ({"evidence": np.nan, "low": 0.02}, "present"),
    ],
)
def test_each_part_of_the_rule_decides(values, verdict):
    assert verdicts(posterior_with(**values), {}, 0.01) == [verdict, "present"]


def test_features_that_may_not_be_comparable_show_only_presence():
    flags = {"little-overlap": ""}
    assert verdicts(posterior_with(**NONE), flags, 0.01) == ["undetermined"] * 2
    assert verdicts(posterior_with(), flags, 0.01) == ["present", "undetermined"]


def test_only_an_interval_that_says_next_to_nothing_is_flagged_and_its_source_is_named():
    assert fit_flags(posterior_with(), ["gut"], [[]]) == {}
    assert fit_flags(posterior_with(high=0.9), ["gut"], [[]]) == {"wide": " for gut: 0.00 to 0.90"}
