"""The `plot-sources` report: where each sink came from, and how sure that is."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd
from scipy import sparse

from ..defaults.sources import UNKNOWN
from ..evaluation.taxa import Rank
from . import charts, source_checks
from .figures import Column, Control, Figure, Page, Pager
from .paging import PAGE_SIZE, in_natural_order, pager
from .source_taxa import taxa_figure
from .wording import counted, in_a_row, percent

_OTHER = "Other sources"
_ALL_SINKS = "all sinks"
_TRUE_SOURCE = "true source"
# Each sink's largest sources are drawn singly; the downloads have every source.
_DRAWN_SOURCES = 30
_NUMBERED_COLUMNS = 16

_DETAILS = (
    Column("sample", "Sink"),
    Column("source", "Source"),
    Column("share", "Share", ".1%"),
    Column("low", "Interval from", ".1%"),
    Column("high", "Interval to", ".1%"),
)


def sources_page(
    uncertainty: pd.DataFrame,
    left_out: pd.DataFrame,
    metadata: pd.DataFrame,
    assignments: sparse.csr_matrix | None,
    ranks: Sequence[Rank],
) -> Page:
    """Describe a run of source tracking. `assignments` has a row for each of `uncertainty`."""
    sinks = source_checks.per_sink(uncertainty)
    means = _mean_shares(uncertainty, sinks)
    key = _key(means)
    rows = _drawn(uncertainty, means, key)
    groups = _groupings(metadata, sinks.index)
    scores = {
        "Unknown share": sinks["unknown"],
        "flagged first": sinks["flag"] != source_checks.OK,
        "R-hat": sinks["rhat"],
    }
    orders = {f"{name} (metadata)": values for name, values in groups.items()}
    left_out_in_turn = (sinks["own-source"] != "").all()
    if left_out_in_turn:
        orders[_TRUE_SOURCE] = sinks["own-source"]
    pages = pager(sinks.index, "Sinks", scores, orders, _TRUE_SOURCE if left_out_in_turn else None)
    sink = Control("sink", "Sink", in_natural_order(sinks.index))
    whole = uncertainty.drop(columns="notes")

    figures = [
        *source_checks.leave_one_out(uncertainty, sinks),
        _bars(rows, key, pages, whole),
        *([_group_means(uncertainty, sinks, groups, key)] if len(sinks) > 1 else []),
        _heat_map(rows, means, pages, whole[["sink", "source", "proportion"]]),
        _intervals(rows, key, sink, uncertainty),
    ]
    if assignments is not None:
        figures.append(taxa_figure(uncertainty, assignments, ranks, sink, key, _OTHER))
    figures += source_checks.diagnostics(uncertainty, sinks, left_out, pages)
    finding = source_checks.leave_one_out_finding(sinks) or _finding(means, len(sinks))
    return Page(
        "Source tracking", finding, source_checks.notices(uncertainty, sinks, left_out), figures
    )


def _mean_shares(uncertainty: pd.DataFrame, sinks: pd.DataFrame) -> pd.Series:
    """Return each source's mean over the sinks that have reads: the largest first, Unknown last."""
    totals = uncertainty.groupby("source")["proportion"].sum()
    ranked = totals.drop(UNKNOWN).sort_values(ascending=False, kind="stable")
    return totals[[*ranked.index, UNKNOWN]] / max(1, (sinks["reads"] > 0).sum())


def _finding(means: pd.Series, sinks: int) -> str:
    if not means.any():
        return "No sink has any reads, so there is nothing to trace."
    known = means.drop(UNKNOWN)
    named = 3 if len(known) > 4 else 4
    shares = [*known.iloc[:named].items(), ("other sources", known.iloc[named:].sum())]
    parts = [f"{percent(share)} from {name}" for name, share in shares if share >= 0.005]
    parts.append(f"{percent(means[UNKNOWN])} from no known source")
    subject = "The sink draws" if sinks == 1 else f"On average, the {counted(sinks, 'sink')} draw"
    return f"{subject} {in_a_row(parts)}."


def _key(means: pd.Series) -> pd.DataFrame:
    known = list(means.index.drop(UNKNOWN))
    coloured = known[: len(charts.COLOURS)]
    greys = {_OTHER: charts.PALE_GREY} if len(known) > len(coloured) else {}
    greys[UNKNOWN] = charts.DARK_GREY
    return charts.key([*coloured, *greys], [*charts.COLOURS[: len(coloured)], *greys.values()])


def _drawn(uncertainty: pd.DataFrame, means: pd.Series, key: pd.DataFrame) -> pd.DataFrame:
    """Return each sink's largest sources and Unknown, with the rest added up."""
    rows = uncertainty.rename(columns={"proportion": "share"}).reset_index(drop=True)
    place = rows.groupby("sink")["share"].rank(method="first", ascending=False)
    single = (place <= _DRAWN_SOURCES) | (rows["source"] == UNKNOWN)
    rest = rows[~single].groupby(["sink", "flag"], as_index=False)["share"].sum()
    columns = ["sink", "source", "share", "low", "high", "flag"]
    rows = pd.concat([rows.loc[single, columns], rest.assign(source=_OTHER)])
    slots = {name: slot for slot, name in enumerate([*means.index[:-1], _OTHER, UNKNOWN])}
    return rows.assign(
        sample=rows["sink"],
        slot=rows["source"].map(slots),
        series=rows["source"].where(rows["source"].isin(key["series"]), _OTHER),
    ).sort_values("slot", kind="stable")


