"""Figures of what the samples hold, at a rank that the reader picks."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd
from scipy import sparse

from ..evaluation.metrics import shares
from ..evaluation.taxa import Rank, headline_rank
from . import charts
from .figures import Column, Control, Figure, Pager

_OTHER = "Other taxa"
_LISTED_TAXA = 20
# A taxon without a colour still gets its own grey segment where it has this share of a sample.
_OWN_SEGMENT = 0.03

_TAXON = Column("taxon", "Taxon")
_LINEAGE = Column("lineage", "Lineage")


def rank_control(names: Sequence[str]) -> Control:
    return Control("rank", "Rank", names, headline_rank(names))


def composition_figures(
    samples: pd.Index, counts: sparse.csr_matrix, ranks: Sequence[Rank], pages: Pager
) -> list[Figure]:
    """Return stacked bars of each sample, and the commonest taxa of them all."""
    segments, keys, commonest = [], [], []
    for rank in ranks:
        table = shares(rank.collapse(counts))
        taxa = _by_abundance(rank, table)
        coloured = taxa.head(len(charts.COLOURS))
        colours = [*charts.COLOURS[: len(coloured)], charts.PALE_GREY]
        series = [*coloured["taxon"], _OTHER][: len(taxa)]
        keys.append(charts.key(series, colours).assign(rank=rank.name))
        segments.append(_segments(samples, table, taxa).assign(rank=rank.name))
        commonest.append(taxa.assign(rank=rank.name))

    control = rank_control([rank.name for rank in ranks])
    rows = pd.concat(segments)
    details = (Column("sample", "Sample"), _TAXON, _LINEAGE, Column("share", "Share", ".2%"))
    bars = charts.stacked_shares(
        charts.listed("sample", "Sample"), "Taxon", "Share of assigned reads", *details
    )
    return [
        Figure(
            "composition",
            "Composition",
            f"The {len(charts.COLOURS)} commonest taxa have colours. Point at a grey segment for "
            "its name. “Unresolved” reads have no name below the taxon shown.",
            rows,
            bars,
            [control],
            pages,
            pd.concat(keys),
            download=rows[["sample", "rank", "taxon", "lineage", "share"]],
        ),
        _commonest(commonest, control),
    ]


def _by_abundance(rank: Rank, table: sparse.csr_matrix) -> pd.DataFrame:
    """Return the taxa that are present, the commonest first, indexed by column of `table`."""
    taxa = pd.DataFrame({"taxon": rank.labels(), "lineage": rank.lineages()})
    filled = max(1, np.count_nonzero(table.getnnz(axis=1)))
    taxa["share"] = np.asarray(table.sum(axis=0)).ravel() / filled
    taxa["samples"] = table.getnnz(axis=0)
    return taxa[taxa["samples"] > 0].sort_values(["share", "taxon"], ascending=[False, True])


def _segments(samples: pd.Index, table: sparse.csr_matrix, taxa: pd.DataFrame) -> pd.DataFrame:
    cells = table.tocoo()
    slots = taxa.index.get_indexer(cells.col)
    own = (slots < len(charts.COLOURS)) | (cells.data >= _OWN_SEGMENT)
    named = taxa.iloc[slots[own], :2].assign(
        sample=samples[cells.row[own]], share=cells.data[own], slot=slots[own]
    )
    named["series"] = named["taxon"].where(named["slot"] < len(charts.COLOURS), _OTHER)
    rest = pd.DataFrame(
        {
            "sample": samples,
            "share": np.bincount(cells.row[~own], cells.data[~own], len(samples)),
            "slot": len(taxa),
            "taxon": _OTHER,
            "series": _OTHER,
            "lineage": f"each under {_OWN_SEGMENT:.0%}",
        }
    )
    # An empty sample keeps a segment of no length, and so its place on the axis.
    return pd.concat([named, rest[(rest["share"] > 0) | (table.getnnz(axis=1) == 0)]])


def _commonest(taxa: Sequence[pd.DataFrame], control: Control) -> Figure:
    bars = (
        charts.chart()
        .mark_bar()
        .encode(
            alt.X("share:Q", title="Mean share of assigned reads", axis=charts.SHARE_AXIS),
            charts.listed("taxon", "Taxon"),
            tooltip=charts.tooltips(
                _TAXON,
                _LINEAGE,
                Column("share", "Mean share", ".2%"),
                Column("samples", "Samples that hold it", ","),
            ),
        )
        .properties(width=charts.WIDTH, height=charts.ROW_HEIGHT)
    )
    return Figure(
        "taxa",
        "Commonest taxa",
        f"Up to {_LISTED_TAXA}, averaged over the samples with assigned reads. The TSV has all.",
        pd.concat(of_rank.head(_LISTED_TAXA) for of_rank in taxa),
        bars,
        [control],
        download=pd.concat(taxa)[["rank", "taxon", "lineage", "share", "samples"]],
    )
