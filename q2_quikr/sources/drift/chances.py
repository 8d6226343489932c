"""The chance of a count whose mean is multiplied by a heavy-tailed factor, as a table.

The leading bits of a floating-point number are a rough logarithm, which costs nothing. They index
the table: by eighths of a doubling for the median count, and by halves for the variance.
"""

from functools import cache

import numpy as np
from scipy import fft
from scipy.special import gammaln

from ...runtime.jit import hot_step

EQUAL, BELOW, READS_BELOW = range(3)

_MEDIAN_SHIFT, _VARIANCE_SHIFT = 20, 22
# Medians run from 2^-48 to 2^16, and variances from 2^-9 to 2^5.
_FIRST_PLACE, _PLACES = (127 - 48) * 8, 64 * 8
_FIRST_ROW, _ROWS = (127 - 9) * 2, 14 * 2
# Chances are summed over log means at this spacing and up to this far from the median.
_PER_UNIT, _REACH = 16, 24
# Below this, a Fourier transform's rounding shows.
_LEAST_CHANCE = 1e-14
# The bits of 1, and those below the exponent's.
_ONE, _FRACTION = 127 << 23, (1 << 23) - 1
_DOUBLING, _LOG_2, _BULGE, _FARTHEST = np.array([1 << 23, np.log(2), 0.345, 30], np.float32)


def _middles(first: int, count: int, shift: int) -> np.ndarray:
    bits = ((2 * (first + np.arange(count)) + 1) << (shift - 1)).astype(np.int32)
    return bits.view(np.float32).astype(float)


MEDIANS = _middles(_FIRST_PLACE, _PLACES, _MEDIAN_SHIFT)
VARIANCES = _middles(_FIRST_ROW, _ROWS, _VARIANCE_SHIFT)


@hot_step
def place_of(median: float) -> int:
    """Return the nearest of `MEDIANS`."""
    place = (np.float32(median).view(np.int32) >> _MEDIAN_SHIFT) - _FIRST_PLACE
    return min(max(int(place), 0), _PLACES - 1)


@hot_step
def cell_of(median: float, variance: float) -> int:
    """Number the nearest of `VARIANCES` and of `MEDIANS`, the medians running fastest."""
    row = (np.float32(variance).view(np.int32) >> _VARIANCE_SHIFT) - _FIRST_ROW
    return min(max(int(row), 0), _ROWS - 1) * _PLACES + place_of(median)


@hot_step
def rough_log(value: float) -> float:
    """Return a logarithm to within 0.006, from a number's bits and a parabola between doublings."""
    bits = np.float32(value).view(np.int32)
    between = np.float32(np.int32(bits & _FRACTION)) / _DOUBLING
    doublings = np.float32(np.int32(bits - _ONE)) / _DOUBLING
    return _LOG_2 * (doublings + _BULGE * (between - between * between))


@hot_step
def rough_exp(log: float) -> np.float32:
    """Undo `rough_log`, to within 0.4%. The result stays far inside single precision."""
    doublings = np.minimum(np.maximum(np.float32(log) / _LOG_2, -_FARTHEST), _FARTHEST)
    between = doublings - np.floor(doublings)
    doublings -= _BULGE * (between - between * between)
    return np.int32(np.int32(doublings * _DOUBLING) + _ONE).view(np.float32)


@cache
def count_chances(cap: int, tail: float, variance: float | None = None) -> np.ndarray:
    """Return a table by count, by `cell_of`, and then the three columns named above.

    They are the chance of just that count, the chance of less, and the sum over lesser counts of
    count times chance. The count is Poisson, and the log of its mean is Student's t.
    A table for just one `variance` is by `place_of`.
    """
    reach, log_medians = _REACH * _PER_UNIT, np.log(MEDIANS)
    steps = np.rint((log_medians - log_medians[0]) * _PER_UNIT).astype(int)
    rates = (
        log_medians[0]
        + (np.arange(fft.next_fast_len(steps[-1] + 2 * reach + 1)) - reach) / _PER_UNIT
    )
    counts = np.arange(cap + 1)[:, None]
    poisson = np.exp(counts * rates - np.exp(rates) - gammaln(counts + 1))
    shifts = np.arange(-reach, reach + 1) / _PER_UNIT
    variances = VARIANCES if variance is None else np.array([variance])
    factors = (1 + shifts**2 / (variances[:, None] * tail)) ** (-(tail + 1) / 2)
    factors /= factors.sum(axis=1, keepdims=True)
    product = fft.rfft(poisson)[:, None] * fft.rfft(factors, len(rates))
    equal = np.maximum(fft.irfft(product, len(rates))[..., 2 * reach + steps], _LEAST_CHANCE)
    reads = counts[..., None] * equal
    columns = [equal, equal.cumsum(axis=0) - equal, reads.cumsum(axis=0) - reads]
    return np.stack(columns, axis=-1).reshape(cap + 1, -1, 3).astype(np.float32, order="C")
