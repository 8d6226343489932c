"""The one contract by which every pipeline splits its work and joins it again."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import TypeVar

import numpy as np

from ..runtime.messages import first_few
from ..types.part import Part

Item = TypeVar("Item")


def share_of(items: Sequence[Item], partition: int, num_partitions: int) -> list[Item]:
    """Return one partition's stretch of the items.

    >>> [share_of("abcde", partition, 2) for partition in (0, 1)]
    [['a', 'b'], ['c', 'd', 'e']]
    """
    if not 0 <= partition < num_partitions:
        raise ValueError(f"partition is {partition}. Give 0 to {num_partitions - 1}.")
    first, last = (len(items) * end // num_partitions for end in (partition, partition + 1))
    return list(items[first:last])


def fingerprint(*values: object) -> str:
    """Digest numeric arrays by their bytes, and anything else by its `repr`."""
    digest = sha256()
    for value in values:
        is_array = isinstance(value, np.ndarray)
        digest.update(np.ascontiguousarray(value).data if is_array else repr(value).encode())
    return digest.hexdigest()[:16]


def check_parts(parts: Sequence[Part]) -> None:
    """Refuse anything but each part of one run, once."""
    if not parts:
        raise ValueError("No part was given. Give each partition of one run exactly once.")
    (run, count), _ = Counter((part.run, part.count) for part in parts).most_common(1)[0]
    foreign = [part for part in parts if (part.run, part.count) != (run, count)]
    if foreign:
        raise ValueError(
            f"Partition {first_few(f'{part.number} of {part.count}' for part in foreign)} comes "
            "from another run than the rest: its inputs, parameters or num_partitions differ. "
            "Run it again as the rest were run."
        )
    given = Counter(part.number for part in parts)
    repeated = [number for number, times in sorted(given.items()) if times > 1]
    if repeated:
        raise ValueError(
            f"Partition {first_few(repeated)} of {count} is given more than once. "
            "Give each partition exactly once."
        )
    if len(given) < count:
        missing = [number for number in range(count) if number not in given]
        raise ValueError(
            f"Partition {first_few(missing)} of {count} is missing, and its samples with it. "
            f"Give each partition from 0 to {count - 1} exactly once."
        )
