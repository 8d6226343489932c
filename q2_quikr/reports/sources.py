"""The `plot-sources` report: where each sink came from, and how sure that is."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
from scipy import sparse

from ..defaults.sources import OK, UNDETERMINED, UNKNOWN
from ..evaluation.taxa import Rank
from ..sources.findings import Findings, SinkMetadata
from ..sources.findings.overview import OTHER_SOURCES, has_verdicts
from . import charts, source_checks, source_loo, source_subjects, source_verdicts
from .figures import Column, Control, Figure, Page, Pager
from .paging import in_natural_order, pager
from .source_groups import group_figures
from .source_taxa import taxa_figure
from .wording import counted, in_a_row, percent

_TRUE_SOURCE = "true source"
# Each sink's largest sources are drawn singly; the downloads have every source.
_DRAWN_SOURCES = 30
_NUMBERED_COLUMNS = 16
_SUSPECT = "◆ "

_DETAILS = (
    Column("sample", "Sink"),
    Column("source", "Source"),
    Column("share", "Share", ".1%"),
    Column("low", "Interval from", ".1%"),
    Column("high", "Interval to", ".1%"),
    Column("verdict", "Verdict"),
)


def sources_page(
    findings: Findings,
    left_out: pd.DataFrame,
    metadata: SinkMetadata,
    assignments: sparse.csr_matrix | None,
    ranks: Sequence[Rank],
) -> Page:
    """Describe a run of source tracking. `assignments` has a row for each of its uncertainty."""
    uncertainty, sinks, means = findings.uncertainty, findings.sinks, findings.mean_shares
    labels, sources = findings.labels, findings.sources
    key = _key(findings.leading_shares.columns)
    rows = _drawn(uncertainty, means, key)
    scores = {
        "Unknown share": sinks["unknown"],
        "flagged first": sinks["flag"] != OK,
        "R-hat": sinks["rhat"],
    }
    orders = {f"{name} (metadata)": values for name, values in metadata.groupings.items()}
    left_out_in_turn = labels is not None
    if left_out_in_turn:
        orders[_TRUE_SOURCE] = sinks["own-source"]
    pages = pager(sinks.index, "Sinks", scores, orders, _TRUE_SOURCE if left_out_in_turn else None)
    sink = Control("sink", "Sink", in_natural_order(sinks.index))
    whole = uncertainty.drop(columns="notes")

    suspects = [] if labels is None else labels.mislabelled.index
    rows["marked"] = rows["sample"].mask(rows["sample"].isin(suspects), _SUSPECT + rows["sample"])
    figures = [_bars(rows, key, pages, whole, bool(len(suspects)))]
    if labels is not None:
        finding, figures = source_loo.finding(labels), [*source_loo.figures(labels), *figures]
    elif sources is not None:
        shares = _finding(means, findings.counted.sum())
        answers, first = _verdicts(findings, sources, metadata)
        finding, figures = " ".join([shares, *answers]), [*first, *figures]
    else:
        finding = "No sink has any reads, so there is nothing to trace."
    figures.append(_intervals(rows, key, sink, uncertainty))
    if len(sinks) > 1 and sources is not None:
        figures += group_figures(findings, metadata, key)
    figures.append(_heat_map(rows, means, pages, whole[["sink", "source", "proportion"]]))
    if assignments is not None:
        figures.append(taxa_figure(uncertainty, assignments, ranks, sink, key, OTHER_SOURCES))
    figures += source_checks.diagnostics(findings, left_out, pages)
    notices = source_checks.notices(findings, left_out)
    methods = source_verdicts.methods(findings)
    return Page("Source tracking", finding, notices, figures, methods)


def _verdicts(
    findings: Findings, sources: pd.DataFrame, metadata: SinkMetadata
) -> tuple[list[str], list[Figure]]:
    """Return the sentences and figures that say which sources are there, and in whom."""
    sentences = [source_verdicts.trust(findings.uncertainty, sources)]
    figures: list[Figure] = []
    if not has_verdicts(findings.uncertainty):
        return sentences, figures
    if len(tests := findings.own_group_tests):
        sentences += source_subjects.own_group_sentences(tests)
        figures.append(source_subjects.own_group_figure(tests, metadata))
    figures.append(source_verdicts.verdicts_figure(findings.uncertainty, sources))
    if len(cells := findings.by_subject):
        sentences += source_subjects.found_sentences(cells, metadata)
        figures.append(source_subjects.found_figure(cells, metadata, sources.index))
    return sentences, figures


def _finding(means: pd.Series, sinks: int) -> str:
    known = means.drop(UNKNOWN)
    named = 3 if len(known) > 4 else 4
    shares = [*known.iloc[:named].items(), ("other sources", known.iloc[named:].sum())]
    parts = [f"{percent(share)} from {name}" for name, share in shares if share >= 0.005]
    parts.append(f"{percent(means[UNKNOWN])} from no known source")
    subject = "The sink draws" if sinks == 1 else f"On average, the {counted(sinks, 'sink')} draw"
    return f"{subject} {in_a_row(parts)}."


def _key(series: pd.Index) -> pd.DataFrame:
    greys = {OTHER_SOURCES: charts.PALE_GREY, UNKNOWN: charts.DARK_GREY}
    colours = [greys.get(name) or charts.COLOURS[place] for place, name in enumerate(series)]
    return charts.key(list(series), colours)


def _drawn(uncertainty: pd.DataFrame, means: pd.Series, key: pd.DataFrame) -> pd.DataFrame:
    """Return each sink's largest sources and Unknown, with the rest added up."""
    rows = uncertainty.rename(columns={"proportion": "share"}).reset_index(drop=True)
    if not has_verdicts(uncertainty):
        rows["verdict"] = "not tested"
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
    rows = pd.concat([rows.loc[single, columns], rest.assign(source=OTHER_SOURCES, verdict="")])
    slots = {name: slot for slot, name in enumerate([*means.index[:-1], OTHER_SOURCES, UNKNOWN])}
    return rows.assign(
        sample=rows["sink"],
        slot=rows["source"].map(slots),
        series=rows["source"].where(rows["source"].isin(key["series"]), OTHER_SOURCES),
    ).sort_values("slot", kind="stable")


def _bars(
    rows: pd.DataFrame, key: pd.DataFrame, pages: Pager, whole: pd.DataFrame, suspects: bool
) -> Figure:
    details = (*_DETAILS, Column("flag", "Flag"))
    bars = charts.stacked_shares(
        charts.listed("flagged", None), "Source", "Share of the sink", *details
    ).transform_calculate(flagged=f"(datum.flag == '{OK}' ? '' : '▲ ') + datum.marked")
    unsure = f"datum.verdict == '{UNDETERMINED}' && datum.source != '{UNKNOWN}'"
    bars = bars.encode(opacity=alt.condition(unsure, alt.value(0.4), alt.value(1)))
    return Figure(
        "proportions",
        "Sources of each sink",
        "Unknown is what none of the given sources explains. A triangle marks a sink that needs "
        "care: the table of flags has the reason."
        + " A pale share is undetermined." * int((rows["verdict"] == UNDETERMINED).any())
        + " A diamond marks a sample that looks mislabelled." * suspects,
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
        row="(datum.group ? trim(datum.group) + ': ' : '') + datum.marked"
    )
    return Figure("heat-map", "Heat map", caption, rows, view, pager=pages, download=whole)


def _intervals(
    rows: pd.DataFrame, key: pd.DataFrame, sink: Control, uncertainty: pd.DataFrame
) -> Figure:
    tested, compared = has_verdicts(uncertainty), rows["unrelated"].notna().any()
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
