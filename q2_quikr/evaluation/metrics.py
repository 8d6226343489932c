"""The error measures of appendix B of the Quikr paper."""

from dataclasses import dataclass

import numpy as np
from scipy import sparse

from ..defaults.evaluation import THRESHOLD

OUTCOMES = ("right", "unresolved", "wrong")
DETAILS = ("unexpected", "unnamed-truth", "biased", "missed")
# Rounding in a sum must not lift a share that equals the threshold above it.
_ROUNDING = 1e-9


@dataclass(frozen=True)
class Comparison:
    """Expected and observed shares, for each sample and taxon where either is above zero.

    Examples
    --------
    >>> comparison = Comparison.of(np.array([[5, 5, 0, 0]]), np.array([[6, 0, 2, 0]]))
    >>> {name: float(score[0]) for name, score in comparison.scores().items() if name != "tp"}
    ... # doctest: +NORMALIZE_WHITESPACE
    {'l1': 1.0, 'precision': 0.5, 'sensitivity': 0.5, 'specificity': 0.5, 'accuracy': 0.5,
     'fp': 1.0, 'fn': 1.0, 'tn': 1.0}
    """

    sample: np.ndarray
    taxon: np.ndarray
    expected: np.ndarray
    observed: np.ndarray
    shape: tuple[int, int]

    @classmethod
    def of(
        cls, expected: sparse.spmatrix | np.ndarray, observed: sparse.spmatrix | np.ndarray
    ) -> "Comparison":
        """Pair two tables of counts or proportions, with a row per sample and a column per taxon.

        True negatives are counted over all the columns.
        """
        # As the two parts of one complex matrix, their cells are paired by one sparse sum.
        cells = (shares(expected) + 1j * shares(observed)).tocoo()
        return cls(cells.row, cells.col, cells.data.real, cells.data.imag, cells.shape)

    def supports(self, threshold: float) -> tuple[np.ndarray, np.ndarray]:
        """Return which cells are above `threshold`: as expected, and as observed."""
        limit = threshold * (1 + _ROUNDING)
        return self.expected > limit, self.observed > limit

    def per_sample(self, values: np.ndarray) -> np.ndarray:
        return np.bincount(self.sample, values, self.shape[0])

    def scores(self, threshold: float = THRESHOLD) -> dict[str, np.ndarray]:
        """Return each measure for each sample.

        A ratio with nothing to divide by is NaN, and so is L1 where either sample is empty.
        So is specificity with no true negative: no absent taxa are known but those wrongly found.
        """
        l1 = self.per_sample(np.abs(self.expected - self.observed))
        filled = (self.per_sample(self.expected) > 0) & (self.per_sample(self.observed) > 0)
        return {"l1": np.where(filled, l1, np.nan)} | self.detection(threshold)

    def outcomes(self, unresolved: np.ndarray) -> dict[str, np.ndarray]:
        """Split each observed sample into shares that add up to 1, given the taxa with no name.

        A named taxon is `right` up to its expected share and `wrong` beyond it. One with no name
        is `unresolved`, even where the truth has none either. Beside those, `unexpected` is the
        part of `wrong` in taxa that are not there and `biased` its other part, `unnamed-truth` is
        the truth without a name, and `missed` the named truth of which nothing was observed.
        """
        named = ~unresolved[self.taxon]
        right = np.minimum(self.expected, self.observed)
        filled = (self.per_sample(self.expected) > 0) & (self.per_sample(self.observed) > 0)
        parts = {
            "right": right * named,
            "unresolved": self.observed * ~named,
            "wrong": (self.observed - right) * named,
            "unexpected": self.observed * (named & (self.expected == 0)),
            "unnamed-truth": self.expected * ~named,
            "biased": (self.observed - right) * (named & (self.expected > 0)),
            "missed": self.expected * (named & (self.observed == 0)),
        }
        return {name: np.where(filled, self.per_sample(p), np.nan) for name, p in parts.items()}

    def detection(self, threshold: float) -> dict[str, np.ndarray]:
        """Return the measures that depend on the threshold, and the counts behind them."""
        present, found = self.supports(threshold)
        tp, fp, fn = (
            np.bincount(self.sample[cells], minlength=self.shape[0])
            for cells in (present & found, ~present & found, present & ~found)
        )
        tn = self.shape[1] - tp - fp - fn
        with np.errstate(invalid="ignore"):
            return {
                "precision": tp / (tp + fp),
                "sensitivity": tp / (tp + fn),
                "specificity": np.where(tn > 0, tn / (tn + fp), np.nan),
                "accuracy": (tp + tn) / (tp + tn + fp + fn),
                "tp": tp,
                "fp": fp,
                "fn": fn,
                "tn": tn,
            }


def shares(counts: sparse.spmatrix | np.ndarray) -> sparse.csr_matrix:
    """Scale each row to sum to 1; an empty row stays empty."""
    scaled = sparse.csr_matrix(counts, dtype=np.float64, copy=True)
    scaled.eliminate_zeros()
    scaled.data /= np.repeat(np.asarray(scaled.sum(axis=1)).ravel(), np.diff(scaled.indptr))
    return scaled
