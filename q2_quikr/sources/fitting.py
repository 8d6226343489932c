"""One sink's posterior, and the sizes of the errors to expect in it."""

from dataclasses import dataclass, replace
from threading import Event

import numpy as np

from .chains import Posterior, Prior, run_chains
from .panel import Panel
from .pooling import Sample
from .settings import Settings

# A sink's sources have changed if they explain less than this, yet the Unknown resembles them.
_UNEXPLAINED = 0.11
_RESEMBLES = 0.5
_LARGE_UNKNOWN = 0.3
_CHANGED_CONCENTRATION = 20.0
_CHANGED_KIN = 0.2

# The shape of an interval. These were fitted to mixtures of public data; its scale is calibrated.
_LEAST_ERROR = 0.035
_PER_MISFIT = 0.3
_HALF_FIRM = 200.0
_PER_DRIFT = 1.6
_RESEMBLANCE_RAMP = (0.4, 0.7)
_FAINT_RESEMBLANCE_RAMP = (0.05, 0.25)
_EXPLAINED_RAMP = (0.1, 0.3)


@dataclass(frozen=True)
class Fit:
    """`changed` marks the sources that fit the sink only when allowed to drift far."""

    prior: Prior
    posterior: Posterior
    changed: np.ndarray

    @property
    def resemblance(self) -> np.ndarray:
        """The Bhattacharyya coefficient of each source and the Unknown's reads."""
        unknown = self.posterior.assigned[:, -1:]
        return np.sqrt(unknown / (unknown.sum() + 1) * self.prior.profiles[:, :-1]).sum(axis=0)

    @property
    def mistaken(self) -> np.ndarray:
        """Marks the sources that a large Unknown may be a changed form of."""
        return (self.resemblance > _RESEMBLES) & (self.posterior.mean[-1] > _LARGE_UNKNOWN)

    @property
    def excess(self) -> np.ndarray:
        """How much of the Unknown each source may have taken, up to a factor; then the total.

        A source that holds another community's reads strays from its own profile.
        """
        assigned, profiles = self.posterior.assigned, self.prior.profiles[:, :-1]
        known = assigned[:, :-1] / assigned.sum()
        shares = known.sum(axis=0)
        misfit = np.abs(known - shares * profiles).sum(axis=0) + shares * (1 - profiles.sum(axis=0))
        return self._with_total(_PER_MISFIT * (1 + self._firmness) * misfit)

    @property
    def shortfall(self) -> np.ndarray:
        """How much each source may have lost to the Unknown, up to a factor; then the total."""
        shares, unknown = self.posterior.mean[:-1], self.posterior.mean[-1]
        drifted = _PER_DRIFT * np.sqrt(shares * unknown / self.prior.concentrations[:-1])
        lost = unknown * self._firmness * self._suspicion
        return self._with_total(drifted) + np.append(lost, lost.max())

    @property
    def _suspicion(self) -> np.ndarray:
        """From 0 to 1, how well the Unknown could be each source in a changed form.

        Sources that explain little of a sink have not shown that they are unchanged, so then even
        a faint resemblance counts.
        """
        resemblance = self.resemblance
        unproven = np.interp(1 - self.posterior.mean[-1], _EXPLAINED_RAMP, (1, 0))
        return np.maximum(
            np.interp(resemblance, _RESEMBLANCE_RAMP, (0, 1)),
            np.interp(resemblance, _FAINT_RESEMBLANCE_RAMP, (0, 1)) * unproven,
        )

    @property
    def _firmness(self) -> np.ndarray:
        """Near 1 for a source that is thought to vary little, so that a poor fit says more."""
        return 1 / (1 + _HALF_FIRM / self.prior.concentrations[:-1])

    def _with_total(self, errors: np.ndarray) -> np.ndarray:
        counting = 1 / self.posterior.assigned.sum()
        return np.append(errors, errors.sum()) + self.posterior.sd + _LEAST_ERROR + counting


def fit_sink(
    rng: np.random.Generator,
    sink: Sample,
    panel: Panel,
    settings: Settings,
    novelty: float,
    stop: Event,
) -> Fit:
    """Sample a sink's sources, and again with looser ones if they seem to have changed.

    Samples of one day cannot show how a source drifts over weeks. The Unknown then takes nearly
    all of the sink, and looks like that source.
    """
    prior = panel.prior(sink, settings, novelty)
    posterior = run_chains(rng, sink.counts, prior, settings, stop)
    fit = Fit(prior, posterior, np.zeros(len(panel.sources), bool))
    changed = fit.mistaken
    # The median, since a chain that starts with no Unknown may never find it.
    explained = 1 - np.median(posterior.chain_means[:, -1])
    if settings.alpha1 is not None or not changed.any() or explained > _UNEXPLAINED:
        return fit
    limits = np.where(np.append(changed, False), _CHANGED_CONCENTRATION, np.inf)
    profiles = prior.profiles.copy()
    if settings.alpha2 is None:
        profiles[panel.holds(sink.features), -1] *= _CHANGED_KIN
    prior = replace(
        prior, profiles=profiles, concentrations=np.minimum(prior.concentrations, limits)
    )
    return Fit(prior, run_chains(rng, sink.counts, prior, settings, stop), changed)
