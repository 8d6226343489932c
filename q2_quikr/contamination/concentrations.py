"""The kit as the DNA concentrations show it: what grows as a sample's DNA dwindles."""

from dataclasses import replace

import numpy as np

from .odds import odds_without_blanks
from .scatter import Scatter
from .tiers import evidence_of_following, tiers_of
from .tuning import FOLLOWS_CONCENTRATION
from .wells import Wells

# The kit's share is inverse to the DNA put in. What is measured after PCR, or near a fluorometer's
# background, varies less than that.
_POWERS = (1, 1.5, 2, 3, 4)
_USUAL_SCATTER = Scatter(molecules=30, variation=0.5, borrowed=1)
_READS = 100_000


def stand_in_blank(
    wells: Wells, concentrations: np.ndarray, priors: np.ndarray | None
) -> np.ndarray:
    """Return the counts of a blank that holds the features which follow the concentrations.

    They are all zero if none does. A sample whose concentration is NaN has no say. `priors` are
    log odds by feature, if blanks give any: the residents of skin grow as DNA dwindles
    too, beside stools.
    """
    measured = np.flatnonzero(wells.is_sample & (concentrations > 0))
    found = np.zeros(wells.counts.shape[1])
    if not len(measured):
        return found.astype(np.int64)
    some = replace(
        wells,
        counts=wells.counts[measured],
        kinds=wells.kinds[measured],
        batches=wells.batches[measured],
    )
    dilutions = np.quantile(concentrations[measured], 0.1) / concentrations[measured]
    best = 0.0
    if priors is None:
        priors = np.full(len(found), odds_without_blanks(some, np.minimum(dilutions, 1)))
    for power in _POWERS:
        loads = some.depths * np.minimum(dilutions, 1) ** power
        tiers = tiers_of(some, loads, some.depths, 0 * some.reads, np.ones(len(found)))
        surplus = evidence_of_following(tiers, _USUAL_SCATTER) + priors - FOLLOWS_CONCENTRATION
        if np.maximum(surplus, 0).sum() > best:
            best, found = np.maximum(surplus, 0).sum(), some.by_feature(some.shares) * (surplus > 0)
    return np.ceil(_READS * found / max(found.sum(), 1e-300)).astype(np.int64)
