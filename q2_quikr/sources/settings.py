"""The choices of one run, checked before any of them reaches a kernel."""

from dataclasses import dataclass
from numbers import Integral
from typing import Any

import numpy as np

from ..defaults import sources as defaults
from ..runtime.messages import first_few


@dataclass(frozen=True)
class Settings:
    """A preset's values, under SourceTracker2's names. Make one with `Settings.of`."""

    preset: str
    restarts: int
    draws_per_restart: int
    burnin: int
    delay: int
    source_rarefaction_depth: int
    sink_rarefaction_depth: int
    alpha1: float = 0.0
    alpha2: float = 0.0
    beta: float = 0.0
    sample_with_replacement: bool = defaults.SAMPLE_WITH_REPLACEMENT
    blank_sources: tuple[str, ...] = ()
    detection_limit: float = defaults.DETECTION_LIMIT

    @classmethod
    def of(cls, preset: str = defaults.PRESET, **overrides: Any) -> "Settings":
        """Return a preset, with each override that is not None in place of its own value.

        Only SourceTracker's model has `alpha1`, `alpha2` and `beta`, so any of them selects it.
        Only the default has `blank_sources`, a list of names, and `detection_limit`.

        >>> Settings.of("sourcetracker2", restarts=3, burnin=None).sweeps
        303
        >>> Settings.of(alpha2=0.01).preset
        'sourcetracker2'
        """
        if preset not in defaults.PRESETS:
            raise ValueError(f"The preset {preset!r} is not one of {first_few(defaults.PRESETS)}.")
        given = {name: value for name, value in overrides.items() if value is not None}
        if given.keys() & _PRIOR_RANGES:
            preset = defaults.CLASSIC_PRESET
        blanks = given.get("blank_sources", ())
        given["blank_sources"] = (blanks,) if isinstance(blanks, str) else tuple(sorted(blanks))
        return cls(preset, **defaults.PRESETS[preset] | given)

    @property
    def classic(self) -> bool:
        return self.preset == defaults.CLASSIC_PRESET

    def is_blank(self, source: str) -> bool:
        """Tell whether the default model takes a source for negative controls."""
        return source.casefold() == defaults.BLANK or source in self.blank_sources

    @property
    def chain_length(self) -> int:
        return self.burnin + 1 + (self.draws_per_restart - 1) * self.delay

    @property
    def kept(self) -> np.ndarray:
        """Marks the sweeps of a chain that are draws."""
        kept = np.zeros(self.chain_length, bool)
        kept[self.burnin :: self.delay] = True
        return kept

    @property
    def sweeps(self) -> int:
        return self.restarts * self.chain_length

    def __post_init__(self) -> None:
        ranges = _RANGES | (_PRIOR_RANGES if self.classic else {})
        for name, (least, most) in ranges.items():
            value = getattr(self, name)
            whole = isinstance(most, int)
            if least <= value <= most and (not whole or isinstance(value, Integral)):
                continue
            raise ValueError(
                f"{name} is {value}. Give a {'whole ' * whole}number from {least:,} to {most:,}."
            )
        if self.sweeps > defaults.MAX_SWEEPS:
            raise ValueError(
                f"These settings need {self.sweeps:,} sweeps for each sink; the limit is "
                f"{defaults.MAX_SWEEPS:,}. Lower restarts, burnin, draws_per_restart or delay."
            )


_PRIOR_RANGES: dict[str, tuple[float, float]] = {
    "alpha1": (0, defaults.MAX_PRIOR),
    "alpha2": (defaults.MIN_PRIOR, defaults.MAX_PRIOR),
    "beta": (defaults.MIN_PRIOR, defaults.MAX_PRIOR),
}
_RANGES: dict[str, tuple[float, float]] = {
    "detection_limit": (defaults.MIN_DETECTION_LIMIT, 1.0),
    "restarts": (1, defaults.MAX_SWEEPS),
    "draws_per_restart": (1, defaults.MAX_SWEEPS),
    "burnin": (0, defaults.MAX_SWEEPS),
    "delay": (1, defaults.MAX_SWEEPS),
    "source_rarefaction_depth": (0, defaults.MAX_RAREFACTION_DEPTH),
    "sink_rarefaction_depth": (0, defaults.MAX_RAREFACTION_DEPTH),
}
