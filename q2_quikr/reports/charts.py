"""The look of every chart, and the pieces that several reports draw."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from .figures import Column

# Paul Tol's "muted" scheme, which stays distinct under the common kinds of colour blindness.
COLOURS = (
    "#332288", "#CC6677", "#88CCEE", "#DDCC77", "#117733", "#882255", "#44AA99", "#999933",
    "#AA4499",
)  # fmt: skip
PALE_GREY, DARK_GREY, INK = "#DDDDDD", "#8A8F98", "#1c2430"
WIDTH = 520
ROW_HEIGHT = alt.Step(18)

THEME = {
    "font": "Helvetica, Arial, sans-serif",
    "view": {"stroke": None},
    "mark": {"color": COLOURS[0]},
    "range": {"category": COLOURS},
    "axis": {
        "labelFontSize": 12,
        "titleFontSize": 12,
        "gridColor": "#ebedf0",
        "maxExtent": 1000,
        "titlePadding": 8,
    },
    "legend": {"labelFontSize": 12, "titleFontSize": 12},
    "header": {"labelFontSize": 12, "labelFontWeight": "bold"},
    "text": {"fontSize": 11, "color": INK},
}

_ROWS = alt.NamedData("rows")
SHARE_AXIS = alt.Axis(format="~%", tickCount=6)


def chart() -> alt.Chart:
    """Start a chart of the rows that the figure's controls select."""
    return alt.Chart(_ROWS)


def key(names: Sequence[str], colours: Sequence[str] = COLOURS) -> pd.DataFrame:
    """Pair the entries of a legend with their colours."""
    return pd.DataFrame({"series": list(names), "colour": list(colours[: len(names)])})


def keyed_colour(field: str, title: str | None) -> alt.Color:
    """Colour by the figure's key."""
    return alt.Color(f"{field}:N", title=title).scale(domain=alt.ExprRef("series"))


def tooltips(*columns: Column) -> list[alt.Tooltip]:
    return [
        alt.Tooltip(f"{column.field}:Q", title=column.heading, format=column.format)
        if column.format
        else alt.Tooltip(f"{column.field}:N", title=column.heading)
        for column in columns
    ]


def listed(field: str, title: str | None) -> alt.Y:
    """A row for each value of `field`, in the order of the data."""
    return alt.Y(f"{field}:N", title=title, sort=None).axis(ticks=False, labelPadding=6)


def rank_axis() -> alt.X:
    return alt.X("rank:N", title="Rank", sort=None).axis(labelAngle=0)


def stacked_shares(y: alt.Y, legend_title: str, axis_title: str, *details: Column) -> alt.Chart:
    """Bars of `share`, coloured by `series` and stacked by `slot`."""
    x = alt.X("share:Q", title=axis_title, axis=SHARE_AXIS).scale(domain=[0, 1], clamp=True)
    return (
        chart()
        .mark_bar(stroke="white", strokeWidth=0.5)
        .encode(x, y, keyed_colour("series", legend_title))
        .encode(order="slot:Q", tooltip=tooltips(*details))
        .properties(width=WIDTH, height=ROW_HEIGHT)
    )


def in_groups(paged: alt.Chart) -> alt.FacetChart:
    """Set the pager's groups apart, each with its name."""
    header = alt.Header(labelAngle=0, labelAlign="left")
    order = alt.EncodingSortField("position", op="min")
    row = alt.Row("group:N", title=None, header=header, sort=order)
    return paged.facet(row=row, spacing=8).resolve_scale(y="independent")


def heat_map(
    x: alt.X, y: alt.Y, legend_title: str, details: Sequence[Column], numbers: alt.Text | None
) -> alt.LayerChart:
    """Cells shaded by `share`, and wide enough for `numbers` if there are any."""
    base = chart().encode(x.axis(labelAngle=-40, orient="top"), y, tooltip=tooltips(*details))
    shade = alt.Color("share:Q", title=legend_title).legend(format="%", gradientLength=100)
    shade = shade.scale(domain=[0, 1], range=["#f6f7fb", COLOURS[0]], interpolate="lab")
    layers = [base.mark_rect(stroke="white").encode(shade)]
    if numbers is not None:
        contrast = alt.condition("datum.share > 0.55", alt.value("white"), alt.value(INK))
        layers.append(base.mark_text().encode(numbers, color=contrast))
    column_width = alt.Step(20 if numbers is None else 44)
    return alt.LayerChart(layer=layers).properties(width=column_width, height=ROW_HEIGHT)
