"""Adding up rows of bits, column by column.

A count's binary digits lie in separate planes of bits, so one machine word adds for 64 columns,
and a vector instruction for up to 512.
"""

import numpy as np

from ...runtime.bits import WORD, low_bits, prefetch
from ...runtime.jit import step

# There are so many planes, and two spare ones after them.
DIGITS = 8
MOST_ROWS = 2**DIGITS - 1
ROWS_AT_ONCE = 8
# So many words of each plane stay in the nearest cache.
_TILE = 512
# The processor sees for itself that a row is being read, but only after so many words.
_FETCHED = 256


@step
def count_holders(
    bits: np.ndarray, rows: np.ndarray, count: int, width: int, planes: np.ndarray
) -> int:
    """Add up the first `width` words of `count` rows, and return how many planes that takes.

    Row 0 must be empty, and `rows` must have room for `ROWS_AT_ONCE` more.
    """
    digits = 3
    while count >> digits:
        digits += 1
    for padding in range(ROWS_AT_ONCE):
        rows[count + padding] = 0
    for start in range(0, width, _TILE):
        tile = slice(start, min(start + _TILE, width))
        for digit in range(digits):
            plane = planes[digit][tile]
            for i in range(len(plane)):
                plane[i] = 0
        ones, twos, fours = planes[0][tile], planes[1][tile], planes[2][tile]
        carries, others = planes[DIGITS][tile], planes[DIGITS + 1][tile]
        for first in range(0, count, ROWS_AT_ONCE):
            for row in rows[first + ROWS_AT_ONCE : min(first + 2 * ROWS_AT_ONCE, count)]:
                for word in range(start, min(start + _FETCHED, width), 8):
                    prefetch(bits, row * bits.shape[1] + word)
            # Carry-save addition: four rows go into the ones and twos, and leave one carry of 4.
            for half in range(2):
                some = rows[first + 4 * half :]
                a, b = bits[some[0]][tile], bits[some[1]][tile]
                c, d = bits[some[2]][tile], bits[some[3]][tile]
                out = others if half else carries
                for i in range(len(ones)):
                    low, first_carry = _full_adder(ones[i], a[i], b[i])
                    ones[i], second_carry = _full_adder(low, c[i], d[i])
                    twos[i], out[i] = _full_adder(twos[i], first_carry, second_carry)
            for i in range(len(ones)):
                fours[i], carries[i] = _full_adder(fours[i], carries[i], others[i])
            for digit in range(3, digits):
                plane = planes[digit][tile]
                for i in range(len(plane)):
                    plane[i], carries[i] = plane[i] ^ carries[i], plane[i] & carries[i]
    return digits


@step
def _full_adder(a: int, b: int, c: int) -> tuple[int, int]:
    """Add three bits in each of 64 places: their sum is odd, and at least two of them are set."""
    return a ^ b ^ c, (a & b) | (c & (a ^ b))


@step
def outside(first: int, last: int, word: int) -> int:
    """Mark the columns of a word that lie before `first`, or from `last` on."""
    return low_bits(first - word * WORD) | ~low_bits(last - word * WORD)


@step
def largest_counts(planes: np.ndarray, digits: int, running: np.ndarray, most: np.ndarray) -> None:
    """Find each word's largest count among its `running` columns, from the highest digit down."""
    for i in range(len(most)):
        most[i] = 0
    for digit in range(digits - 1, -1, -1):
        plane = planes[digit]
        for i in range(len(most)):
            left = running[i] & plane[i]
            running[i], most[i] = left if left else running[i], 2 * most[i] + (left != 0)
