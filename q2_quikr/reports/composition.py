"""What the samples hold, at a rank that the reader picks."""

from collections.abc import Sequence

import altair as alt
import numpy as np
import pandas as pd

from ..evaluation.contents import Contents, TaxaAtRank
from ..evaluation.taxa import FEATURE, headline_rank
from ..lineages import UNASSIGNED
from . import charts
from .figures import Column, Control, Download, Figure, Pager
from .paging import in_natural_order
from .wording import counted, in_a_row, percent

_OTHER = "Other taxa"
_LISTED_TAXA = 20
# A taxon without a colour still gets its own grey segment where it has this share of a sample.
_OWN_SEGMENT = 0.03
# What a browser and a spreadsheet can still open.
_LISTED_ROWS = 150_000
_WIDE_CELLS = 20_000_000

_TAXON = Column("taxon", "Taxon")
_LINEAGE = Column("lineage", "Lineage")
_MEANS = {
    "confidence": Column("confidence", "Confidence", ".2f"),
    "identity": Column("identity", "Identity", ".1%"),
}


def rank_control(names: Sequence[str]) -> Control:
    return Control("rank", "Rank", names, headline_rank(names))


class ContentsView:
    def __init__(self, contents: Contents, left_open: pd.DataFrame | None = None) -> None:
        self._left_open = left_open
        self._samples, self._counts = contents.samples, contents.counts
        self._scores, self._by_rank, self._cells = contents.scores, contents.by_rank, contents.cells
        self._control = rank_control(list(self._by_rank))
        self._headline = self._by_rank[headline_rank(list(self._by_rank))]

    def finding(self) -> str:
        taxa, rank = self._headline.taxa, self._headline.rank.name
        if taxa.empty:
            return ""
        names = (
            taxa["taxon"].head(3).str.replace(r"(.*) \(unresolved\)", r"unresolved \1", regex=True)
        )
        commonest = [f"{name} ({percent(taxa['share'][row])})" for row, name in names.items()]
        opening = "In the average sample, the" if len(self._samples) > 1 else "The"
        verb = "are" if len(commonest) > 1 else "is"
        listing = f"{opening} commonest {verb} {in_a_row(commonest)}."
        return listing if rank == FEATURE else f"{self._how_far_named()} {listing}"

    def methods(self) -> str:
        features = counted(np.count_nonzero(self._counts.getnnz(axis=0)), "feature")
        named = "" if self._headline.rank.name == FEATURE else self._how_far_named()
        confidences = self._headline.taxa.get("confidence")
        if named and confidences is not None and len(confidences):
            mean = np.average(confidences, weights=self._headline.taxa["reads"])
            named += f" The mean confidence of a read's lowest name is {mean:.2f}."
        return f"The table has {features}. {named}".strip()

    def figures(self, pages: Pager) -> list[Figure]:
        has_lineages = self._headline.rank.name != FEATURE
        return [
            self._bars(pages),
            *([self._naming()] if has_lineages else []),
            self._commonest(),
            *([] if self._left_open is None else [_candidates(self._left_open)]),
            self._one_sample(),
        ]

    def downloads(self) -> list[Download]:
        downloads = []
        for name, at in self._by_rank.items():
            if len(at.taxa) * len(self._samples) <= _WIDE_CELLS:
                counts = at.counts[:, at.taxa.index].T.toarray().round().astype(np.int64)
                columns = at.taxa[["taxon", "lineage", *self._scores]].reset_index(drop=True)
                table = pd.concat([columns, pd.DataFrame(counts, columns=self._samples)], axis=1)
                layout = "a column for each sample"
            else:
                table = self._cells[name][["sample", "taxon", "reads"]]
                layout = "a row for each sample and taxon"
            stem = f"table-{name.replace(' ', '-')}"
            downloads.append(Download(stem, f"reads by {name}, with {layout}.", table))
        return downloads

    def _how_far_named(self) -> str:
        names = list(self._by_rank)
        place = names.index(self._headline.rank.name)
        lowest, *higher = (
            self._by_rank[name] for name in names[max(0, place - 1) : place + 1][::-1]
        )
        parts = [
            f"{percent(lowest.named_share)} of the table's reads are named to {lowest.rank.name}"
        ]
        parts += [
            f"{percent(at.named_share)} to {at.rank.name}"
            for at in higher
            if at.named_share > lowest.named_share
        ]
        sentence = f"{in_a_row(parts)}."
        return sentence[0].upper() + sentence[1:]

    def _bars(self, pages: Pager) -> Figure:
        segments, keys = [], []
        for name, at in self._by_rank.items():
            key = _key(at.taxa["taxon"])
            keys.append(key.assign(rank=name))
            segments.append(self._segments(at, key).assign(rank=name))
        rows = pd.concat(segments)
        details = (Column("sample", "Sample"), _TAXON, _LINEAGE, Column("share", "Share", ".2%"))
        bars = charts.stacked_shares(
            charts.listed("sample", "Sample"), "Taxon", "Share of the sample's reads", *details
        )
        return Figure(
            "composition",
            "Composition",
            f"The {len(charts.COLOURS)} commonest taxa have colours; the rest are grey. Reads that "
            "are “unresolved” belong to the higher taxon shown, and have no name at this rank.",
            rows,
            bars,
            [self._control],
            pages,
            pd.concat(keys),
            download=rows[["sample", "rank", "taxon", "lineage", "share"]],
        )

    def _segments(self, at: TaxaAtRank, key: pd.DataFrame) -> pd.DataFrame:
        cells = self._cells[at.rank.name][["sample", "taxon", "lineage", "share", "slot"]]
        coloured = cells["taxon"].isin(key["series"])
        cells = cells.assign(series=cells["taxon"].where(coloured, _OTHER))
        own = coloured | (cells["share"] >= _OWN_SEGMENT)
        small = cells[~own].groupby("sample")["share"].sum().reindex(self._samples, fill_value=0.0)
        # An empty sample keeps a segment of no length, and so its place on the axis.
        small = small[(small > 0) | (at.counts.getnnz(axis=1) == 0)]
        rest = pd.DataFrame({"sample": small.index, "share": small.to_numpy()}).assign(
            taxon=_OTHER, series=_OTHER, lineage=f"each under {_OWN_SEGMENT:.0%}", slot=len(at.taxa)
        )
        return pd.concat([cells[own], rest])

    def _naming(self) -> Figure:
        rows = pd.DataFrame(
            [
                (name, at.named_share, int(at.taxa["named"].sum()))
                for name, at in self._by_rank.items()
            ],
            columns=["level", "share", "taxa"],
        )
        details = Column("share", "Reads named", ".1%"), Column("taxa", "Taxa named", ",")
        return Figure(
            "naming",
            "How far reads are named",
            "A name stops where its confidence falls too low, or where the reference has none."
            if "confidence" in self._scores
            else "This taxonomy has no confidences, so a name may be only the nearest relative's.",
            rows,
            _share_bars("level", "Rank", "Share of the table's reads that have a name", details),
            download=rows.rename(columns={"level": "rank"}),
        )

    def _commonest(self) -> Figure:
        taxa = pd.concat(at.taxa.assign(rank=name) for name, at in self._by_rank.items())
        details = (
            _TAXON,
            _LINEAGE,
            Column("share", "Mean share", ".2%"),
            Column("samples", "Samples that hold it", ","),
            *(_MEANS[name] for name in self._scores),
        )
        return Figure(
            "commonest",
            "Commonest taxa",
            f"Up to {_LISTED_TAXA}, averaged over the samples that are not empty. The TSV has all.",
            taxa.drop(columns="named").groupby("rank").head(_LISTED_TAXA),
            _share_bars("taxon", "Taxon", "Mean share of a sample's reads", details),
            [self._control],
            download=taxa[["rank", "taxon", "lineage", "share", "samples", *self._scores]],
        )

    def _one_sample(self) -> Figure:
        cells = pd.concat(rows.assign(rank=name) for name, rows in self._cells.items())
        caption = "Every taxon of the sample."
        if len(cells) > _LISTED_ROWS:
            listed = max(5, _LISTED_ROWS // (len(self._samples) * len(self._by_rank)))
            cells = cells.groupby(["rank", "sample"]).head(listed)
            caption = f"The sample's {listed} commonest taxa. The tables under “Data” have all."
        if "confidence" in self._scores:
            caption += (
                " Confidence is the mean chance that the reads' lowest name is right, so a higher "
                "rank is at least that sure."
            )
        if "identity" in self._scores:
            caption += " Identity is to the nearest reference."
        numbers = [Column("reads", "Reads", ","), Column("share", "Share", ".2%")]
        columns = [_TAXON, *numbers, *(_MEANS[name] for name in self._scores), _LINEAGE]
        rows = cells.reindex(columns=["sample", "rank", *(column.field for column in columns)])
        return Figure(
            "sample-taxa",
            "One sample's taxa",
            caption,
            rows.rename(columns={"sample": "listed"}),
            columns,
            [Control("listed", "Sample", in_natural_order(self._samples)), self._control],
            download=rows,
            if_empty="This sample is empty.",
        )


def _candidates(left_open: pd.DataFrame) -> Figure:
    return Figure(
        "candidates",
        "Names left open",
        "Where a name stops early, these are the names that the sequences cannot tell apart at the "
        "next rank, the likeliest first. The organism may be none of them. Up to "
        f"{_LISTED_TAXA}; the TSV has all.",
        left_open.head(_LISTED_TAXA),
        [
            _TAXON,
            Column("candidates", "Candidates"),
            Column("share", "Mean share", ".2%"),
            Column("features", "Features", ","),
        ],
        download=left_open,
        if_empty="Every feature is named as far as its reference is.",
    )


def _key(taxa: pd.Series) -> pd.DataFrame:
    """Colour the commonest taxa. Reads with no name at all have a grey of their own."""
    named = taxa[taxa != UNASSIGNED]
    colours = dict(zip(named, charts.COLOURS, strict=False))
    if len(named) > len(colours):
        colours[_OTHER] = charts.PALE_GREY
    if len(named) < len(taxa):
        colours[UNASSIGNED] = charts.DARK_GREY
    return charts.key(list(colours), list(colours.values()))


def _share_bars(field: str, title: str, share_title: str, details: Sequence[Column]) -> alt.Chart:
    return (
        charts.chart()
        .mark_bar()
        .encode(
            alt.X("share:Q", title=share_title, axis=charts.SHARE_AXIS),
            charts.listed(field, title),
            tooltip=charts.tooltips(*details),
        )
        .properties(width=charts.WIDTH, height=charts.ROW_HEIGHT)
    )
