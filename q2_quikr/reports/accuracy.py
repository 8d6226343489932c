"""The `evaluate` report: observed tables against the truth."""

from collections.abc import Sequence

import altair as alt
import pandas as pd

from ..evaluation.accuracy import ALL_SAMPLES, FALSE_NEGATIVE, FALSE_POSITIVE, MEASURES, Accuracy
from ..evaluation.metrics import DETAILS, OUTCOMES
from ..evaluation.taxa import FEATURE, headline_rank
from . import charts
from .accuracy_verdict import checks_figure, checks_of, finding
from .citing import SOFTWARE, cite
from .composition import rank_control
from .figures import Column, Control, Figure, Page
from .outcomes import outcome_bars
from .paging import pager
from .scatter import scatter_figure
from .wording import counted, in_a_row

_OUTCOMES = {
    "right": charts.COLOURS[0],
    "unresolved": charts.PALE_GREY,
    "biased": charts.COLOURS[3],
    "wrong name": charts.COLOURS[1],
}
_LISTED_MISTAKES = 10

_TABLE, _RANK = Column("table", "Table"), Column("rank", "Rank")
_SCORES = [
    Column(name, "L1 error" if name == "l1" else name.capitalize(), ".3f") for name in MEASURES
]


def accuracy_page(
    accuracy: Accuracy, threshold: float, notices: Sequence[str], renamed: Sequence[tuple[str, str]]
) -> Page:
    metrics = accuracy.metrics
    names, ranks = list(metrics["table"].unique()), list(metrics["rank"].unique())
    rank, table = rank_control(ranks), Control("table", "Table", names)
    shown = Control("shown", "Sample", [*dict.fromkeys([ALL_SAMPLES, *accuracy.points["shown"]])])
    means = accuracy.means
    view = _Tables(names)
    figures = [
        _outcomes(means, table),
        _by_rank(means, view),
        _overview(means, threshold, view),
        scatter_figure(accuracy.points, [rank, table, shown]),
        _by_sample(metrics, rank, view),
        _by_threshold(accuracy.sweep, threshold, rank, view),
        _mistakes(accuracy.mistakes, rank, view),
    ]
    headline = headline_rank(ranks)
    at_headline = means[means["rank"] == headline]
    checks, samples = checks_of(at_headline), metrics["sample"].nunique()
    figures.insert(0, checks_figure(checks, headline, view.columns))
    opening = finding(at_headline, checks, accuracy.mistakes, samples, renamed)
    mismatches = _mismatches(accuracy.mismatches, several=len(names) > 1)
    methods = _methods(samples, ranks, threshold, renamed)
    return Page("Accuracy against the truth", opening, [*mismatches, *notices], figures, methods)


class _Tables:
    """Tells the observed tables apart by colour; a lone one needs no legend."""

    def __init__(self, names: Sequence[str]) -> None:
        self.several = len(names) > 1
        self.key = charts.key(names)
        legend = alt.Legend(orient="top", columns=5) if self.several else None
        self.colour = charts.keyed_colour("table", None).legend(legend)
        self.columns = [_TABLE] if self.several else []
        self.names = list(names)


def _methods(
    samples: int, ranks: Sequence[str], threshold: float, renamed: Sequence[tuple[str, str]]
) -> str:
    pairs = in_a_row([f"{found} as {expected}" for expected, found in renamed])
    return (
        f"The observed and expected compositions of {counted(samples, 'sample')} were scaled to "
        f"sum to 1 and compared by {in_a_row(ranks)} with {SOFTWARE}. L1 error, precision, "
        "sensitivity, specificity and accuracy follow the Quikr paper "
        f"{cite('koslicki2013quikr')}, with a taxon counted as present above a share of "
        f"{threshold:g}. A named taxon was counted as right up to its expected share and as biased "
        "beyond it, a taxon that was not expected as wrong, and reads with no name at a rank as "
        "unresolved."
    ) + (f" Renamed genera were scored under the expected name: {pairs}." if pairs else "")


