"""Expected against observed shares, on log axes that have a place for zero."""

import math
from collections.abc import Sequence
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..evaluation.accuracy import PLOTTED_POINTS
from . import charts
from .figures import Column, Control, Figure

_SIDE = 440
_SMALLEST_SHARE = 1e-6
_LABELS = 10
# In pixels, generously: labels are placed here, where no font can be measured.
_LETTER_WIDTH, _LINE_HEIGHT, _GAP = 6.5, 14, 7
_LABEL_LETTERS = 28


def scatter_figure(points: pd.DataFrame, controls: Sequence[Control]) -> Figure:
    """Plot `points`, which come with the largest errors of each selection first."""
    shares = points[["expected", "observed"]].to_numpy()
    lowest = math.floor(math.log10(max(shares[shares > 0].min(initial=0.01), _SMALLEST_SHARE)))
    # Far enough from the lowest decade for both to be labelled, however many there are.
    absent = 10 ** (1.17 * lowest)
    x, y = np.where(shares > 0, shares.clip(_SMALLEST_SHARE), absent).T
    rows = points.assign(x=x, y=y)
    pixels = _SIDE * (1 - np.log10(rows[["x", "y"]].to_numpy()) / math.log10(absent))
    labels, taxa = np.full(len(rows), "", object), rows["taxon"].to_numpy()
    for selection in rows.groupby([control.column for control in controls]).indices.values():
        labelled = selection[_labelled(pixels[selection], taxa[selection])]
        labels[labelled] = taxa[labelled]
    return Figure(
        "expected-against-observed",
        "Expected against observed",
        "A point is one taxon in one sample; on the dashed line it is exactly right. The largest "
        f"errors are named. Beyond {PLOTTED_POINTS:,} points, those and an even spread of the "
        "rest are drawn.",
        rows.assign(label=labels),
        _chart(absent, [10.0**power for power in range(lowest, 1)]),
        controls,
        download=points,
    )


def _labelled(pixels: np.ndarray, taxa: np.ndarray) -> list[int]:
    """Pick the first points whose labels, set to their right, overlap no other label."""
    ends = [
        x + _GAP + _LETTER_WIDTH * min(len(t), _LABEL_LETTERS)
        for (x, _), t in zip(pixels, taxa[: 4 * _LABELS], strict=False)
    ]
    picked: list[int] = []
    for point, end in enumerate(ends):
        x, y = pixels[point]
        if not any(
            taxa[other] == taxa[point]
            or (
                abs(pixels[other, 1] - y) < _LINE_HEIGHT
                and x < ends[other]
                and pixels[other, 0] < end
            )
            for other in picked
        ):
            picked.append(point)
    return picked[:_LABELS]


def _chart(absent: float, decades: Sequence[float]) -> alt.LayerChart:
    scale = alt.Scale(type="log", domain=[absent, 1], nice=False, padding=10)
    axis = alt.Axis(
        values=[absent, *decades],
        labelExpr=f"datum.value < {decades[0] / 2} ? 'absent' : format(datum.value, '~%')",
        labelOverlap=False,
        labelFlush=False,
    )
    base = charts.chart().encode(
        alt.X("x:Q", title="Expected share", scale=scale, axis=axis),
        alt.Y("y:Q", title="Observed share", scale=scale, axis=axis),
    )
    ends = alt.InlineData(values=[{"x": end, "y": end} for end in (decades[0], 1)])
    diagonal = base.properties(data=ends).mark_line(
        color=charts.DARK_GREY, strokeDash=[4, 4], strokeWidth=1
    )
    points = base.encode(
        tooltip=charts.tooltips(
            Column("taxon", "Taxon"),
            Column("lineage", "Lineage"),
            Column("sample", "Sample"),
            Column("expected", "Expected", ".3~p"),
            Column("observed", "Observed", ".3~p"),
        )
    )
    dots = points.mark_circle(size=45, opacity=0.55)
    named = points.transform_filter("datum.label != ''")
    text: dict[str, Any] = {
        "align": "left",
        "dx": _GAP,
        # Below a point on the diagonal there is room; above it are the next points.
        "dy": _GAP / 2,
        "limit": _LETTER_WIDTH * _LABEL_LETTERS,
    }
    halo = named.mark_text(stroke="white", strokeWidth=3, opacity=0.85, aria=False, **text)
    names = (halo + named.mark_text(**text)).encode(text="label:N")
    marked = named.mark_point(size=55, color=charts.COLOURS[1], opacity=1, strokeWidth=1.5)
    return alt.LayerChart(layer=[diagonal, dots, marked, names]).properties(
        width=_SIDE, height=_SIDE
    )
