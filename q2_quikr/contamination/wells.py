"""A study's samples and blanks, as the cells of their table that hold reads."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy import sparse

from ..defaults.contamination import MIN_BLANK_READS
from ..runtime.counts import rows_of_cells

NO_BLANK = EVERY_BATCH = -1


@dataclass(frozen=True)
class Wells:
    """`counts` has a row for each well. An array "by cell" goes with `counts.data`.

    Attributes
    ----------
    kinds
        Each blank's kind, numbered from 0, or `NO_BLANK`.
    batches
        Numbered from 0. A blank may be in `EVERY_BATCH`.
    has_stand_in
        Whether the last blank was made from the samples' concentrations, and not sequenced.
    """

    counts: sparse.csr_matrix
    kinds: np.ndarray
    batches: np.ndarray
    has_stand_in: bool = False

    @cached_property
    def is_blank(self) -> np.ndarray:
        return self.kinds != NO_BLANK

    @cached_property
    def rows(self) -> np.ndarray:
        return rows_of_cells(self.counts)

    @property
    def features(self) -> np.ndarray:
        return self.counts.indices

    @cached_property
    def reads(self) -> np.ndarray:
        return self.counts.data.astype(float)

    @cached_property
    def depths(self) -> np.ndarray:
        return self.by_well(self.reads)

    @cached_property
    def shares(self) -> np.ndarray:
        return self.reads / self.depths[self.rows]

    @cached_property
    def in_sample(self) -> np.ndarray:
        return ~self.is_blank[self.rows]

    @cached_property
    def is_sample(self) -> np.ndarray:
        """Marks the samples that hold reads."""
        return ~self.is_blank & (self.depths > 0)

    @cached_property
    def is_filled_blank(self) -> np.ndarray:
        return self.is_blank & (self.depths >= MIN_BLANK_READS)

    @cached_property
    def mean_sample(self) -> np.ndarray:
        return self.by_feature(self.shares * self.in_sample) / self.is_sample.sum()

    @cached_property
    def least_count(self) -> float:
        """About the fewest reads that the table shows: 1, or more if a denoiser made it."""
        # A table of a few common features shows nothing of that.
        most = np.median(self.depths[self.is_sample]) / 1000
        return float(np.clip(np.quantile(self.reads[self.in_sample], 0.05), 1, max(most, 1)))

    @cached_property
    def batch_features(self) -> np.ndarray:
        """Numbers the cells by batch and feature together."""
        keys = (self.batches[self.rows] + 1) * self.counts.shape[1] + self.features
        return np.unique(keys, return_inverse=True)[1]

    def by_well(self, cells: np.ndarray) -> np.ndarray:
        return np.bincount(self.rows, cells, self.counts.shape[0])

    def by_feature(self, cells: np.ndarray) -> np.ndarray:
        return np.bincount(self.features, cells, self.counts.shape[1])

    def most(self, cells: np.ndarray) -> np.ndarray:
        """Return each feature's largest value."""
        return self.table(cells).max(axis=0).toarray().ravel()

    def share_of(self, reads: np.ndarray) -> np.ndarray:
        return reads / np.maximum(self.depths, 1)

    def with_stand_in(self, counts: np.ndarray) -> "Wells":
        """Add a blank of a new kind, whose cells come last."""
        return Wells(
            sparse.vstack([self.counts, sparse.csr_matrix(counts)], format="csr"),
            np.append(self.kinds, self.kinds.max() + 1),
            np.append(self.batches, EVERY_BATCH),
            has_stand_in=True,
        )

    def table(self, cells: np.ndarray) -> sparse.csr_matrix:
        layout = self.counts
        return sparse.csr_matrix((cells, layout.indices, layout.indptr), layout.shape, copy=True)
