"""The features of the blanks that are surely the kit's, and cannot have leaked from a sample."""

import numpy as np

from .blanks import Blanks
from .tuning import (
    BEYOND_KIT,
    BEYOND_LEAKAGE,
    DIRTIEST_DONOR,
    ENRICHED,
    FIRMLY_FOLLOWS,
    LEAST_AGREED,
    MAJOR_SHARE,
)
from .wells import Wells

# It takes so many blanks to say what they share.
_SEVERAL = 4


def firmly_kit(wells: Wells, blanks: Blanks, follows: np.ndarray) -> np.ndarray:
    """Mark those features, given each one's evidence that it `follows` the kit."""
    enriched = blanks.agreed & (blanks.profile > ENRICHED * wells.mean_sample)
    firm = enriched & (follows >= FIRMLY_FOLLOWS) & ~_spilt(wells, blanks, enriched)
    return firm | _in_every_well(wells, blanks)


def _spilt(wells: Wells, blanks: Blanks, enriched: np.ndarray) -> np.ndarray:
    """Mark those of the `enriched` features that came from a sample, such as a positive control.

    A sample that is full of them is either their origin or a failed well, and they follow the kit
    either way. So the other wells decide. A failed well has no more DNA than a blank, and cannot
    give far more reads of them than any other well. Nor does it lack much of what most blanks hold.
    """
    shares = wells.shares * enriched[wells.features] * wells.in_sample
    full = (wells.by_well(shares) > DIRTIEST_DONOR)[wells.rows]
    beyond = wells.reads > BEYOND_KIT * wells.most(wells.reads * ~full)[wells.features]
    usual = enriched & (blanks.holders > max(np.count_nonzero(blanks.totals) / 2, 1))
    lacked = usual & (BEYOND_KIT * wells.most(shares * full) < blanks.profile)
    if lacked @ blanks.profile > LEAST_AGREED:
        beyond |= shares > blanks.profile[wells.features]
    origins = wells.by_well(shares * beyond) > DIRTIEST_DONOR
    return wells.by_feature(beyond & origins[wells.rows]) > 0


def _in_every_well(wells: Wells, blanks: Blanks) -> np.ndarray:
    """Mark the features that blanks and the median sample share, beyond what leakage explains.

    Where most samples are mostly kit, some are all kit, and look like the origin of any blank. But
    a leak would have brought the median sample's other features along.
    """
    marks = np.zeros(wells.counts.shape[1], bool)
    if np.count_nonzero(blanks.totals) < _SEVERAL:
        return marks
    shares = wells.table(wells.shares)[wells.is_sample]
    common = np.flatnonzero(2 * shares.getnnz(axis=0) > shares.shape[0])
    usual, rich = np.median(shares[:, common].toarray(), axis=0), blanks.rich[common]
    most_leaked = (rich / usual)[usual > MAJOR_SHARE].min(initial=1)
    marks[common] = (rich > BEYOND_LEAKAGE * most_leaked * usual) & (BEYOND_LEAKAGE * usual > rich)
    return marks & (usual @ marks[common] > DIRTIEST_DONOR)
