"""Slow, plain ways to do what the kernels do, and made-up reads to try them on."""

import numpy as np

from q2_quikr.composition import ScoredSequences, Sequences
from q2_quikr.sequences.packed import pack
from q2_quikr.variants.errors import model_from_qualities

# Qualities that say Q37 and are taken at their word.
GOOD_READS = model_from_qualities(np.bincount([36, 37, 38] * 1000, minlength=256), False)


def scored(texts, qualities=None):
    sequences = Sequences.from_text(texts)
    if qualities is None:
        return ScoredSequences.of(sequences)
    return ScoredSequences(
        sequences.codes, sequences.offsets, np.concatenate(qualities).astype(np.uint8)
    )


def packed(texts, qualities=None):
    return pack(scored(texts, qualities))


def edited(rng, text, edits, kinds="sid"):
    """Substitute, insert and delete, away from the ends and from each other."""
    letters = list(text)
    for place in sorted(rng.choice(range(15, len(text) - 15, 6), edits, replace=False))[::-1]:
        other = "CGTA"["ACGT".index(letters[place])]
        letters[place] = {"s": other, "i": other + letters[place], "d": ""}[rng.choice(list(kinds))]
    return "".join(letters)


def edit_distance(a, b):
    row = np.arange(len(b) + 1)
    codes = np.array(list(b))
    for number, letter in enumerate(a, 1):
        steps = np.append(number, np.minimum(row[1:] + 1, row[:-1] + (codes != letter)))
        row = np.minimum.accumulate(steps - np.arange(len(steps))) + np.arange(len(steps))
    return row[-1]
