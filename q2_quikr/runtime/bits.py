"""Single machine instructions that numba has no name for, on signed 64-bit words.

Each is written twice: as the Python that says what it does, which runs under NUMBA_DISABLE_JIT,
and as the LLVM that kernels get. LLVM picks whatever instruction the processor has.
"""

from collections.abc import Callable
from typing import Any, cast

import numpy as np
from llvmlite import ir
from numba import config, extending, types

from .jit import Function, inline, step

WORD = 64
_ALL = (1 << WORD) - 1
_I8, _I32, _I64 = ir.IntType(8), ir.IntType(32), ir.IntType(WORD)
_BYTES = ir.VectorType(_I8, WORD)
_NO_BYTES = _BYTES([0] * WORD)
_FALSE = ir.Constant(ir.IntType(1), 0)


def _instruction(emit: Callable[..., Any]) -> Callable[[Function], Function]:
    """In kernels, replace a function by `emit(builder, *words)`. An array comes as its address."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        values = zip(signature.args[0], ir_values(builder, arguments[0]), strict=True)
        return emit(builder, *(lowered(context, builder, kind, value) for kind, value in values))

    def ir_values(builder: Any, packed: Any) -> list[Any]:
        return [builder.extract_value(packed, place) for place in range(len(packed.type))]

    def lowered(context: Any, builder: Any, kind: Any, value: Any) -> Any:
        if isinstance(kind, types.Array):
            return context.make_array(kind)(context, builder, value).data
        return context.cast(builder, value, kind, types.int64)

    def typed(typing_context: Any, *kinds: Any) -> Any:
        plain = [types.unliteral(kind) for kind in kinds]
        return types.int64(types.StarArgTuple.from_types(plain)), generate

    def replace(function: Function) -> Function:
        return (
            function if vars(config)["DISABLE_JIT"] else cast(Function, extending.intrinsic(typed))
        )

    return replace


def _signed(word: int) -> int:
    return ((word & _ALL) ^ 1 << WORD - 1) - (1 << WORD - 1)


def _call(builder: Any, name: str, result: Any, *arguments: Any) -> Any:
    signature = ir.FunctionType(result, [argument.type for argument in arguments])
    return builder.call(builder.module.declare_intrinsic(name, fnty=signature), arguments)


@_instruction(lambda builder, word: builder.ctpop(word))
def count_ones(word: int) -> int:
    return (int(word) & _ALL).bit_count()


@_instruction(lambda builder, word: builder.cttz(word, _FALSE))
def trailing_zeros(word: int) -> int:
    """Return the place of the lowest one; 64 for zero."""
    return (int(word) & -int(word)).bit_length() - 1 if word else WORD


@_instruction(lambda builder, word: builder.and_(word, builder.sub(word, _I64(1))))
def without_lowest_one(word: int) -> int:
    """Subtracting 1 flips the lowest one and the zeros below it, and nothing else."""
    return _signed(int(word) & int(word) - 1)


@_instruction(lambda builder, a, b: builder.mul(a, b))
def wrapping_product(a: int, b: int) -> int:
    return _signed(int(a) * int(b))


@_instruction(lambda builder, low, high, by: _call(builder, "llvm.fshr.i64", _I64, high, low, by))
def splice(low: int, high: int, start: int) -> int:
    """Return 64 bits of two words laid end to end, from bit `start % 64` of the first."""
    return _signed((int(high) << WORD | int(low) & _ALL) >> int(start) % WORD)


def _emit_prefetch(builder: Any, array: Any, position: Any) -> Any:
    address = builder.bitcast(builder.gep(array, [position]), _I8.as_pointer())
    _call(builder, "llvm.prefetch.p0", ir.VoidType(), address, _I32(0), _I32(3), _I32(1))
    return _I64(0)


@_instruction(_emit_prefetch)
def prefetch(array: np.ndarray, position: int) -> int:
    """Start fetching `array.flat[position]` into the cache. Any position is safe."""
    return 0


def _emit_set_bits(builder: Any, words: Any, position: Any, bits: Any) -> Any:
    return builder.atomic_rmw("or", builder.gep(words, [position]), bits, "monotonic")


@_instruction(_emit_set_bits)
def set_bits(words: np.ndarray, position: int, bits: int) -> int:
    """Set bits of a word without losing those that another thread sets. Return the old word."""
    old, words[position] = words[position], words[position] | bits
    return old


def _address(builder: Any, octets: Any, position: Any, kind: Any = _BYTES) -> Any:
    return builder.bitcast(builder.gep(octets, [position]), kind.as_pointer())


def _load(builder: Any, octets: Any, position: Any, kind: Any = _BYTES) -> Any:
    return builder.load(_address(builder, octets, position, kind), align=1)


def _word_of(marks: np.ndarray) -> int:
    return int(np.packbits(marks, bitorder="little").view("<i8")[0])


def _emit_word_at(builder: Any, octets: Any, position: Any) -> Any:
    return _load(builder, octets, position, _I64)


@_instruction(_emit_word_at)
def _word_at(octets: np.ndarray, position: int) -> int:
    return int(octets[position : position + 8].view("<i8")[0])


@inline
def word_at(octets: np.ndarray, position: int) -> int:
    """Return eight bytes as a word, the first of them lowest."""
    _ = octets[position], octets[position + 7]
    return _word_at(octets, position)


def _emit_interleave(builder: Any, octets: Any, position: Any, *words: Any) -> Any:
    result = _NO_BYTES
    for place, word in enumerate(words):
        marks = builder.bitcast(word, ir.VectorType(ir.IntType(1), WORD))
        result = builder.or_(result, builder.select(marks, _BYTES([1 << place] * WORD), _NO_BYTES))
    builder.store(result, _address(builder, octets, position), align=1)
    return _I64(0)


@_instruction(_emit_interleave)
def _interleave(octets: np.ndarray, position: int, *words: int) -> int:
    planes = np.unpackbits(np.array(words, "<i8")[:, None].view(np.uint8), 1, bitorder="little")
    octets[position : position + WORD] = np.packbits(planes, 0, bitorder="little")[0]
    return 0


@inline
def interleave(octets: np.ndarray, position: int, words: tuple[int, int, int, int]) -> None:
    """Write 64 bytes at once: bit `j` of `octets[position + i]` is bit `i` of word `j`."""
    _ = octets[position], octets[position + WORD - 1]
    _interleave(octets, position, words[0], words[1], words[2], words[3])


def _emit_meeting(builder: Any, a: Any, a_position: Any, b: Any, b_position: Any) -> Any:
    both = builder.and_(_load(builder, a, a_position), _load(builder, b, b_position))
    return builder.bitcast(builder.icmp_unsigned("!=", both, _NO_BYTES), _I64)


@_instruction(_emit_meeting)
def _meeting(a: np.ndarray, a_position: int, b: np.ndarray, b_position: int) -> int:
    return _word_of((a[a_position:][:WORD] & b[b_position:][:WORD]) != 0)


@inline
def bytes_meeting(a: np.ndarray, a_position: int, b: np.ndarray, b_position: int) -> int:
    """Test 64 pairs of bytes at once: bit `i` says if the `i`th of each have a bit in common."""
    _ = a[a_position], a[a_position + WORD - 1], b[b_position], b[b_position + WORD - 1]
    return _meeting(a, a_position, b, b_position)


def _emit_between(builder: Any, octets: Any, position: Any, *bounds: Any) -> Any:
    def repeated(word: Any) -> Any:
        one = builder.insert_element(_BYTES(ir.Undefined), builder.trunc(word, _I8), _I32(0))
        return builder.shuffle_vector(one, one, ir.VectorType(_I32, WORD)([0] * WORD))

    keep, low, high = map(repeated, bounds)
    kept = builder.and_(_load(builder, octets, position), keep)
    # Values below `low` wrap around to large ones, so one comparison tests both bounds.
    inside = builder.icmp_unsigned("<=", builder.sub(kept, low), builder.sub(high, low))
    return builder.bitcast(inside, _I64)


@_instruction(_emit_between)
def _between(octets: np.ndarray, position: int, keep: int, low: int, high: int) -> int:
    kept = octets[position : position + WORD] & np.uint8(keep)
    return _word_of((kept >= low) & (kept <= high))


@inline
def bytes_between(octets: np.ndarray, position: int, keep: int, low: int, high: int) -> int:
    """Test 64 bytes at once: bit `i` says if `low <= octets[position + i] & keep <= high`."""
    # Compiled away, except under bounds checks, which cannot see the load itself.
    _ = octets[position], octets[position + WORD - 1]
    return _between(octets, position, keep, low, high)


@inline
def last_bytes_between(octets: np.ndarray, position: int, keep: int, low: int, high: int) -> int:
    """As `bytes_between`, where fewer than 64 bytes may be left of an array that is `word_long`."""
    early = max(position + WORD - len(octets), 0)
    return splice(bytes_between(octets, position - early, keep, low, high), 0, early)


def word_long(octets: np.ndarray) -> np.ndarray:
    """Pad an array that has fewer than 64 bytes."""
    return octets if len(octets) >= WORD else np.append(octets, np.zeros(WORD, np.uint8))


@_instruction(lambda builder, place: builder.shl(_I64(1), builder.and_(place, _I64(WORD - 1))))
def bit(place: int) -> int:
    """Return a word with only bit `place % 64` set."""
    return _signed(1 << int(place) % WORD)


@step
def low_bits(count: int) -> int:
    """Return a word whose lowest `count` bits are set: none below 0, and all above 64."""
    return -1 if count >= WORD else ~(-1 << max(count, 0))


@step
def mix(state: int, word: int) -> int:
    """Fold a word into a 64-bit hash. A product carries each bit up; a rotation brings it down."""
    state = wrapping_product(state ^ word, 0x2545F4914F6CDD1D)
    return wrapping_product(splice(state, state, 29), 0x369DEA0F31A53F85)
