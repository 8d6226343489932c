"""Telling junk, such as host DNA, without a search. A large reference holds nearly every 8-mer."""

import numpy as np

from ...runtime.jit import kernel_in_place
from ...runtime.threads import map_in_threads, slices
from ...sequences.codes import Sequences
from ...sequences.cutting import cut
from ..tuning import LEAST_SCREENED
from .index import Index, Sampler, new_sampler, sample

_ROWS_PER_TASK = 8192


def is_screening(index: Index) -> bool:
    return len(index.references) >= LEAST_SCREENED


def share_long_words(
    index: Index, sequences: Sequences, rows: np.ndarray, turned: bool = False, jobs: int = 1
) -> np.ndarray:
    """Mark the rows with two long words in a row that references hold. Chance gives one."""

    def screen(part: slice) -> np.ndarray:
        some = cut(sequences, rows[part], flipped=turned)
        marks, sampler = np.zeros(len(some), bool), new_sampler(some.lengths.max(initial=0))
        _screen(index, some.codes, some.offsets, sampler, marks)
        return marks

    return np.concatenate(list(map_in_threads(screen, slices(len(rows), _ROWS_PER_TASK), jobs)))


@kernel_in_place
def _screen(
    index: Index, codes: np.ndarray, offsets: np.ndarray, sampler: Sampler, marks: np.ndarray
) -> None:
    for query in range(len(marks)):
        before = False
        for place in range(sample(codes[offsets[query] : offsets[query + 1]], index, sampler)):
            bits = sampler.bits[place]
            here = (index.seen[sampler.words[place]] & bits == bits) & (bits != 0)
            marks[query] |= before & here
            before = here
