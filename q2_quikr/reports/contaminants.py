"""The `plot-contaminants` report: what was removed, from which samples, and by which controls."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
from scipy import sparse

from ..defaults.contamination import CONTROL, DECONTAMINATION_NOTES, SAMPLE, STORED_NOTES
from ..evaluation.taxa import Rank
from ..runtime.messages import first_few
from . import charts
from .citing import SOFTWARE
from .contaminant_taxa import RemovedTaxa
from .figures import Column, Download, Figure, Page
from .paging import pager
from .wording import counted, in_a_row, percent

_LEFT_AS_IT_WAS = ("no-control", "no-usable-control", "empty")
_INTERVAL = ["contamination-low", "contamination-high"]
_COLOURS = {
    "Removed": charts.COLOURS[1],
    "Contamination that is left": charts.COLOURS[3],
    "Kept": charts.PALE_GREY,
}


def contaminants_page(
    stats: pd.DataFrame, kept: sparse.csr_matrix, removed: sparse.csr_matrix, ranks: Sequence[Rank]
) -> Page:
    """`kept` and `removed` have a row for each sample of `stats` that is not a control."""
    samples, controls = (
        stats[stats["role"] == role].rename_axis("sample") for role in (SAMPLE, CONTROL)
    )
    taxa = RemovedTaxa(samples, kept, removed, ranks)
    meanings = DECONTAMINATION_NOTES | ({} if _has_estimates(stats) else STORED_NOTES)
    notices = [
        f"{counted(len(noted), role)} ({first_few(noted.index, 3)}): {meanings[code]}."
        for (role, code), noted in stats[stats["note"] != "none"].groupby(["role", "note"])
    ]
    figures = [
        *_sample_figures(samples),
        *taxa.figures(),
        _depth_figure(samples),
        _controls_figure(controls),
    ]
    return Page(
        "Contamination",
        _finding(samples, taxa.commonest()),
        notices,
        figures,
        methods=_methods(samples, controls),
        downloads=[
            Download("stats", "What became of every read", stats.rename_axis("id").reset_index())
        ],
    )


def _has_estimates(stats: pd.DataFrame) -> bool:
    """Stats stored by 0.2.0 have only the share that was removed."""
    return "share-removed" in stats


def _cleaned(samples: pd.DataFrame) -> pd.DataFrame:
    return samples[~samples["note"].isin(_LEFT_AS_IT_WAS)]


def _finding(samples: pd.DataFrame, commonest: Sequence[str]) -> str:
    cleaned = _cleaned(samples)
    if cleaned.empty:
        return "Nothing was removed, since no sample has a control that holds enough reads."
    shares, reads = cleaned["removed"] / cleaned["reads"], cleaned["reads"].sum()
    if cleaned["removed"].any():
        done = (
            f"{percent(cleaned['removed'].sum() / reads)} of the reads of "
            f"{counted(len(cleaned), 'sample')} were removed: a median of "
            f"{percent(shares.median())}, and at most {percent(shares.max())} ({shares.idxmax()}). "
            f"The commonest contaminants were {in_a_row(commonest)}."
        )
    else:
        done = f"None of {counted(len(cleaned), 'sample')} holds what its controls hold."
    if not _has_estimates(samples):
        return f"{done} Run decontaminate again to learn how much contamination is left."
    left, most = (
        percent(max(cleaned[column] @ cleaned["reads"] - cleaned["removed"].sum(), 0) / reads)
        for column in ("contamination", "contamination-high")
    )
    return (
        f"{done} The contamination that is left is put at {left} of the reads, and at most {most}."
    )


def _methods(samples: pd.DataFrame, controls: pd.DataFrame) -> str:
    cleaned, batches = _cleaned(samples), samples["batch"].nunique()
    used = counted(sum(~controls["note"].isin(["empty", "too-few-reads"])), "negative control")
    how = (
        "Features were taken for contaminants by their abundance in the controls, and by whether "
        "they rose and fell with each sample's share of the other contaminants"
        if _has_estimates(samples)
        else "Each sample's share of the remaining profile was then fitted"
    )
    return (
        f"Contaminant reads were removed from {counted(len(cleaned), 'sample')} with {SOFTWARE}, "
        f"using {used}{f' in {batches:,} batches' if batches > 1 else ''}. Reads that had leaked "
        f"from samples into the controls were set aside first. {how}, allowing for features that "
        f"a sample holds of its own. {cleaned['removed'].sum():,} of {cleaned['reads'].sum():,} "
        "reads were removed."
    )


def _sample_figures(samples: pd.DataFrame) -> list[Figure]:
    whole = samples.drop(columns=["role", "kept", "set-aside", "leakage"]).reset_index()
    removed = whole["removed"] / whole["reads"].clip(1)
    left = (whole["contamination"] - removed).clip(0)
    shares = dict(
        zip(_COLOURS, (removed, left, (whole["reads"] > 0) - removed - left), strict=True)
    )
    if not _has_estimates(samples):
        del shares["Contamination that is left"]
    rows = pd.concat(
        whole[["sample"]].assign(series=name, slot=slot, share=share)
        for slot, (name, share) in enumerate(shares.items())
    )
    details = Column("sample", "Sample"), Column("series", "Reads"), Column("share", "Share", ".1%")
    bars = charts.stacked_shares(
        charts.listed("sample", None), "Reads", "Share of the sample's reads", *details
    )
    batches = {"batch": samples["batch"]} if samples["batch"].nunique() > 1 else {}
    scores = {"contamination": samples["contamination"], "reads": samples["reads"]}
    pages = pager(samples.index, "Samples", scores, batches, "contamination")
    lost = Figure(
        "removed-by-sample",
        "What each sample lost",
        "A sample that is mostly contamination says little, even when cleaned.",
        rows,
        charts.in_groups(bars),
        pager=pages,
        key=charts.key(list(shares), [_COLOURS[name] for name in shares]),
        download=whole,
    )
    if not _has_estimates(samples):
        return [lost]
    estimates = Figure(
        "contamination",
        "Each sample's whole contamination",
        "It includes what could not be told from the sample's own reads, and so was not removed. "
        "The interval runs from what is surely the kit's to all that may be.",
        whole[["sample", "reads", "share-removed", "contamination", *_INTERVAL, "controls"]],
        [
            Column("sample", "Sample"),
            Column("reads", "Reads", ","),
            Column("share-removed", "Removed", ".1%"),
            Column("contamination", "Contamination", ".1%"),
            Column("contamination-low", "From", ".1%"),
            Column("contamination-high", "To", ".1%"),
            Column("controls", "Controls", ","),
        ],
        pager=pages,
    )
    return [lost, estimates]


def _depth_figure(samples: pd.DataFrame) -> Figure:
    title = "Contamination" if _has_estimates(samples) else "Share removed"
    details = (
        Column("sample", "Sample"),
        Column("batch", "Batch"),
        Column("reads", "Reads", ","),
        Column("contamination", title, ".1%"),
    )
    dots = (
        charts.chart()
        .mark_circle(size=50)
        .encode(
            alt.X("reads:Q", title="Reads before cleaning").scale(type="log").axis(tickCount=5),
            alt.Y("contamination:Q", title=title, axis=charts.SHARE_AXIS).scale(domain=[0, 1]),
            tooltip=charts.tooltips(*details),
        )
    )
    return Figure(
        "depth",
        "Contamination and depth",
        "Samples with little DNA often have both few reads and much contamination.",
        samples.loc[samples["reads"] > 0, ["batch", "reads", "contamination"]].reset_index(),
        dots.properties(width=charts.WIDTH, height=220),
    )


def _controls_figure(controls: pd.DataFrame) -> Figure:
    rows = controls[["batch", "reads", "leakage"]].assign(
        note=controls["note"].map(DECONTAMINATION_NOTES).fillna("used")
    )
    return Figure(
        "controls",
        "Controls",
        "Leakage is the share of a control that its batch's samples explain. It is not taken for "
        "contamination. A control with no batch serves every batch.",
        rows.reset_index(),
        [
            Column("sample", "Control"),
            Column("batch", "Batch"),
            Column("reads", "Reads", ","),
            Column("leakage", "Leakage", ".1%"),
            Column("note", "Note"),
        ],
    )
