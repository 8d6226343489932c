"""How reads are fitted to references, and named."""

from dataclasses import dataclass

from ..defaults import composition as defaults


@dataclass(frozen=True)
class FitSettings:
    """The parameters that `reconstruct` documents."""

    method: str = defaults.METHOD
    regularization: float = defaults.REGULARIZATION
    fit_window: bool = defaults.FIT_WINDOW
    min_similarity: float = defaults.MIN_SIMILARITY
    confidence: float = defaults.CONFIDENCE

    def __post_init__(self) -> None:
        if self.method not in defaults.METHODS:
            raise ValueError(f"The method is {self.method!r}. Choose from {defaults.METHODS}.")
        low, high = defaults.REGULARIZATION_RANGE
        if not low <= self.regularization <= high:
            raise ValueError(f"regularization is {self.regularization}. Give {low:g} to {high:g}.")
        for name, share in (
            ("min_similarity", self.min_similarity),
            ("confidence", self.confidence),
        ):
            if not 0 <= share <= 1:
                raise ValueError(f"{name} is {share}. Give 0 to 1.")
        if not self.fit_window and self.method == "clustered":
            raise ValueError(
                "The clustered method always fits windows. "
                "To switch fit_window off, choose the whole-sample method too."
            )
