"""What PCR and the sequencer do to a template."""

import numpy as np

from ..runtime.jit import kernel

# A run of n bases is read as Normal(n, intercept + slope * n) of them (Balzer et al. 2010).
_RUN_SD_INTERCEPT = 0.03494
_RUN_SD_SLOPE = 0.06856
# A half-made copy primes on another template where the two share this many bases in a row,
_ANNEALING_BASES = 10
# no further apart than insertions and deletions usually move the same site of a marker gene.
_MAX_SHIFT = 60


@kernel
def sequence_reads(
    codes: np.ndarray,
    offsets: np.ndarray,
    origins: np.ndarray,
    partners: np.ndarray,
    lengths: np.ndarray,
    substitution_rate: float,
    homopolymer_errors: bool,
    random: np.random.Generator,
) -> tuple[np.ndarray, np.ndarray]:
    """Return the codes and offsets of a read per origin, a chimera where its partner differs."""
    reads = np.empty(lengths.sum(), np.uint8)
    ends = np.zeros(len(origins) + 1, np.int64)
    for index in range(len(origins)):
        origin, partner = origins[index], partners[index]
        molecule = codes[offsets[origin] : offsets[origin + 1]]
        if partner != origin:
            other = codes[offsets[partner] : offsets[partner + 1]]
            molecule = _chimera(molecule, other, lengths[index], random)
        room = reads[ends[index] : ends[index] + lengths[index]]
        if homopolymer_errors:
            length = _copy_by_runs(molecule, room, random)
        else:
            length = min(len(molecule), len(room))
            room[:length] = molecule[:length]
        ends[index + 1] = ends[index] + length
    _substitute(reads[: ends[-1]], substitution_rate, random)
    return reads[: ends[-1]], ends


@kernel
def _chimera(
    first: np.ndarray, second: np.ndarray, read_length: int, random: np.random.Generator
) -> np.ndarray:
    """Switch templates within the read, at the first shared word from a random place on."""
    span = min(len(first), len(second), read_length)
    drawn = 1 + int(random.random() * (span - 1))
    for step in range(span):
        leave = (drawn + step) % span
        join = _annealing_site(first, leave, second)
        if join >= 0:
            return np.concatenate((first[:leave], second[join:]))
    return np.concatenate((first[:drawn], second[drawn:]))


@kernel
def _annealing_site(first: np.ndarray, end: int, second: np.ndarray) -> int:
    """Return where the word that ends at `end` ends in `second`, or -1."""
    if end < _ANNEALING_BASES:
        return -1
    lowest = max(_ANNEALING_BASES, end - _MAX_SHIFT)
    for site in range(lowest, min(len(second), end + _MAX_SHIFT) + 1):
        shared = 0
        while shared < _ANNEALING_BASES and first[end - 1 - shared] == second[site - 1 - shared]:
            shared += 1
        if shared == _ANNEALING_BASES:
            return site
    return -1


@kernel
def _copy_by_runs(molecule: np.ndarray, room: np.ndarray, random: np.random.Generator) -> int:
    """Copy until either ends, misjudging the length of runs; return the bases written."""
    start = written = 0
    while start < len(molecule) and written < len(room):
        run = 1
        while start + run < len(molecule) and molecule[start + run] == molecule[start]:
            run += 1
        called = run
        if run > 1:
            spread = _RUN_SD_INTERCEPT + _RUN_SD_SLOPE * run
            called = max(1, int(run + spread * random.standard_normal() + 0.5))
        for _ in range(min(called, len(room) - written)):
            room[written] = molecule[start]
            written += 1
        start += run
    return written


@kernel
def _substitute(bases: np.ndarray, rate: float, random: np.random.Generator) -> None:
    if rate == 0:
        return
    # Drawing the gaps between errors costs a draw per error, not per base. The position is a
    # float because a tiny rate makes gaps that no integer holds.
    scale = -1 / np.log1p(-rate)
    position = np.floor(scale * random.standard_exponential())
    while position < len(bases):
        bases[int(position)] = (bases[int(position)] + 1 + int(3 * random.random())) % 4
        position += 1 + np.floor(scale * random.standard_exponential())
