"""The chance that a name is right: a logistic model of its evidence. See docs/names.md."""

import numpy as np
from scipy.special import expit

from .evidence import Findings

TERMS = (
    *("constant", "distance", "margin", "votes", "weight", "length", "distance by length"),
    *("margin to unnamed", "unnamed votes", "nearer", "holders", "margin to second"),
)
_USUAL_LENGTH = 250

# Without a calibration, a name is as likely right as wrong at these distances from its nearest
# reference. From genus up they are about half the limits of Yarza et al. (2014) for whole genes.
_EVEN_ODDS = {
    "species": 0.006,
    "genus": 0.03,
    "family": 0.07,
    "order": 0.09,
    "class": 0.11,
    "phylum": 0.13,
}
_EVEN_ODDS_HIGHER = 0.25
_CAUTIOUS_SLOPE = 10.0
_CAUTIOUS_VOTES = 0.5


def terms_of(findings: Findings, error_rates: np.ndarray | float = 0.0) -> np.ndarray:
    """Return the `TERMS` of each query and level. A query's own errors are no distance."""
    evidence = findings.evidence
    lengths = findings.of_chosen(findings.candidates.lengths, 1)[:, None]
    excused = np.minimum(np.reshape(error_rates, (-1, 1)), evidence["inside"])
    inside, second, outside, unnamed = (
        np.maximum(evidence[side] - excused, 0)
        for side in ("inside", "second", "outside", "unnamed")
    )

    def margin_to(further: np.ndarray) -> np.ndarray:
        return np.log((further + 1 / lengths) / (inside + 1 / lengths))

    distance, length = 3 * np.sqrt(inside), np.log(lengths / _USUAL_LENGTH)
    terms = (
        1.0,
        distance,
        margin_to(outside),
        _log_odds(evidence["votes"]),
        _log_odds(evidence["weight"]),
        length,
        distance * length,
        margin_to(np.minimum(outside, unnamed)),
        _log_odds(evidence["unnamed_votes"]) - _log_odds(0.0),
        np.log1p(evidence["nearer"]),
        np.log1p(evidence["holders"]),
        margin_to(second),
    )
    return np.stack(np.broadcast_arrays(*terms), axis=-1)


def confidences(
    findings: Findings, coefficients: np.ndarray, ranks: list[str], error_rates: np.ndarray
) -> np.ndarray:
    """Return each query's confidence at each level. It never rises, and is 0 past the last name."""
    ties = findings.evidence["ties"]
    # How many references a taxon has is a poor guide to how common it is, so a name that the
    # query cannot tell from another must outnumber it well. Species often share a window, so no
    # number of references settles which of them it is.
    bounds = np.where((ties < 1) & np.isin(ranks, ["species", "strain"]), ties / 2, ties**2)
    chances = np.minimum(expit((terms_of(findings, error_rates) * coefficients).sum(-1)), bounds)
    named = ties > 0
    within = np.logical_or.accumulate(named[:, ::-1], axis=1)[:, ::-1]
    return np.minimum.accumulate(np.where(named, chances, 1.0), axis=1) * within


def cautious_coefficients(ranks: list[str]) -> np.ndarray:
    coefficients = np.zeros((len(ranks), len(TERMS)))
    even_odds = _EVEN_ODDS_HIGHER
    for level, rank in enumerate(ranks):
        even_odds = _EVEN_ODDS.get(rank, even_odds)
        constant = _CAUTIOUS_SLOPE * 3 * np.sqrt(even_odds) - _CAUTIOUS_VOTES * _log_odds(1.0)
        coefficients[level, :4] = constant, -_CAUTIOUS_SLOPE, 0, _CAUTIOUS_VOTES
    return coefficients


def _log_odds(share: np.ndarray | float) -> np.ndarray:
    return np.log((share + 0.01) / (1.01 - share))
