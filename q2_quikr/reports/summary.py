"""The `summarize` report: how well each sample fits the reference, and what is in it."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy import sparse

from ..defaults.evaluation import MISFIT_OF_NOVEL, MISFIT_OF_WRONG_REFERENCE
from ..evaluation.taxa import Rank
from ..runtime.messages import first_few
from . import charts
from .composition import composition_figures
from .figures import Column, Figure, Page, Pager
from .paging import pager
from .wording import counted, in_a_row, percent

FITS, NOVEL, WRONG, EMPTY = "fits", "novel or noisy", "wrong reference", "no usable reads"

_FATES = {"assigned": "Assigned", "unassigned": "Matched nothing", "too-short": "Too short"}
# From each share on, a cause is worth the reader's attention.
_CAUSES = (
    ("unassigned", 0.05, "{} of reads match nothing: host DNA, PhiX or another gene?"),
    ("overhang", 0.03, "{} of bases hang over the references' ends: primers, adapters or poly-G?"),
    ("too-short", 0.1, "{} of reads are too short."),
)
_NO_CAUSE = {NOVEL: "Would a larger reference, or quality trimming, fit better?"}
_NOTICES = {
    WRONG: "The reference explains little of {}: {}. Unless these are blanks, check that the "
    "reference is of the gene that was sequenced before using their composition.",
    EMPTY: "There are no usable reads in {}: {}.",
    NOVEL: "Reads differ from their nearest references in {}: {}. An organism that the reference "
    "lacks takes a relative's name, so trust the higher ranks more than genus and species.",
}


def summary_page(stats: pd.DataFrame, counts: sparse.csr_matrix, ranks: Sequence[Rank]) -> Page:
    """Describe a reconstruction. `stats` and `counts` have the same samples as rows."""
    samples = _judged(stats)
    scores = {"misfit": stats["misfit"], "reads": stats["reads"]}
    pages = pager(stats.index, "Samples", scores)
    notices = []
    for verdict, notice in _NOTICES.items():
        names = samples["sample"][samples["verdict"] == verdict]
        if len(names):
            notices.append(notice.format(counted(len(names), "sample"), first_few(names)))
    figures = [
        *composition_figures(stats.index, counts, ranks, pages),
        _fates(samples, pages),
        _misfit(samples),
        _verdicts(samples, pages),
    ]
    return Page("Reconstruction summary", _finding(samples), notices, figures)


def _judged(stats: pd.DataFrame) -> pd.DataFrame:
    samples = stats.astype(dict.fromkeys(["reads", "flipped", *_FATES], np.int64))
    usable = samples["assigned"] + samples["unassigned"] > 0
    misfit = samples["misfit"].where(usable)
    verdicts = np.select(
        [~usable, misfit >= MISFIT_OF_WRONG_REFERENCE, misfit >= MISFIT_OF_NOVEL],
        [EMPTY, WRONG, NOVEL],
        FITS,
    )
    shares = samples[list(_FATES)].div(samples["reads"], axis=0).assign(overhang=stats["overhang"])
    notes = [
        " ".join(text.format(percent(row[name])) for name, low, text in _CAUSES if row[name] >= low)
        for row in shares.to_dict("records")
    ]
    notes = [
        note or _NO_CAUSE.get(verdict, "") for note, verdict in zip(notes, verdicts, strict=True)
    ]
    judged = samples.assign(misfit=misfit, verdict=verdicts, note=notes)
    return judged.rename_axis("sample").reset_index()


def _finding(samples: pd.DataFrame) -> str:
    reads, assigned = samples["reads"].sum(), samples["assigned"].sum()
    verdicts = samples["verdict"].value_counts()
    given = [verdict for verdict in (FITS, NOVEL, WRONG, EMPTY) if verdict in verdicts]
    tally = in_a_row([f"“{verdict}” for {verdicts[verdict]:,}" for verdict in given])
    if len(given) == 1:
        tally = f"“{given[0]}”" + (" for them all" if len(samples) > 1 else "")
    return (
        f"Of {counted(reads, 'read')} in {counted(len(samples), 'sample')}, "
        f"{percent(assigned / max(reads, 1))} were assigned to the reference. "
        f"The verdict is {tally}."
    )


def _fates(samples: pd.DataFrame, pages: Pager) -> Figure:
    rows = pd.concat(
        pd.DataFrame({"sample": samples["sample"], "fate": fate, "reads": samples[column]})
        for column, fate in _FATES.items()
    )
    bars = (
        charts.chart()
        .transform_calculate(slot="indexof(series, datum.fate)")
        .mark_bar()
        .encode(
            alt.X("reads:Q", title="Reads").axis(format=",d", tickCount=6, tickMinStep=1),
            charts.listed("sample", "Sample"),
            charts.keyed_colour("fate", None),
            order="slot:Q",
            tooltip=charts.tooltips(
                Column("sample", "Sample"), Column("fate", "Fate"), Column("reads", "Reads", ",")
            ),
        )
        .properties(width=charts.WIDTH, height=charts.ROW_HEIGHT)
    )
    return Figure(
        "reads",
        "Where the reads went",
        "Only assigned reads are in the table. A pair of reads counts once.",
        rows,
        bars,
        pager=pages,
        key=charts.key(list(_FATES.values())),
    )


def _misfit(samples: pd.DataFrame) -> Figure:
    edges = np.arange(51) / 50
    heights, _ = np.histogram(samples["misfit"].dropna().clip(0, 1), edges)
    rows = pd.DataFrame({"from": edges[:-1], "to": edges[1:], "samples": heights})
    rows["verdict"] = np.select(
        [rows["from"] >= MISFIT_OF_WRONG_REFERENCE, rows["from"] >= MISFIT_OF_NOVEL],
        [WRONG, NOVEL],
        FITS,
    )
    whole_ticks = int(np.clip(heights.max(), 1, 4))
    bars = (
        charts.chart()
        .mark_bar()
        .encode(
            alt.X("from:Q", bin="binned", title="Misfit").scale(domain=[0, 1]).axis(tickCount=10),
            alt.X2("to:Q"),
            alt.Y("samples:Q", title="Samples").axis(format=",d", tickCount=whole_ticks),
            charts.keyed_colour("verdict", "Verdict"),
            tooltip=charts.tooltips(
                Column("from", "Misfit from", ".2f"),
                Column("to", "Misfit to", ".2f"),
                Column("samples", "Samples", ","),
            ),
        )
    )
    limits = alt.InlineData(values=[{"at": MISFIT_OF_NOVEL}, {"at": MISFIT_OF_WRONG_REFERENCE}])
    borders = alt.Chart(limits).mark_rule(color=charts.DARK_GREY, strokeDash=[4, 4])
    return Figure(
        "misfit",
        "Fit to the reference",
        "Misfit is the share of the reads' k-mers that the reference does not explain, from 0 to "
        f"1. Under {MISFIT_OF_NOVEL}, the sample fits. Above that, it holds organisms that the "
        "reference lacks, or noisy or untrimmed reads: trust the higher ranks more than the "
        f"lower. From {MISFIT_OF_WRONG_REFERENCE} up, the reference is probably the wrong one.",
        rows[rows["samples"] > 0],
        (bars + borders.encode(alt.X("at:Q", title="Misfit"))).properties(
            width=charts.WIDTH, height=140
        ),
        key=charts.key([FITS, NOVEL, WRONG], [charts.COLOURS[index] for index in (0, 3, 1)]),
        if_empty="No sample has usable reads.",
    )


def _verdicts(samples: pd.DataFrame, pages: Pager) -> Figure:
    columns = [
        Column("sample", "Sample"),
        Column("reads", "Reads", ","),
        Column("assigned", "Assigned", ","),
        Column("flipped", "Flipped", ","),
        Column("misfit", "Misfit", ".3f"),
        Column("verdict", "Verdict"),
    ]
    if samples["note"].any():
        columns.append(Column("note", "What to check"))
    caption = "Flipped reads were on the other strand, and were turned around."
    return Figure("samples", "Sample by sample", caption, samples, columns, pager=pages)
