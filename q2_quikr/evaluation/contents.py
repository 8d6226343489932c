"""What the samples of a table hold, rank by rank."""

from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
from scipy import sparse

from ..defaults.composition import NOVEL_IDENTITY
from .metrics import shares
from .taxa import Rank


@dataclass(frozen=True)
class TaxaAtRank:
    """`taxa` are those present, the commonest first, indexed by column of `counts`."""

    rank: Rank
    counts: sparse.csr_matrix
    taxa: pd.DataFrame

    @property
    def named_share(self) -> float:
        return self.taxa["reads"][self.taxa["named"]].sum() / max(1, self.taxa["reads"].sum())


class Contents:
    """A table gathered into taxa at every rank.

    Parameters
    ----------
    scores
        A row for each feature, with its `confidence` and `identity` if the taxonomy has them.
    """

    def __init__(
        self,
        samples: pd.Index,
        counts: sparse.csr_matrix,
        ranks: Sequence[Rank],
        scores: pd.DataFrame,
    ) -> None:
        self.samples, self.counts, self.scores = samples, counts, scores
        self.by_rank = {rank.name: self._gathered(rank) for rank in ranks}
        self.cells = {name: self._cells_of(at) for name, at in self.by_rank.items()}

    def novel_shares(self) -> np.ndarray:
        """Return each sample's share of reads in features far from every reference, or NaN."""
        if "identity" not in self.scores:
            return np.full(len(self.samples), np.nan)
        return shares(self.counts) @ (self.scores["identity"].to_numpy() < NOVEL_IDENTITY)

    def left_open(self, candidates: Sequence[str]) -> pd.DataFrame:
        """Return each `taxon` and list of `candidates` that some features have, by mean `share`."""
        lowest = list(self.by_rank.values())[-1].rank
        filled = max(1, np.count_nonzero(self.counts.getnnz(axis=1)))
        features = pd.DataFrame(
            {
                "taxon": lowest.labels()[lowest.taxon_of],
                "candidates": candidates,
                "share": _totals(shares(self.counts)) / filled,
            }
        )
        features = features[~features["candidates"].isin(["none", ""]) & (features["share"] > 0)]
        groups = features.groupby(["taxon", "candidates"])["share"]
        found = groups.agg(share="sum", features="size").reset_index()
        return found.sort_values("share", ascending=False, kind="stable")

    def _gathered(self, rank: Rank) -> TaxaAtRank:
        counts = rank.collapse(self.counts)
        counts.eliminate_zeros()
        taxa = pd.DataFrame({"taxon": rank.labels(), "lineage": rank.lineages()})
        filled = max(1, np.count_nonzero(counts.getnnz(axis=1)))
        taxa["share"] = _totals(shares(counts)) / filled
        taxa["samples"], taxa["reads"] = counts.getnnz(axis=0), _totals(counts)
        taxa["named"] = ~rank.unresolved
        for name in self.scores:
            taxa[name] = _totals(self._weighted(rank, name)) / taxa["reads"]
        present = taxa[taxa["samples"] > 0]
        return TaxaAtRank(
            rank, counts, present.sort_values(["share", "taxon"], ascending=[False, True])
        )

    def _weighted(self, rank: Rank, score: str) -> sparse.csr_matrix:
        return rank.collapse(self.counts @ sparse.diags(self.scores[score].to_numpy()))

    def _cells_of(self, at: TaxaAtRank) -> pd.DataFrame:
        """Return a row for each taxon in each sample, a sample's commonest first."""
        cells = at.counts.tocoo()
        rows = at.taxa.loc[cells.col, ["taxon", "lineage"]].assign(
            sample=self.samples[cells.row],
            reads=cells.data.round().astype(np.int64),
            share=cells.data / _totals(at.counts.T)[cells.row],
            slot=at.taxa.index.get_indexer(cells.col),
        )
        for name in self.scores if cells.nnz else ():
            sums = self._weighted(at.rank, name)[cells.row, cells.col]
            rows[name] = np.asarray(sums).ravel() / cells.data
        return rows.sort_values(["share", "slot"], ascending=[False, True])


def _totals(table: sparse.spmatrix) -> np.ndarray:
    return np.asarray(table.sum(axis=0)).ravel()
