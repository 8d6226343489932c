"""The `plot-sources` report: where each sink came from, and how sure that is."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
from scipy import sparse

from ..defaults.sources import FEW_READS, OK, UNKNOWN
from ..evaluation.taxa import Rank
from . import charts, source_checks, source_verdicts
from .figures import Column, Control, Figure, Page, Pager
from .paging import in_natural_order, pager
from .source_groups import Design, group_figures
from .source_loo import LeaveOneOut
from .source_taxa import taxa_figure
from .wording import counted, in_a_row, percent

_OTHER = "Other sources"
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
    Column("verdict", "Verdict"),
)


def sources_page(
    uncertainty: pd.DataFrame,
    left_out: pd.DataFrame,
    design: Design,
    assignments: sparse.csr_matrix | None,
    ranks: Sequence[Rank],
) -> Page:
    """Describe a run of source tracking. `assignments` has a row for each of `uncertainty`."""
    sinks = source_checks.per_sink(uncertainty)
    # Shallow sinks count in no mean, unless there are no others.
    counts = sinks["reads"] >= (FEW_READS if sinks["reads"].max() >= FEW_READS else 1)
    counted_rows = uncertainty[uncertainty["sink"].map(counts)]
    means = _mean_shares(uncertainty, counts)
    key = _key(means)
    rows = _drawn(uncertainty, means, key)
    scores = {
        "Unknown share": sinks["unknown"],
        "flagged first": sinks["flag"] != OK,
        "R-hat": sinks["rhat"],
    }
    orders = {f"{name} (metadata)": values for name, values in design.groupings.items()}
    left_out_in_turn = bool((sinks["own-source"] != "").all())
    if left_out_in_turn:
        orders[_TRUE_SOURCE] = sinks["own-source"]
    pages = pager(sinks.index, "Sinks", scores, orders, _TRUE_SOURCE if left_out_in_turn else None)
    sink = Control("sink", "Sink", in_natural_order(sinks.index))
    whole = uncertainty.drop(columns="notes")

    figures = [_bars(rows, key, pages, whole)]
    if left_out_in_turn:
        checked = LeaveOneOut(uncertainty, sinks)
        finding, figures = checked.finding(), [*checked.figures(), *figures]
    elif counts.any():
        sources = source_verdicts.per_source(counted_rows)
        finding = f"{_finding(means, counts.sum())} {source_verdicts.trust(uncertainty, sources)}"
        if source_verdicts.has_verdicts(uncertainty):
            figures.insert(0, source_verdicts.verdicts_figure(sources))
    else:
        finding = "No sink has any reads, so there is nothing to trace."
    figures.append(_intervals(rows, key, sink, uncertainty))
    if len(sinks) > 1 and counts.any():
        figures += group_figures(_shares_by_series(uncertainty, key), counts, design, key)
    figures.append(_heat_map(rows, means, pages, whole[["sink", "source", "proportion"]]))
    if assignments is not None:
        figures.append(taxa_figure(uncertainty, assignments, ranks, sink, key, _OTHER))
    figures += source_checks.diagnostics(uncertainty, sinks, left_out, pages)
    notices = source_checks.notices(uncertainty, sinks, left_out)
    methods = source_verdicts.methods(uncertainty, left_out_in_turn)
    return Page("Source tracking", finding, notices, figures, methods)


def _mean_shares(uncertainty: pd.DataFrame, counts: pd.Series) -> pd.Series:
    """Return each source's mean over the sinks that count: the largest first, Unknown last."""
    shares = uncertainty["proportion"] * uncertainty["sink"].map(counts)
    totals = shares.groupby(uncertainty["source"]).sum()
    ranked = totals.drop(UNKNOWN).sort_values(ascending=False, kind="stable")
    return totals[[*ranked.index, UNKNOWN]] / max(1, counts.sum())


def _shares_by_series(uncertainty: pd.DataFrame, key: pd.DataFrame) -> pd.DataFrame:
    rows = uncertainty[uncertainty["reads"] > 0]
    series = rows["source"].where(rows["source"].isin(key["series"]), _OTHER)
    shares = rows.groupby(["sink", series])["proportion"].sum().unstack(fill_value=0.0)
    return shares.reindex(columns=key["series"], fill_value=0.0)


def _finding(means: pd.Series, sinks: int) -> str:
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
    columns = [
        "sink",
        "source",
        "share",
        "low",
        "high",
        "flag",
        "verdict",
        "evidence",
        "unrelated",
        "p-value",
    ]
    rows = pd.concat([rows.loc[single, columns], rest.assign(source=_OTHER, verdict="")])
    slots = {name: slot for slot, name in enumerate([*means.index[:-1], _OTHER, UNKNOWN])}
    return rows.assign(
        sample=rows["sink"],
        slot=rows["source"].map(slots),
        series=rows["source"].where(rows["source"].isin(key["series"]), _OTHER),
    ).sort_values("slot", kind="stable")


def _bars(rows: pd.DataFrame, key: pd.DataFrame, pages: Pager, whole: pd.DataFrame) -> Figure:
    details = (*_DETAILS, Column("flag", "Flag"))
    bars = charts.stacked_shares(
        charts.listed("marked", None), "Source", "Share of the sink", *details
    ).transform_calculate(marked=f"(datum.flag == '{OK}' ? '' : '▲ ') + datum.sample")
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
    tested, compared = source_verdicts.has_verdicts(uncertainty), rows["unrelated"].notna().any()
    details = [*_DETAILS, *[Column("evidence", "Evidence", ".1f")] * tested]
    if compared:
        details += [Column("unrelated", "Unrelated", ".1%"), Column("p-value", "p", ".2f")]
    verdicts = (" (" + rows["verdict"] + ")").where(tested & (rows["verdict"] != ""), "")
    base = charts.chart().encode(
        charts.listed("called", "Source"),
        charts.keyed_colour("series", None).legend(None),
        tooltip=charts.tooltips(*details),
    )
    x = alt.X("share:Q", title="Share of the sink", axis=charts.SHARE_AXIS)
    x = x.scale(domain=[0, 1], padding=10, nice=False)
    spans = base.mark_rule(strokeWidth=3).encode(x="low:Q", x2="high:Q")
    dots = base.mark_circle(size=80, opacity=1, stroke=charts.INK, strokeWidth=0.7).encode(x)
    layers = dots + spans + dots
    if compared:
        crosses = base.mark_point(shape="diamond", size=60, opacity=1, invalid="filter")
        layers += crosses.encode(x="unrelated:Q", color=alt.value(charts.INK))
    shown = ["proportion", "sd", "low", "high", "evidence", "verdict", "unrelated", "p-value"]
    return Figure(
        "intervals",
        "Intervals",
        f"A dot is the estimate, and its line the {source_verdicts.interval_meaning(uncertainty)}."
        + " A diamond is what other groups' samples get in that source's place." * int(compared),
        rows.assign(called=rows["source"].to_numpy() + verdicts.to_numpy()),
        layers.properties(width=charts.WIDTH, height=charts.ROW_HEIGHT),
        [sink],
        key=key,
        download=uncertainty[["sink", "source", *shown]],
    )
