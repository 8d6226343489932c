"""Each sample's whole contamination, whether or not it could be removed."""

import numpy as np
from scipy.special import betaincinv

from .model import Fit
from .wells import Wells

_SURE, _TAIL = 0.95, 0.025
_MARKERS_UNDERSTATE = 1.5


def kit_reads(wells: Wells, fit: Fit) -> np.ndarray:
    """Return the reads of each cell that are expected to be the kit's."""
    return np.maximum(fit.chances * wells.reads, fit.removed * (fit.chances < 0.5))


def whole_contamination(wells: Wells, fit: Fit) -> np.ndarray:
    """Return three rows of each well's kit reads: the estimate, and the ends of its interval.

    The estimate adds up the features by their chances, or is what the markers point to if that is
    more: they also stand for contaminants that cannot be picked out.
    The low end counts only the reads that are surely the kit's. The high end counts all that may
    be, and no fewer than the marker features allow for. Both are widened for counting.
    """
    depths, removed = wells.depths, wells.by_well(fit.removed.round())
    estimate = np.max([wells.by_well(kit_reads(wells, fit)), fit.kit_shares * depths, removed], 0)
    low = wells.by_well(fit.removed * (fit.chances > _SURE))
    high = wells.by_well(np.where(fit.chances > 1 - _SURE, wells.reads, 2 * fit.removed))
    high = np.clip(np.maximum(high, _MARKERS_UNDERSTATE * fit.most_kit * depths), estimate, depths)
    low = depths * betaincinv(low + 1e-9, depths - low + 1, _TAIL)
    high = depths * betaincinv(high + 1, depths - high + 1e-9, 1 - _TAIL)
    return np.array([estimate, np.minimum(low, estimate), np.maximum(high, estimate)])
