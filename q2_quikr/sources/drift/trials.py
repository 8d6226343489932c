"""Short further chains, which ask how a sink would fit without a source or with another."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np

from .chains import Run, run_chains, settled
from .mixture import Mixture, Source, Stage
from .ownership import draw_ownership
from .profiles import SourceProfile

# With this many, a p-value can be as low as 0.05.
_MOST_RIVALS = 19
_CHAINS, _SETTLING = 2, 16
_KEPT = np.arange(40) >= 10
# A rival's chains are shorter where other sources make each sweep dear.
_RIVAL_SWEEPS, _FEW_SWEEPS, _MANY_BESIDE = 32, 12, 4
# If a source is missing from this part of the draws, they show how the sink fits without it.
_OFTEN = 0.05


class Rivals(NamedTuple):
    """Other groups' samples of a source: their number, mean share, and how many fit as well."""

    tried: int
    share: float
    as_good: int


def evidence(rng: np.random.Generator, mixture: Mixture, run: Run, source: int) -> float:
    """Return the mean weighted log-likelihood that is lost without a source."""
    fit, missing = run.draws.fit, run.draws.size[:, source] == 0
    if missing.mean() >= _OFTEN:
        return fit.mean() - fit[missing].mean()
    kept = np.append(np.zeros(_SETTLING, bool), _KEPT)
    return fit.mean() - run_chains(rng, mixture, run.ends[:_CHAINS], kept, source).draws.fit.mean()


def try_rivals(
    rng: np.random.Generator,
    stage: Stage,
    beside: Sequence[Source],
    rivals: Sequence[SourceProfile],
    fit_to_beat: float,
) -> Rivals:
    """Put each rival in a source's place, `beside` the sink's other sources."""
    shares, fits = [], []
    kept = np.arange(_RIVAL_SWEEPS if len(beside) < _MANY_BESIDE else _FEW_SWEEPS) >= 2
    for chosen in rng.permutation(len(rivals))[:_MOST_RIVALS]:
        mixture = stage.mixture([stage.source(rivals[chosen]), *beside])
        draws = run_chains(rng, mixture, settled(rng, mixture, _CHAINS, _SETTLING), kept).draws
        ownership = draw_ownership(rng, draws, mixture.sources, mixture.newcomers.holders)
        shares.append(ownership.shares[:, 0].mean())
        fits.append(draws.fit.mean())
    return Rivals(len(fits), np.mean(shares), np.count_nonzero(np.array(fits) >= fit_to_beat))
