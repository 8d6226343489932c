"""How every format says that a stored file is damaged."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from qiime2.plugin import ValidationError


@contextmanager
def reporting_damage(path: Path, caught: type[Exception] = ValueError) -> Iterator[None]:
    """Name the file in any `caught` error that reading or checking it raises."""
    try:
        yield
    except caught as error:
        raise ValidationError(f"{path.name} is damaged: {error}.") from error
