"""The `summarize` report: what the samples hold, and which of them need care."""

from collections.abc import Mapping
from typing import Any

import altair as alt
import numpy as np
import pandas as pd

from ..defaults import evaluation as limits
from ..defaults.composition import NOVEL_IDENTITY
from ..evaluation import verdicts
from ..runtime.messages import first_few
from . import charts, read_account
from .citing import SOFTWARE, cite
from .composition import ContentsView
from .figures import Column, Figure, Page, Pager
from .paging import pager
from .wording import counted, in_a_row, percent

_FATES = {
    "assigned": "In the table",
    "kept": "In the table",
    "unassigned": "Off-target",
    "off-target": "Off-target",
    "too-short": "Too short",
    "no-primer": "Without the primer",
    "low-quality": "Low quality",
    "phix": "PhiX",
    "chimeric": "Chimeric",
    "rare": "Near no variant",
}
_LOSSES = ("too-short", "no-primer", "chimeric", "rare")
_NAMED = 8
_IDENTITY = f"{NOVEL_IDENTITY:.0%}"
_ADVICE = {
    verdicts.EMPTY: "They are zeros in the table.",
    verdicts.SHALLOW: f"Under {limits.ENOUGH_READS} reads are too few to give a composition.",
    verdicts.OFF_TARGET: "Such reads are of host DNA, PhiX or another gene, and are left out. If "
    "they are most of a sample that is no blank, check the reference's gene.",
    verdicts.POOR_QUALITY: "Errors hide the differences between close relatives, so fewer reads "
    "get a genus or a species.",
    verdicts.LOST: "“Where the reads went” has the reasons.",
    verdicts.NOVEL_OR_NOISY: "These stats cannot tell novel organisms from errors: "
    "reconstruct the reads again to learn which.",
}


def summary_page(
    stats: pd.DataFrame,
    contents: ContentsView,
    measures: pd.DataFrame,
    problems: pd.DataFrame,
    naming: tuple[float, float] | None = None,
) -> Page:
    """Describe a table and its stats, from `reconstruct` or `denoise`, with the same rows.

    `naming` is the size of the reference and the confidence asked for, if the taxonomy says.
    """
    scores = {"problems first": problems.sum(axis=1), "reads": stats["reads"]}
    pages = pager(stats.index, "Samples", scores | dict(stats.filter(["misfit"]).items()))
    troubled = {problem: stats.index[has] for problem, has in problems.items() if has.any()}
    notices = [
        f"{problem.capitalize()} in {counted(len(names), 'sample')}: {first_few(names, 3)}. "
        + _ADVICE[problem]
        for problem, names in troubled.items()
    ]
    notices += [*_on_the_reference(measures), *_remarks(stats)]
    reads = measures["reads"].sum()
    kept = percent(measures["counted"].sum() / max(reads, 1))
    opening = [
        _which_to_drop(problems, verdicts.unusable(measures)),
        f"The table holds {kept} of {counted(reads, 'read')}.",
        read_account.primers_found(stats, briefly=True),
        contents.finding(),
    ]
    figures = [
        *contents.figures(pages),
        read_account.steps_figure(stats),
        _fates(stats, pages),
        _sample_by_sample(stats, measures, problems, pages),
    ]
    are_variants = "kept" in stats
    return Page(
        "Summary of the variants" if are_variants else "Reconstruction summary",
        " ".join(filter(None, opening)),
        notices,
        figures,
        _methods(stats, measures, contents, naming),
        contents.downloads(),
    )


def _remarks(stats: pd.DataFrame) -> list[str]:
    """Return the commonest notes of `denoise`. The table of samples has them all."""
    notes = stats.get("note", pd.Series(dtype=object)).value_counts().drop("none", errors="ignore")
    return [f"{counted(count, 'sample')}: {note}" for note, count in notes.head(2).items()]


def _which_to_drop(problems: pd.DataFrame, unusable: pd.Series) -> str:
    drop, samples = problems.index[unusable], len(problems)
    if drop.empty:
        sentence = "No sample needs to be dropped."
    else:
        sentence = (
            f"Drop {len(drop):,} of {counted(samples, 'sample')}, with under "
            f"{limits.ENOUGH_READS} reads in the table: {first_few(drop, _NAMED)}."
        )
    kept = problems[~unusable]
    if troubled := int(kept.any(axis=1).sum()):
        causes = in_a_row(kept.columns[kept.any()].tolist())
        sentence += f" {counted(troubled, 'sample')} can be used with care ({causes})."
    return sentence


def _on_the_reference(measures: pd.DataFrame) -> list[str]:
    novel = verdicts.rich_in_novel(measures)
    if not novel.any():
        return []
    return [
        f"The reference lacks close relatives for much of {counted(novel.sum(), 'sample')}: "
        f"{percent(measures['novel'][novel].mean())} of their reads are under {_IDENTITY} like any "
        "of its sequences. That is no fault of the samples. Trust the higher ranks most, or try a "
        "larger reference."
    ]


