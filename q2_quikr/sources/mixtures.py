"""Sinks of known shares, made from source reads that are held out of the sources."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .draws import rarefy
from .panel import Panel
from .pooling import Sample, Source, summed

_MAX_CONTRIBUTORS = 3
_MAX_UNKNOWN_SHARE = 0.8


class Mixture(NamedTuple):
    """A made-up sink, the sources without its reads, and their true shares with the Unknown's."""

    sink: Sample
    panel: Panel
    shares: np.ndarray


def make_mixture(rng: np.random.Generator, sources: Sequence[Source], depth: int) -> Mixture:
    """Mix held-out reads of a few sources with a sample of one that is withheld as the Unknown."""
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
    truth = np.zeros(len(known) + 1)
    truth[[*range(len(parts) - 1), -1]] = reads / reads.sum()
    return Mixture(Sample(features[counts > 0], counts[counts > 0]), Panel(known), truth)


def _shuffled(rng: np.random.Generator, features: np.ndarray, sample: Sample) -> Sample:
    """Make a stranger to a lone source: its counts, on features of which about half are new."""
    candidates = np.concatenate([-1 - features, features])
    return Sample(np.sort(rng.choice(candidates, len(sample.counts), replace=False)), sample.counts)
