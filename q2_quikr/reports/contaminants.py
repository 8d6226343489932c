"""The `plot-contaminants` report: what was removed, from which samples, and by which controls."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy import sparse

from ..defaults.contamination import CONTROL, DECONTAMINATION_NOTES, SAMPLE
from ..evaluation.taxa import Rank, headline_rank
from ..runtime.messages import first_few
from . import charts
from .citing import SOFTWARE
from .composition import rank_control
from .figures import Column, Download, Figure, Page
from .paging import pager
from .wording import counted, in_a_row, percent

_LISTED_TAXA = 20
_KEY = charts.key(["Removed", "Kept"], [charts.COLOURS[1], charts.PALE_GREY])


def contaminants_page(
    stats: pd.DataFrame, kept: sparse.csr_matrix, removed: sparse.csr_matrix, ranks: Sequence[Rank]
) -> Page:
    """`kept` and `removed` have a row for each sample of `stats` that is not a control."""
    samples, controls = (
        stats[stats["role"] == role].rename_axis("sample") for role in (SAMPLE, CONTROL)
    )
    taxa = pd.concat(_removed_taxa(rank, kept, removed) for rank in ranks)
    headline = taxa[taxa["rank"] == headline_rank([rank.name for rank in ranks])]
    notices = [
        f"{counted(len(noted), role)} ({first_few(noted.index, 3)}): {DECONTAMINATION_NOTES[code]}."
        for (role, code), noted in stats[stats["note"] != "none"].groupby(["role", "note"])
    ]
    figures = [
        _samples_figure(samples),
        _taxa_figure(taxa, ranks),
        _depth_figure(samples),
        _controls_figure(controls),
    ]
    return Page(
        "Contamination",
        _finding(samples, headline),
        notices,
        figures,
        methods=_methods(samples, controls),
        downloads=[
            Download("stats", "What became of every read", stats.rename_axis("id").reset_index())
        ],
    )


def _finding(samples: pd.DataFrame, taxa: pd.DataFrame) -> str:
    cleaned = samples[(samples["controls"] > 0) & (samples["reads"] > 0)]
    if cleaned.empty:
        return "Nothing was removed, since no sample has a control that holds enough reads."
    fewest = cleaned["controls"].min()
    few = f", and some samples have only {counted(fewest, 'control')}" if fewest < 3 else ""
    trust = f"Contaminants that no control shows are still there{few}."
    if not cleaned["removed"].any():
        return f"None of {counted(len(cleaned), 'sample')} holds what its controls hold. {trust}"
    shares = cleaned["contamination"]
    return (
        f"{percent(cleaned['removed'].sum() / cleaned['reads'].sum())} of the reads of "
        f"{counted(len(cleaned), 'sample')} were removed: a median of {percent(shares.median())}, "
        f"and at most {percent(shares.max())} ({shares.idxmax()}). The commonest contaminants were "
        f"{in_a_row(list(taxa['taxon'].head(3)))}. {trust}"
    )


def _methods(samples: pd.DataFrame, controls: pd.DataFrame) -> str:
    cleaned, batches = samples[samples["controls"] > 0], samples["batch"].nunique()
    used = counted(sum(controls["note"] == "none"), "negative control")
    return (
        f"Contaminant reads were removed from {counted(len(cleaned), 'sample')} with {SOFTWARE}, "
        f"using {used}{f' in {batches:,} batches' if batches > 1 else ''}. Reads that had leaked "
        "from samples into the controls were set aside first. Each sample's share of the remaining "
        "profile was then fitted, allowing for features that the sample holds of its own. "
        f"{cleaned['removed'].sum():,} of {cleaned['reads'].sum():,} reads were removed."
    )


def _samples_figure(samples: pd.DataFrame) -> Figure:
    whole = samples[
        ["batch", "reads", "removed", "contamination", "controls", "note"]
    ].reset_index()
    rows = pd.concat(
        whole.assign(series=name, slot=slot, share=part / whole["reads"].clip(1), part=part)
        for slot, (name, part) in enumerate(
            [("Removed", whole["removed"]), ("Kept", whole["reads"] - whole["removed"])]
        )
    )
    details = (
        Column("sample", "Sample"),
        Column("series", "Reads"),
        Column("part", "Number", ","),
        Column("share", "Share", ".1%"),
        Column("controls", "Controls", ","),
    )
    bars = charts.stacked_shares(
        charts.listed("sample", None), "Reads", "Share of the sample's reads", *details
    )
    batches = {"batch": samples["batch"]} if samples["batch"].nunique() > 1 else {}
    scores = {"share removed": samples["contamination"], "reads": samples["reads"]}
    return Figure(
        "samples",
        "What each sample lost",
        "A sample that is mostly contamination says little, even when cleaned.",
        rows,
        charts.in_groups(bars),
        pager=pager(samples.index, "Samples", scores, batches, "share removed"),
        key=_KEY,
        download=whole,
    )


def _removed_taxa(rank: Rank, kept: sparse.csr_matrix, removed: sparse.csr_matrix) -> pd.DataFrame:
    kept, removed = rank.collapse(kept), rank.collapse(removed)
    taxa = pd.DataFrame({"rank": rank.name, "taxon": rank.labels(), "lineage": rank.lineages()})
    taxa["removed"], taxa["kept"] = (
        np.ravel(each.sum(axis=0)).astype(np.int64) for each in (removed, kept)
    )
    taxa["samples"] = np.ravel((removed > 0).sum(axis=0))
    return taxa[taxa["removed"] > 0].sort_values(["removed", "taxon"], ascending=[False, True])


def _taxa_figure(taxa: pd.DataFrame, ranks: Sequence[Rank]) -> Figure:
    listed = taxa.groupby("rank", sort=False).head(_LISTED_TAXA)
    rows = listed.assign(part=listed["removed"] / (listed["removed"] + listed["kept"]))
    return Figure(
        "contaminants",
        "What was removed",
        f"Up to {_LISTED_TAXA}; the TSV has all. A taxon keeps the reads that the controls do not "
        "account for, so one that is both a contaminant and a resident is only partly removed.",
        rows,
        [
            Column("taxon", "Taxon"),
            Column("removed", "Reads removed", ","),
            Column("part", "Of its reads", ".0%"),
            Column("samples", "From samples", ","),
        ],
        [rank_control([rank.name for rank in ranks])],
        download=taxa,
        if_empty="Nothing was removed.",
    )


def _depth_figure(samples: pd.DataFrame) -> Figure:
    details = (
        Column("sample", "Sample"),
        Column("batch", "Batch"),
        Column("reads", "Reads", ","),
        Column("contamination", "Removed", ".1%"),
    )
    dots = (
        charts.chart()
        .mark_circle(size=50)
        .encode(
            alt.X("reads:Q", title="Reads before cleaning").scale(type="log").axis(tickCount=5),
            alt.Y("contamination:Q", title="Share removed", axis=charts.SHARE_AXIS).scale(
                domain=[0, 1]
            ),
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
