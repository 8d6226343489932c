"""The taxa that `decontaminate` removed: from the study, from each batch and from one sample."""

from collections.abc import Sequence

import numpy as np
import pandas as pd
from scipy import sparse

from ..evaluation.taxa import Rank, distinct
from .composition import rank_control
from .figures import Column, Control, Figure
from .paging import in_natural_order

_LISTED_TAXA = 20
# What a browser can still open.
_LISTED_ROWS = 100_000
_TAXON, _REMOVED = Column("taxon", "Taxon"), Column("removed", "Reads removed", ",")
_PART = Column("part", "Of its reads", ".0%")


class RemovedTaxa:
    """`kept` and `removed` have a row for each of the `samples`, which are rows of the stats."""

    def __init__(
        self,
        samples: pd.DataFrame,
        kept: sparse.csr_matrix,
        removed: sparse.csr_matrix,
        ranks: Sequence[Rank],
    ) -> None:
        self._samples, self._control = samples, rank_control([rank.name for rank in ranks])
        self._tables = [(rank, rank.collapse(kept), rank.collapse(removed)) for rank in ranks]
        self._study = self._by_group([""] * len(samples)).drop(columns="group")

    def commonest(self) -> list[str]:
        return list(self._study.loc[self._study["rank"] == self._control.chosen, "taxon"].head(3))

    def figures(self) -> list[Figure]:
        several = self._samples["batch"].nunique() > 1
        return [self._in_study(), *([self._in_batches()] if several else []), self._in_sample()]

    def _by_group(self, groups: Sequence[str]) -> pd.DataFrame:
        """Return a row for each rank, group and taxon that lost reads, the largest loss first."""
        names, group_of = distinct(groups)
        adding = sparse.csr_matrix((np.ones(len(groups)), (group_of, np.arange(len(groups)))))
        frames = []
        for rank, kept, removed in self._tables:
            lost = adding @ removed
            rows, taxa = lost.nonzero()
            frame = pd.DataFrame({"rank": rank.name, "group": np.array(names, object)[rows]})
            frame["taxon"], frame["lineage"] = rank.labels()[taxa], rank.lineages()[taxa]
            tables = {"removed": lost, "kept": adding @ kept, "samples": adding @ (removed > 0)}
            for name, table in tables.items() if len(rows) else ():
                frame[name] = np.ravel(table[rows, taxa]).astype(np.int64)
            frame = frame.reindex(columns=["rank", "group", "taxon", "lineage", *tables])
            frame["part"] = frame["removed"] / (frame["removed"] + frame["kept"])
            frame["share"] = frame["removed"] / np.ravel(lost.sum(axis=1))[rows]
            frames.append(frame.sort_values(["removed", "taxon"], ascending=[False, True]))
        return pd.concat(frames)

    def _in_study(self) -> Figure:
        return Figure(
            "contaminants",
            "What was removed",
            f"Up to {_LISTED_TAXA}; the TSV has all. A taxon keeps the reads that the kit does not "
            "account for, so one that is both a contaminant and a resident is only partly removed.",
            self._study.groupby("rank", sort=False).head(_LISTED_TAXA),
            [_TAXON, _REMOVED, _PART, Column("samples", "From samples", ",")],
            [self._control],
            download=self._study,
            if_empty="Nothing was removed.",
        )

    def _in_batches(self) -> Figure:
        taxa = self._by_group(list(self._samples["batch"])).rename(columns={"group": "batch"})
        batches = in_natural_order(self._samples["batch"].unique())
        return Figure(
            "kits",
            "Each batch's kit",
            f"The {_LISTED_TAXA} commonest taxa among the reads that its samples lost. The TSV has "
            "all.",
            taxa.groupby(["rank", "batch"], sort=False).head(_LISTED_TAXA),
            [_TAXON, Column("share", "Share of the kit", ".1%"), _REMOVED, _PART],
            [Control("batch", "Batch", batches), self._control],
            download=taxa,
            if_empty="Nothing was removed from this batch.",
        )

    def _in_sample(self) -> Figure:
        samples = self._samples.index
        taxa = self._by_group(list(samples)).drop(columns="samples")
        shown, caption = taxa, "Every taxon that the sample lost reads of."
        if len(taxa) > _LISTED_ROWS:
            listed = max(5, _LISTED_ROWS // (len(samples) * len(self._tables)))
            shown = taxa.groupby(["rank", "group"], sort=False).head(listed)
            caption = f"The {listed} taxa that the sample lost most of. The TSV has all."
        worst = self._samples["removed"].idxmax()
        return Figure(
            "sample-contaminants",
            "What left one sample",
            caption,
            shown.drop(columns=["lineage", "share"]).rename(columns={"group": "listed"}),
            [_TAXON, _REMOVED, Column("kept", "Reads kept", ","), _PART],
            [Control("listed", "Sample", in_natural_order(samples), worst), self._control],
            download=taxa.rename(columns={"group": "sample"}),
            if_empty="Nothing was removed from this sample.",
        )
