"""Steps that treat eight bytes at a time. Words are little-endian."""

from typing import Any

import numpy as np
from numba import extending, types

from .jit import step

EVERY_BYTE = 0x0101010101010101

# An intrinsic is called without its first argument.
intrinsic: Any = extending.intrinsic


@intrinsic
def _load(typing_context: Any, array: Any, position: Any) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        data = context.make_array(array)(context, builder, arguments[0]).data
        word_pointer = context.get_value_type(types.int64).as_pointer()
        return builder.load(
            builder.bitcast(builder.gep(data, [arguments[1]]), word_pointer), align=1
        )

    return types.int64(array, types.int64), generate


@intrinsic
def trailing_zeros(typing_context: Any, word: Any) -> Any:
    """Count the zero bits below the lowest one; 64 for zero."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        return builder.cttz(arguments[0], context.get_constant(types.boolean, False))

    return types.int64(types.int64), generate


@step
def word_at(octets: np.ndarray, position: int) -> int:
    """Return `octets[position:position + 8]`, all of which must exist, as one integer."""
    # Compiled away, except under bounds checks, which cannot see the load itself.
    _ = octets[position], octets[position + 7]
    return _load(octets, position)


@step
def squeeze(word: int) -> int:
    """Pack the two low bits of each byte into sixteen bits."""
    word &= 3 * EVERY_BYTE
    word = (word | word >> 6) & 0x000F000F000F000F
    word = (word | word >> 12) & 0x000000FF000000FF
    return (word | word >> 24) & 0xFFFF


@step
def mix(state: int, word: int) -> int:
    """Fold a word into a 64-bit hash."""
    state = (state ^ word) * 0x2545F4914F6CDD1D
    state ^= (state >> 32) & 0xFFFFFFFF
    state *= 0x369DEA0F31A53F85
    return state ^ ((state >> 29) & 0x7FFFFFFFF)
