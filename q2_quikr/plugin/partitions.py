"""The one contract by which every pipeline splits its work and joins it again."""

from collections import Counter
from collections.abc import Sequence
from hashlib import sha256
from typing import Any, TypeVar

import numpy as np

from ..runtime.messages import first_few
from ..sequences.reference import Reference
from .types.part import Part
from .types.sample_parts import SamplePart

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


def reference_fingerprint(reference: Reference) -> str:
    codes = reference.sequences.codes
    # Every base of a large reference would take a second.
    some = codes[:: 1 + len(codes) // 1_000_000]
    return fingerprint(
        reference.ids, reference.labels, reference.k, reference.sequences.offsets, some
    )


def samples_of_parts(parts: Sequence[SamplePart]) -> dict[str, dict[str, Any]]:
    """Return the samples of all the parts of one run."""
    numbered = [each.part for each in parts if each.part]
    if 0 < len(numbered) < len(parts):
        raise ValueError(
            "Some parts were made by q2-quikr 0.1.0, and others not. Make them all anew."
        )
    # Parts stored by 0.1.0 are not numbered, so a missing one cannot be noticed.
    if len(numbered) == len(parts):
        check_parts(numbered)
    given = Counter(name for each in parts for name in each.samples)
    if repeated := [name for name, times in given.items() if times > 1]:
        raise ValueError(f"Sample {first_few(repeated)} is in two partitions. Give each just once.")
    return {name: sample for each in parts for name, sample in each.samples.items()}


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
