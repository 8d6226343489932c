"""Whether a feature rises and falls with the kit, or lives in the samples.

Samples are pooled in tiers by their share of kit. A tier is one witness however many samples it
has, since those with alike shares may well be of one kind, such as skin beside stool.
"""

from typing import NamedTuple

import numpy as np
from scipy import ndimage, sparse

from ..runtime.threads import slices
from .chances import log_negative_binomial
from .scatter import Scatter
from .tuning import DEEPEST_IN_TIER, HALF_GAP, OTHER_KIND, RESIDENT_DRIFT, TIER_RATIO, TIER_STRAY
from .wells import Wells

# The shares, of the kit or of a sample, over which each hypothesis is summed. They go past 1, since
# the kit may have been measured too low. A level stands for those around it, with this squared CV.
_LEVELS, _BETWEEN_LEVELS = np.geomspace(1e-7, 4, 26), 0.15
_RISES = np.log(_LEVELS / _LEVELS[:, None])
_CLEANEST_TIER = 1e-4
_FEATURES_AT_ONCE = 16_384


class Tiers(NamedTuple):
    """A row for each tier, the dirtiest first, in units of the table's least count.

    Attributes
    ----------
    counts, kit
        Each feature's reads, and the kit's reads as measured without that feature.
    own
        The reads that are not known to be the kit's.
    wells
        How many equal wells would say as much.
    """

    counts: np.ndarray
    kit: np.ndarray
    own: np.ndarray
    wells: np.ndarray


def tiers_of(
    wells: Wells, loads: np.ndarray, own: np.ndarray, parts: np.ndarray, rests: np.ndarray
) -> Tiers:
    """Pool the samples, given their kit reads (`loads`) and their `own` reads.

    Each cell gave its `parts` of the loads, and the `rests` are the kit's share without a feature.
    """
    rows = np.flatnonzero(wells.is_sample)
    depths = wells.depths[rows]
    steps = np.log(np.clip(loads[rows] / depths, _CLEANEST_TIER, 1)) / -np.log(TIER_RATIO)
    tiers = np.unique(steps.astype(int), return_inverse=True)[1]
    usual = np.array(ndimage.median(depths, tiers, np.arange(tiers.max() + 1)))
    scales = np.minimum(DEEPEST_IN_TIER * usual[tiers] / depths, 1) / wells.least_count
    pools = sparse.csr_matrix((scales, (tiers, rows)), (len(usual), len(loads)))
    return Tiers(
        counts=np.ceil((pools @ wells.counts).toarray() - 1e-6),
        kit=((pools @ loads)[:, None] - (pools @ wells.table(parts)).toarray()) / rests,
        own=pools @ own,
        wells=(pools @ loads) ** 2 / (pools.power(2) @ loads**2),
    )


def evidence_of_following(tiers: Tiers, scatter: Scatter) -> np.ndarray:
    """Return each feature's log likelihood ratio of following the kit to living in the samples.

    The first feature is a tenth of the kit in every tier, and the second a hundredth of the rest.

    >>> kit = np.array([[9000.0] * 2, [3000] * 2, [300] * 2, [30] * 2])
    >>> counts = np.array([[900.0, 10], [300, 70], [30, 97], [3, 100]])
    >>> tiers = Tiers(counts, kit, 10_000 - kit[:, 0], np.full(4, 3))
    >>> (evidence_of_following(tiers, Scatter(1000, 0.1, 1)) > 0).tolist()
    [True, False]
    """
    levels = np.median(tiers.kit, axis=1) / tiers.own
    falls = levels / np.append(levels[1:], levels[-1])
    return np.concatenate(
        [
            _as_kit(tiers.counts[:, part], tiers.kit[:, part], tiers.wells, scatter)
            - _as_resident(tiers.counts[:, part], tiers.own, falls)
            for part in slices(tiers.counts.shape[1], _FEATURES_AT_ONCE)
        ]
    )


def _as_kit(counts: np.ndarray, kit: np.ndarray, wells: np.ndarray, scatter: Scatter) -> np.ndarray:
    """Return the log chance of each feature's counts, if it is one share of the kit throughout."""
    strays = np.exp(-np.abs(_RISES) / TIER_STRAY)
    strays /= strays.sum(axis=0)
    chances = np.ones((counts.shape[1], len(_LEVELS)))
    for reads, load, size in zip(counts, kit, wells, strict=True):
        found, case_of = _chances(reads, load, _BETWEEN_LEVELS + scatter.at(_LEVELS) / size)
        chances *= (found @ strays)[case_of]
    return np.log(chances.mean(axis=1) + 1e-300)


def _as_resident(counts: np.ndarray, own: np.ndarray, falls: np.ndarray) -> np.ndarray:
    """Return the log chance of each feature's counts, if its level wanders from tier to tier.

    The kit `falls` by a factor after each tier.
    """
    chances = np.full((counts.shape[1], len(_LEVELS)), 1 / len(_LEVELS))
    # That all cleaner tiers lack a feature says nothing against its living in another kind.
    goes_on = np.logical_or.accumulate(counts[::-1] > 0)[::-1]
    for reads, depth, fall, counted in zip(counts, own, falls, goes_on, strict=True):
        found, case_of = _chances(reads[counted], depth, _BETWEEN_LEVELS)
        chances[counted] = (chances[counted] * found[case_of]) @ _moves(fall)
    return np.log(chances.sum(axis=1) + 1e-250)


def _moves(fall: float) -> np.ndarray:
    """Return a resident's chances of going from each level to each in the next tier.

    A wide gap between tiers likely parts two kinds of sample. The cleaner kind holds strays of the
    other, kit and residents alike, so across it a resident may fall just as the kit does.
    """
    shifts = np.log([1, fall])[:, None, None]
    near = np.exp(-0.5 * ((_RISES + shifts) / RESIDENT_DRIFT) ** 2) + 1e-300
    stays, strays = near / near.sum(axis=2, keepdims=True)
    as_kit = fall**2 / (fall**2 + HALF_GAP**2) / 2
    return (1 - OTHER_KIND) * (as_kit * strays + (1 - as_kit) * stays) + OTHER_KIND / len(_LEVELS)


def _chances(
    counts: np.ndarray, totals: np.ndarray | float, scatter: np.ndarray | float
) -> tuple[np.ndarray, np.ndarray]:
    """Return the chance at each level of the few distinct cases, and each feature's case."""
    cases, case_of = np.unique(counts + 1j * totals, return_inverse=True)
    logs = log_negative_binomial(cases.real[:, None], cases.imag[:, None] * _LEVELS, scatter)
    return np.exp(logs), case_of
