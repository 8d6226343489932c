"""What a group's reads can tell of each base, and how many of them errors could mislead there."""

import numpy as np

from ..runtime.jit import step
from ..sequences.codes import AMBIGUOUS
from ..sequences.packed import GOOD, POOR
from .errors import ErrorModel
from .pileup import DELETION, KINDS, Pileup
from .tuning import HOT_SPOT, HOT_SPOT_GAPS, LEAST_BOUND, MOST_BOUND, WELL_COVERED

# `proneness` is an error rate that is known of this base in particular, or else 0.
SITE = np.dtype(
    [*((name, np.int64) for name in ("grade", "reads", "run")), ("proneness", np.float64)]
)


@step
def describe_sites(pileup: Pileup, group: int, sites: np.ndarray) -> int:
    """Set each base's telling grade, the reads that reach it, and the homopolymer up to there."""
    first, run = pileup.positions[group], 0
    count = pileup.positions[group + 1] - first
    for position in range(count):
        coverage, code = pileup.coverage[first + position], pileup.centres[first + position]
        grade = GOOD
        while grade > POOR and coverage[grade] < WELL_COVERED * coverage[POOR]:
            grade -= 1
        site = sites[position]
        site["grade"], site["reads"] = GOOD + 1 if code == AMBIGUOUS else grade, coverage[grade]
        # A gap in a homopolymer is put at its last base, or just after it.
        before, run = (
            run,
            run + 1 if position and code == pileup.centres[first + position - 1] else 1,
        )
        site["run"] = max(before, run)
    sites[count]["grade"] = GOOD + 1
    return count


@step
def bound_of(model: ErrorModel, sites: np.ndarray, allele: int) -> float:
    """Return the largest share of reads that errors could give an allele."""
    site = sites[allele // KINDS]
    gaps = model.gap_rate * (site["run"] ** 2 + 2 if allele % KINDS >= DELETION else 1)
    bound = HOT_SPOT * model.rates[site["grade"]] + HOT_SPOT_GAPS * gaps
    return min(max(bound, HOT_SPOT * site["proneness"], LEAST_BOUND), MOST_BOUND)


def usual_bound(model: ErrorModel) -> float:
    """Return that of a substitution at an ordinary base, which the reads cover well."""
    return max(HOT_SPOT * model.rates[GOOD] + HOT_SPOT_GAPS * model.gap_rate, LEAST_BOUND)
