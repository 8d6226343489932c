"""Every finding of a run, in one record."""

from dataclasses import dataclass

import pandas as pd

from . import overview
from .groups import SinkMetadata, group_tests
from .labels import LabelCheck, check_labels
from .own_group import own_group_tests
from .subjects import by_subject


@dataclass(frozen=True)
class Findings:
    """The functions that `findings_of` calls say what each table holds.

    Attributes
    ----------
    counted
        Marks the sinks that are deep enough to count in a mean or a test.
    sources
        None if no sink has reads.
    labels
        None unless each source sample was left out in turn.
    """

    uncertainty: pd.DataFrame
    sinks: pd.DataFrame
    counted: pd.Series
    mean_shares: pd.Series
    leading_shares: pd.DataFrame
    sources: pd.DataFrame | None
    look_alikes: pd.DataFrame
    labels: LabelCheck | None
    group_tests: pd.DataFrame
    own_group_tests: pd.DataFrame
    by_subject: pd.DataFrame


def findings_of(uncertainty: pd.DataFrame, metadata: SinkMetadata) -> Findings:
    sinks = overview.per_sink(uncertainty)
    counted = overview.counted_sinks(sinks)
    means = overview.mean_shares(uncertainty, counted)
    leading = overview.leading_shares(uncertainty, means)
    counted_rows = uncertainty[uncertainty["sink"].map(counted)]
    left_out_in_turn = (sinks["own-source"] != "").all()
    return Findings(
        uncertainty=uncertainty,
        sinks=sinks,
        counted=counted,
        mean_shares=means,
        leading_shares=leading,
        sources=overview.per_source(counted_rows) if counted.any() else None,
        look_alikes=overview.look_alikes(uncertainty),
        labels=check_labels(uncertainty, sinks) if left_out_in_turn else None,
        group_tests=group_tests(leading[counted[leading.index]], metadata),
        own_group_tests=own_group_tests(counted_rows, metadata.subjects),
        by_subject=by_subject(counted_rows, metadata),
    )
