"""Molecules that strayed from many samples into the blanks, too few to be traced to any."""

import numpy as np
from scipy.special import gammainc

from .blanks import Blanks
from .tuning import AGREEING_BLANKS, ENRICHED, FEW_FEATURES, LEAKY_STUDY, STRAY_CHANCE, STRAY_POWER
from .wells import Wells

# It takes so many blanks to say what is usual for them.
_FEW = 5


def beyond_strays(
    wells: Wells, blanks: Blanks, firmly_kit: np.ndarray, leaked: np.ndarray
) -> tuple[np.ndarray, np.ndarray]:
    """Mark the features that the blanks bear out, and those that chance may have put in them.

    The more is known to have `leaked` into each, the more has that was not found. So the more
    blanks must hold a feature, and the richer they must be in it. Few blanks say little of that.
    """
    usual, holders = wells.mean_sample, blanks.holders
    risk = _risk(blanks, usual, firmly_kit)
    doubt = min(((leaked + risk).sum() / (len(leaked) + _FEW) / LEAKY_STUDY) ** 2, 1)
    agreed = blanks.agreed | (holders >= int(doubt * AGREEING_BLANKS * len(leaked)))
    borne_out = agreed & (blanks.profile >= doubt * ENRICHED * usual)
    # One molecule can make a blank rich in a feature, so it is molecules that count, not reads.
    molecules = holders.sum()
    found = np.maximum(molecules * blanks.profile, holders)
    chances = risk * gammainc(found, molecules * risk * ENRICHED * usual)
    return borne_out | firmly_kit, (chances > STRAY_CHANCE) & ~firmly_kit


def _risk(blanks: Blanks, usual: np.ndarray, firmly_kit: np.ndarray) -> float:
    """Return from 0 to 1 how far the blanks look like a few molecules of the `usual` sample.

    Line up its reads from the rarest feature to the commonest. Strays come from all along that
    line, so their mean place is half way, and they bring its commonest features. Blanks of many
    molecules are not at risk, since they show what leaked into them.
    """
    ranked = np.sort(usual)
    ends = np.append(0, ranked.cumsum())
    first, last = (ends[np.searchsorted(ranked, usual, side)] for side in ("left", "right"))
    as_common = (first + last) @ (blanks.profile * ~firmly_kit)
    molecules = blanks.holders.sum()
    # Half of the mean molecule's reads will do, since molecules amplify unevenly.
    brought = usual @ np.minimum(2 * molecules * blanks.profile, 1)
    as_many = brought / (usual @ -np.expm1(-molecules * usual))
    features = molecules / np.count_nonzero(blanks.totals)
    return min(as_common, as_many, 1) ** STRAY_POWER / (1 + (features / FEW_FEATURES) ** 4)
