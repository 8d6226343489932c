"""Whether sinks draw more on their own group's source than on other groups' samples of it."""

import numpy as np
import pandas as pd
from scipy import stats

from ...defaults.sources import INTERVAL_LEVEL

_LEAST_SUBJECTS = 3
_COLUMNS = ["source", "subjects", "own", "others", "difference", "low", "high", "p-value"]


def own_group_tests(uncertainty: pd.DataFrame, subjects: pd.Series | None) -> pd.DataFrame:
    """Compare `proportion` with `unrelated` by a paired t test, for each source that has both.

    A subject's sinks are averaged first. Without `subjects`, each group is one. If its own source
    is nothing special to a sink, the two differ by 0 on average but not at the median, so a test
    of ranks would mislead.
    """
    rows = uncertainty.dropna(subset="unrelated")
    who = (
        rows["group"].where(rows["group"] != "") if subjects is None else rows["sink"].map(subjects)
    )
    means = rows.groupby([rows["source"], who.rename("subject")])[
        ["proportion", "unrelated"]
    ].mean()
    tests = [
        (source, len(each), *each.mean(), *_mean_gap(each["proportion"] - each["unrelated"]))
        for source, each in means.groupby(level=0)
    ]
    return pd.DataFrame(tests, columns=_COLUMNS)


def _mean_gap(gaps: pd.Series) -> tuple[float, float, float, float]:
    """Return the mean, the ends of its interval, and the two-sided p-value."""
    mean = gaps.mean()
    if len(gaps) < _LEAST_SUBJECTS:
        return mean, np.nan, np.nan, np.nan
    error, student = max(gaps.sem(), 1e-12), stats.t(len(gaps) - 1)
    low, high = np.clip(mean + error * np.array(student.interval(INTERVAL_LEVEL)), -1, 1)
    return mean, low, high, 2 * student.sf(abs(mean) / error)
