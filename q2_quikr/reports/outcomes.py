"""Right, unresolved and wrong shares, as `evaluate` and `cross-validate` show them."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from ..evaluation.metrics import OUTCOMES
from . import charts
from .figures import Column
from .wording import percent

_COLOURS = dict(
    zip(OUTCOMES, (charts.COLOURS[0], charts.PALE_GREY, charts.COLOURS[1]), strict=True)
)


def outcome_phrase(means: pd.Series) -> str:
    right, unresolved, wrong = (percent(means[outcome]) for outcome in OUTCOMES)
    return f"{right} of the reads are right, {unresolved} unresolved and {wrong} wrong"


def outcome_bars(
    means: pd.DataFrame, kept: Sequence[str], axis_title: str, colours: Mapping[str, str] = _COLOURS
) -> tuple[pd.DataFrame, alt.Chart, pd.DataFrame]:
    """Return the rows, chart and key of a bar for each rank. The rows keep the `kept` columns."""
    # The column is not called rank, so that no menu of ranks takes it for its own.
    rows = pd.concat(
        means[list(kept)].assign(level=means["rank"], series=name, share=means[name], slot=slot)
        for slot, name in enumerate(colours)
    )
    details = Column("level", "Rank"), Column("series", "Outcome"), Column("share", "Share", ".1%")
    bars = charts.stacked_shares(charts.listed("level", "Rank"), "Outcome", axis_title, *details)
    return rows, bars, charts.key(list(colours), list(colours.values()))
