"""What to simulate."""

import math
from dataclasses import dataclass

import numpy as np

from ..defaults import MAX_SEQUENCE_LENGTH
from ..defaults import evaluation as defaults


@dataclass(frozen=True)
class SimulationPlan:
    """A community and the way it is sequenced, after section 2.5 of the Quikr paper.

    Attributes
    ----------
    diversity
        Members of the community; every template, if there are fewer.
    abundance_model, abundance_parameter
        The member of rank r has weight ``r ** -p`` (power-law), ``exp(-p * r)`` (exponential)
        or 1 (even). Without a parameter, p is the paper's.
    read_length, read_length_sd
        A normal distribution, cut off where the amplicon ends. A length of 0 reads all of it.
    homopolymer_errors
        Whether runs of one base change length, as in 454 reads (Balzer et al. 2010).
    chimera_rate
        The share of reads that switch to a second template, which is drawn by abundance.
    """

    reads_per_sample: int = defaults.READS_PER_SAMPLE
    diversity: int = defaults.DIVERSITY
    abundance_model: str = defaults.ABUNDANCE_MODEL
    abundance_parameter: float | None = None
    read_length: int = defaults.READ_LENGTH
    read_length_sd: float = defaults.READ_LENGTH_SD
    substitution_rate: float = defaults.SUBSTITUTION_RATE
    homopolymer_errors: bool = defaults.HOMOPOLYMER_ERRORS
    chimera_rate: float = defaults.CHIMERA_RATE

    def __post_init__(self) -> None:
        if self.abundance_model not in defaults.ABUNDANCE_PARAMETERS:
            raise ValueError(
                f"The abundance_model {self.abundance_model!r} is not one of "
                f"{', '.join(defaults.ABUNDANCE_PARAMETERS)}."
            )
        for name, low, high in (
            ("reads_per_sample", 1, defaults.MAX_READS_PER_SAMPLE),
            ("diversity", 1, math.inf),
            ("abundance_parameter", 0, 1000),
            ("read_length", 0, MAX_SEQUENCE_LENGTH),
            ("read_length_sd", 0, MAX_SEQUENCE_LENGTH),
            ("substitution_rate", 0, 1),
            ("chimera_rate", 0, 1),
        ):
            value = getattr(self, name)
            if value is not None and not low <= value <= high:
                raise ValueError(f"{name} is {value:,}. Give a value from {low:,} to {high:,}.")

    @property
    def decay(self) -> float:
        """The abundance model's p."""
        if self.abundance_parameter is None or self.abundance_model == "even":
            return defaults.ABUNDANCE_PARAMETERS[self.abundance_model]
        return self.abundance_parameter

    def abundances(self, members: int) -> np.ndarray:
        """Return the share of each member, the most abundant first.

        >>> SimulationPlan(abundance_parameter=1).abundances(2).round(3).tolist()
        [0.667, 0.333]
        """
        below_top = np.arange(members)
        distance = np.log1p(below_top) if self.abundance_model == "power-law" else below_top
        weights = np.exp(-self.decay * distance)
        return weights / weights.sum()