def _outcomes(means: pd.DataFrame, table: Control) -> Figure:
    parts = means.rename(columns={"unexpected": "wrong name"})
    rows, bars, key = outcome_bars(parts, ["table"], "Mean share of an observed sample", _OUTCOMES)
    return Figure(
        "outcomes",
        "Right, unresolved, biased and wrong",
        "An expected taxon is right up to its expected share, and biased beyond it, as by PCR or "
        "copy number. A wrong name is that of a taxon which is not there. Unresolved reads have "
        "no name at the rank.",
        rows,
        bars,
        [table],
        key=key,
        download=means[["table", "rank", *OUTCOMES, *DETAILS]],
    )


def _mismatches(mismatches: pd.DataFrame, several: bool) -> list[str]:
    """Give each kind of mismatch once, at its highest rank: the lower ones inherit it."""
    notices = []
    for (name, _), rows in mismatches.groupby(["table", "kind"], sort=False):
        first, *others = rows["rank"]
        notices.append(
            (f"In {name}, at" if several else "At")
            + (
                " feature level, where ids are compared,"
                if first == FEATURE
                else f" {first} level,"
            )
            + f" {rows['cause'].iloc[0]}."
            + (f" The same holds at these ranks: {', '.join(others)}." if others else "")
        )
    return notices


def _defined(scores: pd.DataFrame) -> list[Column]:
    return [score for score in _SCORES if scores[score.field].notna().any()]


def _by_rank(means: pd.DataFrame, view: _Tables) -> Figure:
    base = charts.chart().encode(charts.rank_axis(), view.colour)
    if view.several:
        base = base.encode(xOffset=alt.XOffset("table:N", sort=None))
    title = "L1 error (0 is perfect, 2 the worst)"
    bars = base.mark_bar().encode(
        alt.Y("l1:Q", title=title).scale(domainMin=0),
        tooltip=charts.tooltips(*view.columns, _RANK, *_SCORES),
    )
    spread = base.mark_rule(strokeWidth=1.5).encode(
        y="l1_low:Q", y2="l1_high:Q", color=alt.value(charts.DARK_GREY)
    )
    width = min(640, len(means) * 28 + 50 * means["rank"].nunique())
    return Figure(
        "error-by-rank",
        "Error by rank",
        "L1 error adds up how far each taxon's share is from the truth. Bars are means, and "
        "lines span the middle 80% of samples. Tables that share ids are also compared id by id, "
        "as “feature”: there, references that the reads cannot tell apart count as errors.",
        means,
        (bars + spread).properties(width=width, height=240),
        key=view.key,
    )


def _overview(means: pd.DataFrame, threshold: float, view: _Tables) -> Figure:
    return Figure(
        "means",
        "Mean scores",
        f"As in appendix B of the Quikr paper, a taxon is present if its share is above "
        f"{threshold:g}. True negatives are counted over every taxon of the rank in any of the "
        "tables or taxonomies given: the last column. In these scores, unresolved reads count "
        "as a taxon of their own, and so agree with a truth that has no name there either. A "
        "dash is a ratio with nothing to divide by; means skip such samples. Specificity is left "
        "out where there are no true negatives.",
        means,
        [
            _RANK,
            *view.columns,
            *_defined(means),
            Column("unnamed-truth", "Truth with no name", ".1%"),
            Column("taxa", "Taxa", ","),
        ],
    )


