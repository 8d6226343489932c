"""Telling junk, such as host DNA, without a search. A large reference holds nearly every 8-mer."""

import numpy as np

from ...runtime.jit import kernel_in_place
from ...sequences.codes import Sequences
from ..tuning import LEAST_SCREENED
from .index import Index, Sampler, new_sampler, sample


def is_screening(index: Index) -> bool:
    return len(index.references) >= LEAST_SCREENED


def share_long_words(index: Index, queries: Sequences) -> np.ndarray:
    """Mark the queries with two sampled 16-mers in a row that references hold. Chance gives one."""
    marks, sampler = np.zeros(len(queries), bool), new_sampler(queries.lengths.max(initial=0))
    _screen(index, queries.codes, queries.offsets, sampler, marks)
    return marks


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