def _groupings(metadata: pd.DataFrame, sinks: pd.Index) -> dict[str, pd.Series]:
    """Return the metadata columns that tell sinks apart, as ordered categories."""
    groups = {}
    for name, values in metadata.reindex(sinks).items():
        if values.nunique(dropna=False) == 1:
            continue
        known = values.dropna()
        if values.dtype.kind == "f":
            known = known.sort_values().map("{:.15g}".format)
        order = known.unique() if values.dtype.kind == "f" else in_natural_order(known.unique())
        categories = pd.CategoricalDtype(dict.fromkeys([*order, "(no value)"]), ordered=True)
        groups[name] = known.reindex(sinks, fill_value="(no value)").astype(categories)
    return groups


def _bars(rows: pd.DataFrame, key: pd.DataFrame, pages: Pager, whole: pd.DataFrame) -> Figure:
    details = (*_DETAILS, Column("flag", "Flag"))
    bars = charts.stacked_shares(
        charts.listed("marked", None), "Source", "Share of the sink", *details
    ).transform_calculate(marked=f"(datum.flag == '{source_checks.OK}' ? '' : '▲ ') + datum.sample")
    return Figure(
        "proportions",
        "Sources of each sink",
        "Unknown is what none of the given sources explains. A triangle marks a sink that needs "
        "care: point at its bar for the reason.",
        rows,
        charts.in_groups(bars),
        pager=pages,
        key=key,
        download=whole,
    )


def _group_means(
    uncertainty: pd.DataFrame,
    sinks: pd.DataFrame,
    groups: Mapping[str, pd.Series],
    key: pd.DataFrame,
) -> Figure:
    series = uncertainty["source"].where(uncertainty["source"].isin(key["series"]), _OTHER)
    shares = uncertainty.groupby(["sink", series])["proportion"].sum().unstack(fill_value=0.0)
    shares = shares.loc[sinks.index[sinks["reads"] > 0], key["series"]]
    few = {
        name: values
        for name, values in groups.items()
        if values.nunique() <= min(PAGE_SIZE, len(sinks) - 1)
    }
    groupings = {_ALL_SINKS: pd.Series(_ALL_SINKS, sinks.index)} | few
    rows = pd.DataFrame(
        [
            (name, str(group), len(members), source, slot, share)
            for name, values in groupings.items()
            for group, members in shares.groupby(values[shares.index], observed=True)
            for slot, (source, share) in enumerate(members.mean().items())
        ],
        columns=["grouping", "group", "sinks", "series", "slot", "share"],
    )
    details = (
        Column("group", "Group"),
        Column("sinks", "Sinks", ","),
        Column("series", "Source"),
        Column("share", "Mean share", ".1%"),
    )
    return Figure(
        "group-means",
        "Mean of each group" if few else "Mean of all sinks",
        "Every sink that has reads counts equally.",
        rows,
        charts.stacked_shares(charts.listed("group", None), "Source", "Mean share", *details),
        [Control("grouping", "Group by", list(groupings), next(iter(few), None))],
        key=key,
        download=rows.drop(columns="slot").rename(columns={"series": "source"}),
    )


def _heat_map(rows: pd.DataFrame, means: pd.Series, pages: Pager, whole: pd.DataFrame) -> Figure:
    x = alt.X("source:N", title="Source", sort=alt.EncodingSortField("slot", op="min"))
    cells = charts.heat_map(
        x,
        charts.listed("row", None).axis(ticks=False, labelPadding=6, labelLimit=360),
        "Share of the sink",
        _DETAILS,
        numbers=alt.Text("share:Q", format=".0%") if len(means) <= _NUMBERED_COLUMNS else None,
    )
    caption = "The same shares, for comparing one source across sinks."
    # Vega-Lite cannot give layers a facet for each group, so the group goes before the name.
    view = cells.transform_calculate(
        row="(datum.group ? trim(datum.group) + ': ' : '') + datum.sample"
    )
    return Figure("heat-map", "Heat map", caption, rows, view, pager=pages, download=whole)


def _intervals(
    rows: pd.DataFrame, key: pd.DataFrame, sink: Control, uncertainty: pd.DataFrame
) -> Figure:
    base = charts.chart().encode(
        charts.listed("source", "Source"),
        charts.keyed_colour("series", None).legend(None),
        tooltip=charts.tooltips(*_DETAILS),
    )
    x = alt.X("share:Q", title="Share of the sink", axis=charts.SHARE_AXIS)
    x = x.scale(domain=[0, 1], padding=10, nice=False)
    spans = base.mark_rule(strokeWidth=3).encode(x="low:Q", x2="high:Q")
    dots = base.mark_circle(size=80, opacity=1, stroke=charts.INK, strokeWidth=0.7).encode(x)
    return Figure(
        "intervals",
        "Intervals",
        "A dot is the estimate, and its line the interval for the true share. “Priors and "
        "intervals”, below, says how it was made. One from sampling noise alone is narrower "
        "than the real error.",
        rows,
        (dots + spans + dots).properties(width=charts.WIDTH, height=charts.ROW_HEIGHT),
        [sink],
        key=key,
        download=uncertainty[["sink", "source", "proportion", "sd", "low", "high"]],
    )
