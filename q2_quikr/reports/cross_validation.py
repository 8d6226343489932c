"""The `cross-validate` report: the error to expect from a reference and a region."""

from collections.abc import Mapping, Sequence

import altair as alt
import pandas as pd

from ..defaults.evaluation import TRUSTED_NAMED, TRUSTED_RIGHT
from ..evaluation.cross_validation import KNOWN, NOVEL
from ..evaluation.expected_error import ExpectedError
from ..evaluation.metrics import OUTCOMES
from ..evaluation.taxa import headline_rank
from . import charts
from .citing import SOFTWARE, cite
from .composition import rank_control
from .figures import Column, Figure, Page
from .outcomes import outcome_bars
from .wording import counted, in_a_row, percent

_RANK, _ORGANISMS = Column("rank", "Rank"), Column("organisms", "Organisms")
_SCORES = (
    Column("l1", "L1 error", ".3f"),
    Column("precision", "Precision", ".3f"),
    Column("sensitivity", "Sensitivity", ".3f"),
    *(Column(outcome, outcome.capitalize(), ".1%") for outcome in OUTCOMES),
)


def cross_validation_page(
    found: ExpectedError, settings: Mapping[str, object], notices: Sequence[str]
) -> Page:
    scores, means, bins, overreach = found.scores, found.means, found.bins, found.overreach
    ranks = list(scores["rank"].unique())
    described = pd.DataFrame({"setting": list(settings), "value": map(str, settings.values())})
    figures = [
        _outcomes(means),
        _too_specific(overreach),
        _calibration(bins, ranks),
        _errors(scores),
        Figure(
            "fold-means",
            "Mean scores",
            "Reads with no name at a rank are “unresolved”, as are reads that match nothing. In "
            "L1 error, precision and sensitivity they count as a taxon of their own.",
            means,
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
    rank = headline_rank(ranks)
    finding = [
        _trusted(found),
        _of_strangers(overreach.set_index("rank"), rank),
        _of_confidence(found, rank),
    ]
    return Page(
        "Cross-validation", " ".join(filter(None, finding)), notices, figures, _methods(settings)
    )


def _trusted(found: ExpectedError) -> str:
    known, novel = (found.lowest_trusted(kind) for kind in (KNOWN, NOVEL))
    return (
        f"With this reference and region, trust names to {known} for organisms that it holds, and "
        f"to {novel} for novel ones that have relatives in it."
    )


def _of_strangers(overreach: pd.DataFrame, rank: str) -> str:
    if rank not in overreach.index:
        return ""
    share = percent(overreach["too_specific"][rank])
    return f"Where an organism's whole {rank} is missing, {share} of its reads get another {rank}."


def _of_confidence(found: ExpectedError, rank: str) -> str:
    names, error, verdict = found.confidence_at(rank)
    if not names:
        return ""
    if verdict is None:
        return f"{counted(names, 'name')} at {rank} cannot show whether confidence is calibrated."
    return (
        f"Confidence at {rank} is {verdict}: on average it is {error:.2f} from the share of names "
        "that are right."
    )


def _methods(settings: Mapping[str, object]) -> str:
    primers = [str(settings[name]) for name in ("f_primer", "r_primer") if settings[name] != "none"]
    length = (
        f"up to about {settings['read_length']} bases" if settings["read_length"] else "full length"
    )
    return (
        f"Accuracy was estimated with {SOFTWARE} by {settings['folds']}-fold cross-validation "
        f"{cite('koslicki2013quikr')} of {settings['references']} reference sequences"
        + (f", cut with {in_a_row(primers)}" if primers else "")
        + f". For each fold, a community of up to {settings['diversity']:,} members was drawn "
        "from the sequences trained on and another from those held out, and "
        f"{settings['reads_per_sample']:,} reads of {length} were simulated from each, with a "
        f"substitution rate of {settings['substitution_rate']}. They were reconstructed with the "
        f"{settings['method']} method at a confidence of {settings['confidence']}. Names given "
        "at a rank where the organism's taxon was absent from the training sequences were "
        f"counted as too specific {cite('edgar2018accuracy')}."
    )


def _outcomes(means: pd.DataFrame) -> Figure:
    rows, bars, key = outcome_bars(means, ["organisms"], "Mean share of reads")
    header = alt.Header(labelOrient="top", labelAnchor="start")
    return Figure(
        "known-and-novel",
        "Right, unresolved and wrong",
        "Known organisms were trained on. Novel ones were held out, though relatives may remain. "
        f"A rank is trusted if, at it and every higher one, {TRUSTED_RIGHT:.0%} of names are "
        "right and "
        f"{TRUSTED_NAMED:.0%} of the reads whose organism has a name get one.",
        rows,
        bars.facet(row=alt.Row("organisms:N", title=None, header=header)),
        key=key,
        download=means[["organisms", "rank", *OUTCOMES]],
    )


def _calibration(bins: pd.DataFrame, ranks: Sequence[str]) -> Figure:
    scale = alt.Scale(domain=[0, 1], padding=12, nice=False)
    base = charts.chart().encode(
        alt.X("confidence:Q", title="Confidence", scale=scale).axis(tickCount=5),
        alt.Y("right:Q", title="Names that are right", scale=scale, axis=charts.SHARE_AXIS),
    )
    ends = alt.InlineData(values=[{"confidence": end, "right": end} for end in (0, 1)])
    diagonal = base.properties(data=ends).mark_line(color=charts.DARK_GREY, strokeDash=[4, 4])
    dots = base.mark_circle(opacity=0.8).encode(
        alt.Size("names:Q", title="Names").scale(range=[15, 500]),
        tooltip=charts.tooltips(
            Column("confidence", "Mean confidence", ".2f"),
            Column("right", "Right", ".1%"),
            Column("names", "Names", ","),
        ),
    )
    return Figure(
        "calibration",
        "Is confidence calibrated?",
        "Held-out references were classified, as reads without errors. On the dashed line, names "
        "are right as often as their confidence says. Above it confidence is cautious, as is usual "
        "here: it allows for organisms more novel than a reference's own.",
        bins,
        (diagonal + dots).properties(width=300, height=300),
        [rank_control(ranks)],
        if_empty="No held-out reference got a name at this rank.",
    )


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
        "folds",
        "Error by rank",
        "L1 error adds up how far each taxon's share is from the truth, so unresolved reads count "
        "against it. A real sample usually has both kinds. Bars are means, dots are folds.",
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
