"""Whether groups of sinks differ in a source's share."""

from collections.abc import Mapping
from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy import stats

NO_VALUE = "(no value)"
_LEAST_SUBJECTS = 3


class SinkMetadata(NamedTuple):
    """Columns by sink. `groupings` are categories, which may be `NO_VALUE`; `times` are numbers."""

    groupings: Mapping[str, pd.Series]
    subjects: pd.Series | None = None
    times: pd.Series | None = None

    @property
    def shared_groupings(self) -> dict[str, pd.Series]:
        """Those in which some sinks share a group."""
        return {name: each for name, each in self.groupings.items() if each.nunique() < len(each)}


def group_tests(shares: pd.DataFrame, metadata: SinkMetadata) -> pd.DataFrame:
    """Test each column of `shares` between the groups of each grouping, if subjects are known.

    `adjusted` is the p-value after Bonferroni's correction for the number of sources.
    """
    tests, subjects = [], metadata.subjects
    for name, groups in metadata.shared_groupings.items():
        if subjects is None or name == subjects.name or shares.empty:
            continue
        groups = groups.astype(object).mask(groups == NO_VALUE)[shares.index]
        for source, values in shares.items():
            found = compare_groups(values, groups, subjects.reindex(shares.index))
            tests.append((name, source, *found))
    rows = pd.DataFrame(tests, columns=["compared", "source", "test", "subjects", "p-value"])
    tested = rows.groupby("compared")["p-value"].transform("count")
    return rows.assign(adjusted=(rows["p-value"] * tested).clip(upper=1))


def compare_groups(
    values: pd.Series, groups: pd.Series, subjects: pd.Series
) -> tuple[str, int, float]:
    """Return a test's name, the subjects that it used and its p-value. A subject counts once.

    >>> shares, groups = pd.Series([1, 1, 2, 3, 7, 8, 9]), pd.Series(list("aaaabbb"))
    >>> compare_groups(shares, groups, pd.Series(list("ppqrstu")))
    ('Mann-Whitney', 6, 0.1)
    """
    means = (
        values.groupby([subjects, groups], observed=True).mean().unstack().dropna(axis=1, how="all")
    )
    paired = (means.count(axis=1) > 1).any()
    if paired:
        means = means.dropna()
    columns = [column.dropna().to_numpy() for _, column in means.items()]
    if len(columns) < 2 or len(means) < _LEAST_SUBJECTS:
        return (
            f"none: too few {'subjects are in every group' if paired else 'subjects or groups'}",
            len(means),
            np.nan,
        )
    name, test = {
        (False, False): ("Mann-Whitney", stats.mannwhitneyu),
        (False, True): ("Kruskal-Wallis", stats.kruskal),
        (True, False): ("Wilcoxon signed-rank", stats.wilcoxon),
        (True, True): ("Friedman", stats.friedmanchisquare),
    }[paired, len(columns) > 2]
    # SciPy refuses data that are all ties.
    tied = (means.nunique(axis=1) == 1).all() if paired else len({*np.concatenate(columns)}) == 1
    return name, len(means), 1.0 if tied else float(test(*columns).pvalue)
