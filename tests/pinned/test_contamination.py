"""The accuracy of `decontaminate` on seeded, made-up studies. Any change to a result shows here."""

import numpy as np
import pytest

from q2_quikr.contamination import decontaminate
from tests.contamination.studies import Laboratory, removed_and_lost, true_shares

# The shares of the kit and of the samples' own reads that go, the mean error of the estimated
# contamination, and the mean width of its interval.
PINNED = {
    "dilutions": [0.9974, 0.0, 0.0, 0.0661],
    "skin beside stools": [0.543, 0.0, 0.0292, 0.1122],
    "leakage": [0.5742, 0.0, 0.0293, 0.1093],
}


@pytest.mark.parametrize("design", PINNED)
def test_what_is_removed_and_what_is_left(design):
    laboratory = Laboratory(21, molecules=20)
    blanks = [laboratory.blank(), laboratory.blank()]
    if design == "dilutions":
        samples = laboratory.dilutions()
    else:
        samples = laboratory.skin_and_stools(np.geomspace(0.05, 0.7, 12))
    if design == "leakage":
        blanks = [blanks[0] + samples[-1] // 10, blanks[1] + samples[3] // 10]
    removed, stats = decontaminate([*samples, *blanks], [False] * len(samples) + [True] * 2)
    stats = stats[:-2]
    error = np.abs(stats["contamination"] - true_shares(samples)).mean()
    width = (stats["contamination-high"] - stats["contamination-low"]).mean()
    found = [*removed_and_lost(samples, removed), error, width]
    assert found == pytest.approx(PINNED[design], abs=2e-4)