def _by_sample(metrics: pd.DataFrame, rank: Control, view: _Tables) -> Figure:
    errors = metrics[metrics["rank"] == rank.chosen].groupby("sample")["l1"].max()
    tips = charts.tooltips(Column("sample", "Sample"), *view.columns, *_SCORES)
    dots = charts.chart().mark_circle(size=55, opacity=0.8, invalid=None)
    panels: list[alt.Chart] = []
    for score in _defined(metrics) or _SCORES:
        y = charts.listed("sample", "Sample").axis(grid=True, ticks=False, labelPadding=6)
        if panels:
            y = y.axis(grid=True, ticks=False, labels=False, title=None)
        scale = alt.Scale(domainMin=0) if score.field == "l1" else alt.Scale(domain=[0, 1])
        x = alt.X(f"{score.field}:Q", title=score.heading, scale=scale).axis(tickCount=2)
        defined = alt.condition(f"isValid(datum.{score.field})", alt.value(0.8), alt.value(0))
        panel = dots.encode(x, y, view.colour, opacity=defined, tooltip=tips)
        panels.append(panel.properties(width=115, height=charts.ROW_HEIGHT))
    first = ["sample", "rank", *MEASURES]
    return Figure(
        "metrics",
        "Sample by sample",
        "Precision is the share of the taxa found that are really there, sensitivity the share of "
        "those there that were found, specificity the share of absent taxa reported as absent, "
        "and accuracy the share of all taxa called rightly.",
        metrics[[*first, "table"]],
        alt.hconcat(*panels, spacing=16),
        [rank],
        pager(errors.index, "Samples", {f"L1 error ({rank.chosen})": errors}),
        view.key,
        download=metrics[[*first, *metrics.columns.drop(first)]],
    )


def _by_threshold(sweep: pd.DataFrame, threshold: float, rank: Control, view: _Tables) -> Figure:
    decades = [10.0**power for power in range(-6, 0)]
    x = alt.X("threshold:Q", title="Share above which a taxon counts as present")
    x = x.scale(type="log", nice=False).axis(format="~%", values=decades, labelFlush=False)
    scores = [score for score in _SCORES if score.field in sweep]
    tips = charts.tooltips(*view.columns, Column("threshold", "Threshold", "~%"), *scores)
    used = (
        charts.chart()
        .transform_filter(f"abs(datum.threshold - {threshold}) <= {threshold} / 1000")
        .mark_rule(color=charts.DARK_GREY, strokeDash=[4, 4])
        .encode(x)
    )
    panels = []
    for score in scores:
        y = alt.Y(f"{score.field}:Q", title=f"Mean {score.field}").scale(domain=[0, 1])
        lines = charts.chart().mark_line(point=True).encode(x, y, view.colour, tooltip=tips)
        panels.append((used + lines).properties(width=charts.WIDTH, height=130))
    return Figure(
        "thresholds",
        "Detection against the threshold",
        "The threshold applies to the expected and the observed table alike. The dashed line "
        "marks the one used on the rest of this page.",
        sweep,
        alt.vconcat(*panels, spacing=20),
        [rank],
        key=view.key,
    )


def _mistakes(mistakes: pd.DataFrame, rank: Control, view: _Tables) -> Figure:
    taxon = ["rank", "kind", "lineage"]
    ranked = mistakes.sort_values("share", ascending=False, kind="stable")
    largest = ranked.drop_duplicates(taxon).groupby(["rank", "kind"]).head(_LISTED_MISTAKES)
    bars = (
        charts.chart()
        .mark_bar()
        .encode(
            alt.X("share:Q", title="Mean share of a sample", axis=charts.SHARE_AXIS),
            charts.listed("taxon", None),
            view.colour,
            alt.YOffset("table:N").scale(domain=view.names),
            tooltip=charts.tooltips(
                *view.columns,
                Column("taxon", "Taxon"),
                Column("lineage", "Lineage"),
                Column("share", "Mean share", ".3~p"),
                Column("samples", "Samples affected", ","),
            ),
        )
        .properties(width=440, height=alt.Step(7 + 11 // len(view.names)))
    )
    kinds = alt.Row("kind:N", title=None, sort=[FALSE_POSITIVE, FALSE_NEGATIVE])
    return Figure(
        "mistakes",
        "Largest false positives and negatives",
        "False positives were found but are not there; false negatives are there but were "
        f"missed. Up to {_LISTED_MISTAKES} of each are drawn, and the TSV has them all.",
        largest[taxon].merge(ranked),
        bars.facet(row=kinds.header(labelOrient="top", labelAnchor="start")).resolve_scale(
            y="independent"
        ),
        [rank],
        key=view.key,
        download=ranked[["table", *taxon, "taxon", "share", "samples"]],
        if_empty="There are none at this rank.",
    )
