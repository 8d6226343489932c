"""The log odds that a feature is a contaminant: one that the blanks show, or one they missed."""

import numpy as np

from .blanks import Blanks
from .chances import chance_of_as_many, log_negative_binomial
from .scatter import Scatter, weight_of
from .tiers import Tiers
from .tuning import (
    BLANK_SCATTER,
    BYPASSES_BLANKS,
    BYPASSING_SHARE,
    ENOUGH_IN_BLANKS,
    FEW_BLANKS,
    LOAD_SLACK,
    LOAD_TOLERANCE,
    MOST_FEATURES,
    MOST_LOAD_EVIDENCE,
    ORDINARY,
    PLAIN_NOVELTY,
    PLAIN_SLACK,
    SAME_KIND,
    SEEN_LOG_ODDS,
    TRACE_POWER,
)
from .wells import Wells


def odds_of_seen(follows: np.ndarray, tiers: Tiers, blanks: Blanks, scatter: Scatter) -> np.ndarray:
    """A feature that the blanks hold is the kit's, unless the samples hold too much of it.

    That some tiers lack it is no such sign: they may have had another kit.
    """
    held = blanks.profile > 0
    shares, size = _shares_of_kit(tiers)[held], weight_of(blanks.totals).sum()
    rich = blanks.rich[held] * _agreed_scale(shares, blanks.profile[held], size)
    counts, kit = tiers.counts[:, held], tiers.kit[:, held]
    unsure = 1 / tiers.wells[:, None] + 1 / size
    tails = chance_of_as_many(counts, kit * rich, BLANK_SCATTER + scatter.at(rich) * unsure)
    within = np.log(np.clip(2 * tails, 1e-30, 1)).sum(axis=0)
    needed = np.maximum(shares / (ENOUGH_IN_BLANKS * rich), 1)
    odds = np.full(len(held), -np.inf)
    odds[held] = SEEN_LOG_ODDS + np.maximum(follows[held], within) - TRACE_POWER * np.log(needed)
    return odds


def _agreed_scale(in_samples: np.ndarray, in_blanks: np.ndarray, blanks: float) -> float:
    """Return the part of the measured kit that most of the blanks' features bear out.

    Else a few residents that the blanks hold too would vouch for each other. It takes many blanks
    to tell that from dropout.
    """
    ratios = in_samples / in_blanks
    order = np.argsort(ratios)
    votes = np.cumsum(np.sqrt(in_blanks[order]))
    agreed = ratios[order][np.searchsorted(votes, MOST_FEATURES * votes[-1])]
    return min(max(agreed, FEW_BLANKS / blanks), 1)


def odds_of_missing(tiers: Tiers, blanks: Blanks, scatter: Scatter) -> np.ndarray:
    """Return the log chance that the blanks would have missed each feature, were it the kit's."""
    shares = _shares_of_kit(tiers)
    spread = scatter.at(shares) / weight_of(blanks.totals).sum()
    dropout = np.exp(log_negative_binomial(0, blanks.totals.sum() * shares, spread))
    bypass = BYPASSES_BLANKS * BYPASSING_SHARE / (BYPASSING_SHARE + shares)
    return np.log(bypass + (1 - bypass) * dropout)


def odds_by_load(
    wells: Wells, unseen: np.ndarray, kit_shares: np.ndarray, coverage: float
) -> np.ndarray:
    """Return the prior log odds of the `unseen` features, from the samples that hold them.

    A sample's share of kit says how much the blanks missed of it. That competes with what a sample
    has of its own that clean samples lack: next to nothing in a mock community, much in a gut, and
    nearly everything on skin beside stools.
    """
    is_novel, novel, usual, plain = _novelty(wells, unseen, kit_shares)
    missed, own = kit_shares * (1 - coverage) + 1e-9, 1 - kit_shares
    allowed = LOAD_TOLERANCE * missed + (LOAD_SLACK + PLAIN_SLACK * plain) * kit_shares
    beyond = np.maximum(novel - allowed, 0)
    missed = np.maximum(missed, plain * (novel - beyond))
    # One sample of skin may be so dirty as to pass. The others speak for it.
    in_dirty = kit_shares @ beyond / (kit_shares @ own + 0.01)
    odds = np.log(missed / (np.maximum(beyond, max(usual, in_dirty) * own) + 1e-9))
    odds = np.clip(odds, -MOST_LOAD_EVIDENCE, MOST_LOAD_EVIDENCE)
    # What the cleanest samples hold as much of as the rest lives in them.
    odds = np.where(is_novel, odds[wells.rows], -MOST_LOAD_EVIDENCE)
    weights = wells.shares * wells.in_sample
    return wells.by_feature(odds * weights) / (wells.by_feature(weights) + 1e-300)


def odds_without_blanks(wells: Wells, kit_shares: np.ndarray) -> float:
    """Return the prior log odds of any feature, where only the samples' order is known."""
    *_, plain = _novelty(wells, np.ones(wells.counts.shape[1]), kit_shares)
    return -MOST_LOAD_EVIDENCE * (1 - plain)


def _novelty(
    wells: Wells, unseen: np.ndarray, kit_shares: np.ndarray
) -> tuple[np.ndarray, np.ndarray, float, float]:
    """Return the cells that the cleanest samples lack, each sample's share in those, its mean in
    the cleanest, and from 0 to 1 how far all samples hold the same few organisms."""
    shares = wells.shares * wells.in_sample * unseen[wells.features]
    cleanest = _cleanest(wells, kit_shares)
    is_novel = _lacked_by(cleanest, wells, shares)
    novel = wells.by_well(shares * is_novel)
    usual = novel[cleanest].mean()
    ordinary = kit_shares @ (wells.by_well(shares) - novel) / kit_shares.sum()
    return is_novel, novel, usual, min(ordinary / SAME_KIND, 1) * np.exp(-usual / PLAIN_NOVELTY)


def _cleanest(wells: Wells, kit_shares: np.ndarray) -> np.ndarray:
    samples = np.flatnonzero(wells.is_sample)
    return samples[np.argsort(kit_shares[samples], kind="stable")[: max(len(samples) // 4, 2)]]


def _lacked_by(cleanest: np.ndarray, wells: Wells, shares: np.ndarray) -> np.ndarray:
    """Mark the cells whose feature is scarce in the `cleanest` samples, their own aside."""
    is_clean = np.isin(np.arange(len(wells.depths)), cleanest)[wells.rows]
    in_clean = wells.by_feature(shares * is_clean)[wells.features] - shares * is_clean
    in_clean /= np.maximum(len(cleanest) - is_clean, 1)
    return in_clean <= ORDINARY * wells.by_feature(shares)[wells.features] / wells.is_sample.sum()


def _shares_of_kit(tiers: Tiers) -> np.ndarray:
    """Return the share of the kit that each feature would have to be."""
    return tiers.counts.sum(axis=0) / tiers.kit.sum(axis=0) + 1e-12
