"""One model of a study: how much kit each sample holds, and which features that is.

The two are judged in turn. docs/blank-model.md goes through the steps with an example.
"""

from typing import NamedTuple

import numpy as np
from scipy.special import expit

from .blanks import Blanks, pool_blanks
from .chances import chance_of_no_excess
from .concentrations import stand_in_blank
from .coverage import coverage_of, marker_coverage
from .firm import firmly_kit
from .leakage import own_reads_of_blanks
from .odds import odds_by_load, odds_of_missing, odds_of_seen
from .scatter import Scatter, fit_scatter, shares_in_batch
from .tiers import evidence_of_following, tiers_of
from .tuning import (
    BEYOND_KIT,
    CELL_SCATTER,
    COST_OF_LOSS,
    FIRMLY_FOLLOWS,
    HIDDEN_COUNTS,
    LEAST_AGREED,
    LEAST_OWN,
    MARKER_LEEWAY,
    MOST_HIDDEN,
    MOST_LOAD_EVIDENCE,
    OWN_CHANCE,
    ROUNDS,
    SELF_TRUST,
)
from .wells import Wells

# Below this chance of being the kit's, a feature's cells are not worth weighing.
_NEGLIGIBLE = 0.01


class Fit(NamedTuple):
    """By cell: the reads to be `removed`, the `chances` that all of them are the kit's, and the
    reads that are a blank's own. By well: the share of kit that its markers point to, and the
    largest that they do in any reading of the blanks."""

    removed: np.ndarray
    chances: np.ndarray
    in_blanks: np.ndarray
    kit_shares: np.ndarray
    most_kit: np.ndarray


class _Markers(NamedTuple):
    """The features that measure the kit: those which the blanks show, and no sample lives with.

    Attributes
    ----------
    weights
        How surely each is one.
    counted
        The share of the blanks that they stand for. It includes features that samples lack.
    no_excess
        By cell, the chance that the sample has none of its own beside the kit's.
    """

    weights: np.ndarray
    counted: float
    no_excess: np.ndarray


class _Loads(NamedTuple):
    """Each sample's kit reads.

    Attributes
    ----------
    marked, parts
        By cell: the reads that mark the kit, and what each adds to the load.
    found, reads
        By well: the marked reads, and the kit reads that they stand for.
    rests
        The share of the markers that is left without each feature.
    coverage
        The share of a well's kit that the blanks show.
    """

    marked: np.ndarray
    parts: np.ndarray
    found: np.ndarray
    reads: np.ndarray
    rests: np.ndarray
    coverage: float


def fit_study(wells: Wells, concentrations: np.ndarray) -> Fit:
    """Fit once to learn what surely did not leak, and again on what is the blanks' own."""
    cells = len(wells.reads)
    own = wells.reads * ~wells.in_sample
    if not wells.is_sample.any():
        return Fit(np.zeros(cells), np.zeros(cells), own, 0 * wells.depths, 0 * wells.depths)
    first, follows, beforehand = _fit_features(wells, own)
    if blanks := pool_blanks(wells, own):
        own = own_reads_of_blanks(wells, blanks, firmly_kit(wells, blanks, follows))
    priors = np.minimum(beforehand, 0) if pool_blanks(wells, own) else None
    stand_in = stand_in_blank(wells, concentrations, priors)
    fit, *_ = _fit_features(wells.with_stand_in(stand_in), np.append(own, stand_in[stand_in > 0]))
    most = fit.kit_shares[:-1]
    if (wells.is_blank & (2 * wells.by_well(own) < wells.depths)).any():
        # Samples that are nearly all kit can pass for the origin of a blank.
        most = np.maximum(first.kit_shares, most)
    return Fit(fit.removed[:cells], fit.chances[:cells], own, fit.kit_shares[:-1], most)


