"""The published model, with fixed sources, sampled a whole feature at a time."""

import numpy as np
from numpy.random import Generator

from ..runtime.jit import kernel
from .draws import split_rows


@kernel
def sweep_blocks(
    rng: Generator,
    counts: np.ndarray,
    profiles: np.ndarray,
    concentrations: np.ndarray,
    beta: float,
    starts: np.ndarray,
    kept: np.ndarray,
    split: np.ndarray,
    assigned: np.ndarray,
    trace: np.ndarray,
) -> None:
    """Run one sweep for each row of `trace`. `chains.run_chains` describes the arguments."""
    features, columns = profiles.shape
    unknown = columns - 1
    concentration = concentrations[unknown]
    elsewhere = 1.0
    for feature in range(features):
        elsewhere -= profiles[feature, unknown]
    weights = np.empty((features, columns))
    shares = np.empty(columns)
    for sweep in range(len(trace)):
        if starts[sweep] >= 0:
            weights[:] = 1.0
            split_rows(rng, counts, weights, split)

        shares[:] = beta
        unknown_total = rng.standard_gamma(max(elsewhere, 0.0) * concentration)
        for feature in range(features):
            prior = concentration * profiles[feature, unknown]
            weights[feature, unknown] = rng.standard_gamma(prior + split[feature, unknown])
            unknown_total += weights[feature, unknown]
            for source in range(columns):
                shares[source] += split[feature, source]
        for source in range(columns):
            shares[source] = rng.standard_gamma(shares[source])
        # With a tiny alpha2 and no reads, every draw of the Unknown can underflow.
        shares[unknown] /= max(unknown_total, 1e-280)

        for feature in range(features):
            for source in range(unknown):
                weights[feature, source] = shares[source] * profiles[feature, source]
            weights[feature, unknown] *= shares[unknown]
        split_rows(rng, counts, weights, split)

        for feature in range(features):
            for source in range(columns):
                trace[sweep, source] += split[feature, source]
        if kept[sweep]:
            for feature in range(features):
                for source in range(columns):
                    assigned[feature, source] += split[feature, source]
