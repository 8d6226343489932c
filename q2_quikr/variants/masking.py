"""Variants as they should be compared with anything else: without the bases that are doubtful."""

import numpy as np

from ..sequences.codes import AMBIGUOUS, Sequences
from ..sequences.cutting import cut
from ..sequences.packed import FAIR, GOOD, LEAST_QUALITY, POOR, pack, summaries
from .finding import Variants
from .tuning import MOST_HIDDEN


def believable_bases(variants: Variants, rows: np.ndarray) -> tuple[Sequences, np.ndarray]:
    """Return some variants with their poor bases ambiguous, and the errors a base that are left."""
    sequences, rates = cut(variants.sequences, rows), variants.model.rates
    grades = summaries(pack(sequences)).bases
    poor, fair, bases = grades[:, POOR], grades[:, FAIR], grades[:, POOR:].sum(axis=1)
    hidden = poor <= MOST_HIDDEN * bases
    if poor.any():
        is_poor = sequences.qualities < LEAST_QUALITY[FAIR]
        sequences.codes[is_poor & np.repeat(hidden, sequences.lengths)] = AMBIGUOUS
    # In a consensus, a good base is one that several reads agree on.
    good = grades[:, GOOD] * (variants.reads[rows] == 1)
    errors = poor * ~hidden * rates[POOR] + fair * rates[FAIR] + good * rates[GOOD]
    return Sequences(sequences.codes, sequences.offsets), errors / np.maximum(
        bases - poor * hidden, 1
    )
