"""The `cross-validate` report: the error to expect from a reference and a region."""

from collections.abc import Sequence
from dataclasses import asdict, fields

import altair as alt
import pandas as pd

from ..evaluation.cross_validation import KNOWN, NOVEL, Fold, Overreach
from ..evaluation.taxa import headline_rank
from . import charts
from .figures import Column, Figure, Page
from .wording import percent

_RANK, _ORGANISMS = Column("rank", "Rank"), Column("organisms", "Organisms")
_SCORES = (
    Column("l1", "L1 error", ".3f"),
    Column("precision", "Precision", ".3f"),
    Column("sensitivity", "Sensitivity", ".3f"),
    Column("unresolved", "Unresolved", ".1%"),
)


def cross_validation_page(
    folds: Sequence[Fold], settings: dict[str, object], notices: Sequence[str]
) -> Page:
    scores = pd.DataFrame(
        {"repeat": fold.repeat, "fold": fold.fold, **asdict(score)}
        for fold in folds
        for score in fold.scores
    )
    groups = scores.groupby(["rank", "organisms"], sort=False)
    means = groups[[score.field for score in _SCORES]].mean().assign(sd=groups["l1"].std())
    ranks = list(scores["rank"].unique())
    overreach = _pooled([entry for fold in folds for entry in fold.overreach], ranks)
    described = pd.DataFrame({"setting": list(settings), "value": map(str, settings.values())})
    figures = [
        _errors(scores),
        _too_specific(overreach),
        Figure(
            "means",
            "Mean scores",
            "Reads with no name at a rank are “unresolved”. They count as a taxon of their own, "
            "and so as error, as do reads that match nothing.",
            means.reset_index(),
            [_RANK, _ORGANISMS, _SCORES[0], Column("sd", "SD over folds", ".3f"), *_SCORES[1:]],
        ),
        Figure(
            "settings",
            "What was simulated",
            "The figures above hold for reads like these, from organisms like the reference's.",
            described,
            [Column("setting", "Setting"), Column("value", "Value")],
        ),
    ]
    finding = _finding(means["l1"], overreach.set_index("rank"), headline_rank(ranks))
    return Page("Cross-validation", finding, notices, figures)


def _pooled(entries: Sequence[Overreach], ranks: Sequence[str]) -> pd.DataFrame:
    """Weigh each fold by the organisms that it tested."""
    rows = pd.DataFrame(map(asdict, entries), columns=[field.name for field in fields(Overreach)])
    rows = rows.astype({"strangers": int, "too_specific": float})
    rows["too_specific"] *= rows["strangers"]
    totals = rows.groupby("rank").sum().reindex(ranks).dropna()
    totals["too_specific"] /= totals["strangers"]
    return totals.astype({"strangers": int}).rename(columns={"strangers": "tested"}).reset_index()


def _finding(errors: pd.Series, overreach: pd.DataFrame, rank: str) -> str:
    finding = (
        f"At {rank} level, expect an L1 error of {errors[rank, KNOWN]:.3f} for organisms that are "
        f"in this reference, and {errors[rank, NOVEL]:.3f} for organisms that are not."
    )
    if rank in overreach.index:
        finding += (
            f" When an organism's {rank} is missing from the reference, "
            f"{percent(overreach['too_specific'][rank])} of its reads are put in another {rank}."
        )
    return finding


def _errors(scores: pd.DataFrame) -> Figure:
    base = charts.chart().encode(charts.rank_axis(), alt.XOffset("organisms:N", sort=None))
    bars = (
        base.transform_aggregate(l1="mean(l1)", groupby=["rank", "organisms"])
        .mark_bar()
        .encode(
            alt.Y("l1:Q", title="L1 error (0 is perfect, 2 the worst)"),
            charts.keyed_colour("organisms", "Organisms"),
            tooltip=charts.tooltips(_RANK, _ORGANISMS, Column("l1", "Mean L1 error", ".3f")),
        )
    )
    fold = (Column("repeat", "Repeat", "d"), Column("fold", "Fold", "d"))
    dots = base.mark_circle(size=28, color="white", stroke=charts.INK, strokeWidth=1).encode(
        y="l1:Q", tooltip=charts.tooltips(_RANK, _ORGANISMS, *fold, *_SCORES)
    )
    return Figure(
        "metrics",
        "Error by rank",
        "Each fold of the reference is held out in turn. Known communities are drawn from the "
        "sequences trained on, and novel ones from those held out, whose relatives may remain. "
        "A real sample usually has some of each. Bars are means, and dots are folds.",
        scores,
        (bars + dots).properties(width=alt.Step(30), height=260),
        key=charts.key([KNOWN, NOVEL]),
    )


def _too_specific(overreach: pd.DataFrame) -> Figure:
    x = alt.X("too_specific:Q", title="Reads given a name at that rank", axis=charts.SHARE_AXIS)
    base = charts.chart().encode(
        x.scale(domain=[0, 1]),
        charts.listed("rank", "Missing rank"),
        tooltip=charts.tooltips(
            _RANK,
            Column("too_specific", "Named too specifically", ".1%"),
            Column("tested", "Organisms tested", ","),
        ),
    )
    labels = (
        base.transform_calculate(
            label="format(datum.too_specific, '.0%') + ' (n = ' + format(datum.tested, ',') + ')'"
        )
        .mark_text(align="left", dx=5)
        .encode(text="label:N")
    )
    bars = base.mark_bar(color=charts.COLOURS[1])
    return Figure(
        "too-specific",
        "Names that are too specific",
        "Some held-out organisms belong to a taxon that the rest of the reference lacks. Any name "
        "that their reads get at that rank is wrong: the right answer stops higher up. n counts "
        "the organisms tested.",
        overreach,
        (bars + labels).properties(width=charts.WIDTH, height=alt.Step(26)),
        if_empty="Every held-out organism had relatives left at every rank.",
    )