def _fit_features(wells: Wells, own: np.ndarray) -> tuple[Fit, np.ndarray, np.ndarray]:
    """Return the fit, and each feature's evidence of following the kit.

    Last come the log odds, before that evidence, that it is a contaminant which the blanks missed.
    """
    blanks = pool_blanks(wells, own)
    if blanks is None:
        nothing = np.zeros(wells.counts.shape[1])
        return Fit(0 * own, 0 * own, own, 0 * wells.depths, 0 * wells.depths), nothing, nothing
    richer, in_samples = blanks.agreed & blanks.richer, wells.by_feature(wells.in_sample) > 0
    markers = _Markers(1.0 * richer, richer @ blanks.profile, np.ones(len(own)))
    for done in range(ROUNDS):
        loads = _measure(wells, blanks, markers)
        known = loads.marked + blanks.cells * markers.weights[wells.features]
        scatter = fit_scatter(wells, known, loads.reads + blanks.totals, by_batch=False)
        rest = np.maximum(wells.depths - loads.found, LEAST_OWN * wells.depths)
        tiers = tiers_of(wells, loads.reads, rest, loads.parts, loads.rests)
        follows = np.minimum(evidence_of_following(tiers, scatter), FIRMLY_FOLLOWS)
        seen = odds_of_seen(follows, tiers, blanks, scatter)
        by_load = odds_by_load(wells, expit(-seen), wells.share_of(loads.reads), loads.coverage)
        beforehand = by_load + odds_of_missing(tiers, blanks, scatter)
        missed = beforehand + follows
        chances = expit(np.logaddexp(seen, missed))

        if wells.batches.max() > 0:
            scatter = fit_scatter(wells, known, loads.reads + blanks.totals, by_batch=True)
        expected, no_excess = _weigh_cells(wells, blanks, markers, loads, scatter, chances)
        weights = blanks.agreed * np.where(in_samples, chances * expit(seen + MARKER_LEEWAY), 1)
        # Half a step, since a common feature can swing the measure that it is judged by.
        weights = (weights + markers.weights) / 2 if done else weights
        scarce = tiers.counts.sum(axis=0) <= blanks.profile * tiers.kit.sum(axis=0)
        scarce &= blanks.agreed
        markers = _Markers(weights, np.maximum(weights, scarce) @ blanks.profile, no_excess)

    # A resident that the blanks hold too loses only what they agree on and account for.
    agreed = blanks.cells * blanks.agreed[wells.features]
    shown = shares_in_batch(wells, agreed, blanks.totals, scatter.borrowed)
    taken = np.logaddexp(seen, missed - np.log(COST_OF_LOSS))[wells.features] > 0
    removed = np.where(taken, expected, (loads.found / _share(markers))[wells.rows] * shown)
    removed = np.where(taken & (no_excess > 0.5), wells.reads, np.minimum(removed, wells.reads))
    whole = chances[wells.features] * no_excess * wells.in_sample
    kit_shares = _kit_shares(wells, blanks, markers, loads, by_load)
    return Fit(removed * wells.in_sample, whole, own, kit_shares, kit_shares), follows, beforehand


def _kit_shares(
    wells: Wells, blanks: Blanks, markers: _Markers, loads: _Loads, by_load: np.ndarray
) -> np.ndarray:
    """Add to the markers what blanks missed or hold too little of, as far as a sample has room.

    Features that its load all but rules out give no room.
    """
    coverage = marker_coverage(blanks, wells, markers.weights, loads.marked)
    may_be = (by_load > 1 - MOST_LOAD_EVIDENCE)[wells.features] * wells.in_sample
    room = wells.by_well(np.where(may_be, wells.reads, loads.marked))
    return wells.share_of(np.minimum(wells.by_well(loads.marked) / coverage, room))


def _share(markers: _Markers) -> float:
    """A sliver of the blanks cannot stand for them all."""
    return max(markers.counted + 1e-3, LEAST_AGREED)


def _measure(wells: Wells, blanks: Blanks, markers: _Markers) -> _Loads:
    marked = wells.reads * wells.in_sample * markers.weights[wells.features] * markers.no_excess
    found = wells.by_well(marked)
    coverage = coverage_of(blanks, wells, found)
    hidden = np.minimum(HIDDEN_COUNTS * wells.least_count, MOST_HIDDEN * wells.depths)
    found = (found + hidden * _share(markers)) * wells.is_sample
    reads = np.minimum(found / (_share(markers) * coverage), wells.depths)
    parts = (1 - SELF_TRUST) * marked * (reads / (found + 1e-300))[wells.rows]
    rests = 1 - (1 - SELF_TRUST) * markers.weights * blanks.profile / _share(markers)
    return _Loads(marked, parts, found, reads, rests, coverage)


def _weigh_cells(
    wells: Wells,
    blanks: Blanks,
    markers: _Markers,
    loads: _Loads,
    scatter: Scatter,
    chances: np.ndarray,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the reads that the kit leads one to expect in each cell, and the chance of no more.

    Both the sample's load and the feature's share of the kit are measured without that cell.
    """
    of_kit = wells.reads * wells.in_sample * markers.no_excess + blanks.cells
    shares = shares_in_batch(wells, of_kit, loads.reads + blanks.totals, scatter.borrowed)
    rests = loads.rests[wells.features]
    vouches = _vouching(wells, blanks, loads)
    doubted = wells.by_well(loads.parts * ~vouches)
    load = ((loads.reads - doubted)[wells.rows] - loads.parts * vouches) / rests + 1e-9
    # The markers may drop out where the other contaminants show that the sample is dirty.
    sure = of_kit * (chances[wells.features] > 0.5) * vouches
    load = np.maximum(load, wells.by_well(sure)[wells.rows] - sure)
    others = rests * _share(markers)
    unsure = 1 / (load * others * loads.coverage + 1) + 1 / (scatter.molecules * others)
    expected, spread = load * shares, scatter.at(shares) + unsure + CELL_SCATTER
    no_excess = np.ones(len(expected))
    at = wells.in_sample & (chances[wells.features] > _NEGLIGIBLE)
    no_excess[at] = chance_of_no_excess(
        wells.reads[at], expected[at], spread[at], OWN_CHANCE, wells.depths[wells.rows[at]], True
    )
    return expected, no_excess


def _vouching(wells: Wells, blanks: Blanks, loads: _Loads) -> np.ndarray:
    """Mark the cells that may show how dirty their sample is, when its other cells are judged.

    A positive control is far richer than the blanks in a few of their features, and lacks the rest.
    Those few would vouch for each other.
    """
    rich = blanks.rich[wells.features]
    modest = (wells.shares <= BEYOND_KIT * rich) | (rich == 0)
    lopsided = BEYOND_KIT * wells.by_well(loads.marked * modest) < loads.found
    return modest | ~lopsided[wells.rows]
