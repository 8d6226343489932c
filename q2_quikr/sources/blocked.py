"""The blocked Gibbs sweep: draw the shares and profiles, then split each feature's count anew."""

import math

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .draws import split_rows

# A gamma draw below exp(-this) is lost in the sum of a profile whose concentration is 1 or more.
_NEGLIGIBLE_EXPONENT = 36.0


@kernel
def resplit(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    elsewhere: np.ndarray,
    beta: float,
    split: np.ndarray,
    totals: np.ndarray,
    weights: np.ndarray,
) -> None:
    """Replace `split`, whose column sums are `totals`. `weights` is room to work in.

    `elsewhere` is the part of each profile that lies on features which the sink lacks.
    """
    features, columns = profiles.shape
    for source in range(columns):
        share = rng.standard_gamma(totals[source] + beta)
        concentration = concentrations[source]
        if concentration == np.inf:
            for feature in range(features):
                weights[feature, source] = share * profiles[feature, source]
            continue
        cutoff = _NEGLIGIBLE_EXPONENT if concentration >= 1.0 else np.inf
        total = rng.standard_gamma(concentration * elsewhere[source])
        for feature in range(features):
            shape = concentration * profiles[feature, source] + split[feature, source]
            # Gamma(a) is Gamma(a + 1) * exp(-E / a), which for most small shapes is nothing.
            exponent = rng.standard_exponential() / shape if shape < 1.0 else 0.0
            weight = 0.0
            if shape >= 1.0:
                weight = rng.standard_gamma(shape)
            elif exponent < cutoff:
                weight = rng.standard_gamma(shape + 1.0) * math.exp(-exponent)
            weights[feature, source] = weight
            total += weight
        # With a tiny alpha2 and no reads, every draw of the Unknown can underflow.
        share /= max(total, 1e-280)
        for feature in range(features):
            weights[feature, source] *= share
    split_rows(rng, counts, weights, split)
