"""What sets a blank apart from other sources: it holds some of the samples, by leakage."""

import re

import numpy as np

_BLANK = re.compile(
    r"(?<![a-z])(blanks?|ntcs?|kitome|no.?template"
    r"|(neg(ative)?|extraction|pcr|kit|reagent).?(controls?|ctrls?))(?![a-z])",
    re.IGNORECASE,
)
# A feature that leaked is this much richer in the sink than in the blank, in this many reads.
_RICHER, _LEAST_READS, _LEAST_SHARE = 1.5, 10, 0.002


def is_blank(source: str) -> bool:
    """Tell a blank by its name.

    >>> [is_blank(name) for name in ("Blank_2", "negative control", "healthy control", "blanket")]
    [True, True, False, False]
    """
    return bool(_BLANK.search(source))


def leaked_features(counts: np.ndarray, blank_abundance: np.ndarray) -> np.ndarray:
    """Mark the features of a sink that a blank cannot have given it.

    A blank is all contamination, so no sample is richer in a contaminant than the blank is.
    """
    shares = counts / counts.sum()
    return (counts >= _LEAST_READS) & (shares > np.maximum(_RICHER * blank_abundance, _LEAST_SHARE))
