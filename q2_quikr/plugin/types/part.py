"""Which part of which run a partition's artifact is."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Part:
    """Part `number`, counted from 0, of `count`.

    `run` is a fingerprint of the inputs and settings. It is empty in parts stored by 0.1.0.
    """

    number: int
    count: int
    run: str

    def __post_init__(self) -> None:
        numbered = type(self.number) is type(self.count) is int and 0 <= self.number < self.count
        if not (numbered and isinstance(self.run, str)):
            raise ValueError(f"{self.number!r} of {self.count!r} is not a part of a run")