def _methods(
    stats: pd.DataFrame,
    measures: pd.DataFrame,
    contents: ContentsView,
    naming: tuple[float, float] | None,
) -> str:
    if "kept" in stats:
        how = (
            f"were resolved into exact sequence variants with {SOFTWARE}, which draws on DADA2 "
            f"and UNOISE2 {cite('callahan2016dada2', 'edgar2016unoise2')}."
        )
    else:
        how = (
            f"were assigned to reference sequences with {SOFTWARE}, which builds on Quikr "
            f"{cite('koslicki2013quikr')}."
        )
    depths = measures["counted"]
    spread = (
        f", with a median of {depths.median():,.0f} a sample "
        f"(range {depths.min():,} to {depths.max():,})"
    )
    sentences = [
        f"The {counted(measures['reads'].sum(), read_account.unit(stats))} of "
        f"{counted(len(stats), 'sample')} {how}",
        read_account.primers_found(stats),
        read_account.losses(stats),
        f"In all, {depths.sum():,} were kept{spread * (len(stats) > 1)}.",
        _how_named(*naming, are_variants="kept" in stats) if naming else "",
        contents.methods(),
    ]
    return " ".join(filter(None, sentences))


def _how_named(references: float, confidence: float, are_variants: bool) -> str:
    named = f"Variants were named with {SOFTWARE} from" if are_variants else "Names came from"
    return (
        f"{named} a reference of {counted(int(references), 'sequence')}, down to the lowest rank "
        f"with a confidence of at least {confidence:g}."
    )


def _fates(stats: pd.DataFrame, pages: Pager) -> Figure:
    fates = {column: fate for column, fate in _FATES.items() if column in stats}
    rows = pd.concat(
        pd.DataFrame({"sample": stats.index, "fate": fate, "reads": stats[column], "slot": slot})
        for slot, (column, fate) in enumerate(fates.items())
    )
    bars = (
        charts.chart()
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
        "A pair of reads counts once.",
        rows,
        bars,
        pager=pages,
        key=charts.key(list(fates.values())),
        download=rows.drop(columns="slot"),
    )


def _sample_by_sample(
    stats: pd.DataFrame, measures: pd.DataFrame, problems: pd.DataFrame, pages: Pager
) -> Figure:
    notes = map(_note, *(each.to_dict("records") for each in (stats, measures, problems)))
    judged = {
        "verdict": verdicts.verdicts_of(problems),
        "note": list(notes),
        "drop": np.where(verdicts.unusable(measures), "yes", "no"),
    }
    rows = measures.assign(**judged).rename_axis("sample").reset_index()
    optional = [
        Column("off-target", "Off-target", ".1%"),
        Column("novel", "Novel", ".1%"),
        Column("error-rate", "Errors a base", ".2%"),
        Column("misfit", "Misfit", ".3f"),
    ]
    columns = [
        Column("sample", "Sample"),
        Column("verdict", "Verdict"),
        Column("drop", "Drop"),
        Column("reads", "Reads", ","),
        Column("counted", "In the table", ","),
        *(column for column in optional if rows[column.field].notna().any()),
        *([Column("note", "What to check")] if rows["note"].any() else []),
    ]
    caption = (
        f"Drop a sample with under {limits.ENOUGH_READS} reads in the table, unless it is a blank "
        f"for decontaminate. One needs care with {limits.OFF_TARGET_SHARE:.0%} of its reads "
        f"off-target, {limits.POOR_ERROR_RATE:.0%} errors a base, or {limits.LOST_SHARE:.0%} of "
        f"its reads lost. Novel reads are under {_IDENTITY} like any reference, errors aside."
    )
    if "misfit" in stats:
        caption += " Misfit is the share of a read's 8-mers that its best reference lacks."
    whole = stats.assign(**judged, **{"novel-share": measures["novel"]})
    whole = whole.rename_axis("sample").reset_index()
    return Figure("samples", "Sample by sample", caption, rows, columns, (), pages, download=whole)


def _note(stats: Mapping[str, Any], measures: Mapping[str, float], has: Mapping[str, bool]) -> str:
    notes = [] if stats.get("note", "none") == "none" else [stats["note"]]
    if (has[verdicts.LOST] or has[verdicts.EMPTY]) and stats["reads"]:
        losses = {_FATES[fate]: stats[fate] for fate in _LOSSES if stats.get(fate)}
        notes += [f"{fate}: {percent(lost / stats['reads'])}." for fate, lost in losses.items()]
    if has[verdicts.OFF_TARGET]:
        notes.append("Host DNA, PhiX or another gene?")
    if np.nan_to_num(measures["overhang"]) >= limits.OVERHANG_SHARE:
        notes.append(
            f"{percent(measures['overhang'])} of bases hang over the references' ends: primers, "
            "adapters or poly-G?"
        )
    return " ".join(notes)
