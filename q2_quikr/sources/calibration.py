"""Intervals from the errors made on mixtures of held-out source reads."""

from collections.abc import Sequence
from dataclasses import replace
from threading import Event

import numpy as np

from .chains import Posterior, run_chains
from .draws import rarefy
from .panel import Panel
from .pooling import Sample, Source, summed
from .settings import Settings

MIXTURES = 32
_MAX_CONTRIBUTORS = 3
_MAX_UNKNOWN_SHARE = 0.8
_DEPTHS = (100, 1_000, 10_000)
_COVERAGE = 0.95
# Held-out reads can be easier than any real sink, so they may widen an interval but not shrink it.
NORMAL_MARGIN = 1.96


def depth_class(reads: int) -> int:
    """Return the depth of the mixtures that stand for a sink. Errors change little beyond them."""
    return min(_DEPTHS, key=lambda depth: abs(np.log(depth / reads)))


def mixture_errors(
    rng: np.random.Generator,
    sources: Sequence[Source],
    depth: int,
    settings: Settings,
    stop: Event,
) -> np.ndarray:
    """Explain one random mixture. Return its contributors' errors, in units of `error_scale`."""
    order = rng.permutation(len(sources))
    known = [sources[index] for index in order]
    if len(known) > 1:
        withheld = known.pop().samples
        stranger = withheld[rng.integers(len(withheld))]
    else:
        stranger = _shuffled(rng, known[0].pool.features, known[0].samples[0])
    parts = []
    for index in range(rng.integers(min(_MAX_CONTRIBUTORS, len(known))) + 1):
        known[index], part = known[index].hold_out(rng)
        parts.append(part)

    unknown_share = rng.uniform(0, _MAX_UNKNOWN_SHARE)
    shares = np.append((1 - unknown_share) * rng.dirichlet(np.ones(len(parts))), unknown_share)
    parts.append(stranger)
    available = np.array([part.counts.sum() for part in parts])
    reads = np.ceil(shares * min(depth, max(1, (available / shares).min())))
    reads = np.minimum(reads, available).astype(np.int64)
    features, counts = summed(
        [
            Sample(part.features, rarefy(rng, part.counts, wanted, replace=False))
            for part, wanted in zip(parts, reads, strict=True)
            if wanted
        ]
    )
    sink = Sample(features[counts > 0], counts[counts > 0])

    brief = replace(settings, restarts=1, burnin=60, draws_per_restart=60, delay=1)
    posterior = run_chains(rng, sink.counts, Panel(known).prior(sink, settings), brief, stop)
    contributors = [*range(len(parts) - 1), -1]
    errors = np.abs(posterior.mean[contributors] - reads / reads.sum())
    return errors / error_scale(posterior, reads.sum())[contributors]


def _shuffled(rng: np.random.Generator, features: np.ndarray, sample: Sample) -> Sample:
    """Make a stranger to a lone source: its counts, on features of which about half are new."""
    candidates = np.concatenate([-1 - features, features])
    return Sample(np.sort(rng.choice(candidates, len(sample.counts), replace=False)), sample.counts)


def margin_of(errors: Sequence[np.ndarray]) -> float:
    """Return how many units of `error_scale` hold nearly all of the mixtures' errors."""
    return max(float(np.quantile(np.concatenate(errors), _COVERAGE)), NORMAL_MARGIN)


def error_scale(posterior: Posterior, reads: int) -> np.ndarray:
    """Return the size of error to expect in each share, up to a common factor."""
    share = posterior.mean
    return np.sqrt(posterior.sd**2 + (share * (1 - share) + 1 / reads) / reads + 0.005**2)
