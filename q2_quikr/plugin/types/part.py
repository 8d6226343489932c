"""Which part of which run a partition's artifact is, and the one way that is stored."""

import json
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from ...io.stored_json import TEXT, WHOLE, Schema, checked, record

_VERSION = 2
_PART = record(number=WHOLE, count=WHOLE, run=TEXT)


@dataclass(frozen=True)
class Part:
    """Part `number`, counted from 0, of `count`.

    `run` is a fingerprint of the inputs and settings. It is empty in parts stored by 0.1.0.
    """

    number: int
    count: int
    run: str

    def __post_init__(self) -> None:
        if not 0 <= self.number < self.count:
            raise ValueError(f"{self.number!r} of {self.count!r} is not a part of a run")


def write_part(path: Path, part: Part | None, **content: Any) -> None:
    path.write_text(
        json.dumps({"format_version": _VERSION, "part": part and vars(part), **content})
    )


def read_part(
    path: Path, content: Schema, migrate: Callable[[dict[str, Any]], dict[str, Any]]
) -> tuple[Part | None, dict[str, Any]]:
    """`migrate` is given a file that has no version, and returns it in the current form."""
    stored = checked(json.loads(path.read_bytes()), record())
    # A first form may hold a sample called `format_version`.
    if not isinstance(stored.get("format_version"), int):
        stored = migrate(stored)
    elif stored["format_version"] != _VERSION:
        raise ValueError(f"it has format version {stored['format_version']}. Update q2-quikr")
    checked(stored, {"allOf": [record(part=_PART | {"type": ["object", "null"]}), content]})
    part = stored["part"]
    return part and Part(part["number"], part["count"], part["run"]), stored
