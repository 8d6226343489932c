"""Whether each source is in a sink, and why a sink needs care."""

from collections.abc import Sequence
from itertools import compress

import numpy as np
from scipy import sparse

from ..defaults import sources as defaults
from . import tuning
from .posterior import Posterior
from .samples import Sample, summed, values_at

# Each flag's code, and what its wording goes on to say.
Flags = dict[str, str]

# Bhattacharyya coefficient from which two sources are reported as alike.
_ALIKE = 0.9
# Smaller shares are not worth a flag.
_NOTICEABLE_SHARE, _NOTICEABLE_LOOK_ALIKE = 0.01, 0.1
_LITTLE_OVERLAP = 0.05
_LIKELY_CAUSE = "another environment, or features from another region, trimming or reference"


def worded(flags: Flags) -> list[str]:
    """Put flags in words.

    >>> worded({"shallow": ": 12 reads"})
    ['shallow: 12 reads']
    """
    return [defaults.FLAGS[code] + detail for code, detail in flags.items()]


def depth_flags(reads: int, rarefaction_depth: int) -> Flags:
    if not reads:
        return {"empty": ": 0 reads"}
    if reads < rarefaction_depth:
        return {"not-rarefied": f" to {rarefaction_depth}: all {reads} reads used"}
    return {"shallow": f": {reads} reads"} if reads < defaults.FEW_READS else {}


def overlap_flags(sink: Sample, sources: Sequence[Sample]) -> Flags:
    held = summed(sources).features
    shared = values_at(sink.features, held, np.ones(len(held))) > 0
    if not shared.any():
        return {"no-overlap": f": {_LIKELY_CAUSE}"}
    by_features = shared.sum() / min(len(held), len(shared))
    by_reads = sink.counts[shared].sum() / sink.reads
    if by_features <= _LITTLE_OVERLAP or (shared.sum() == 1 and by_reads <= _LITTLE_OVERLAP):
        return {"little-overlap": f": {shared.sum()} of {len(shared)} features, so {_LIKELY_CAUSE}"}
    return {}


def fit_flags(posterior: Posterior, names: Sequence[str], alike: Sequence[Sequence[int]]) -> Flags:
    """`names` and `alike` have an entry for each source."""
    flags = {}
    if any(each and posterior.mean[place] > _NOTICEABLE_SHARE for place, each in enumerate(alike)):
        flags["alike"] = ""
    resembled = _resembled(posterior) & (posterior.look_alike > _NOTICEABLE_LOOK_ALIKE)
    if resembled.any():
        flags["resembles"] = f": {', '.join(compress(names, resembled))}"
    if posterior.rhat.max() > defaults.UNSETTLED_RHAT:
        flags["unsettled"] = f" by {posterior.chain_gap.max():.2f}"
    widths = (posterior.high - posterior.low)[:-1]
    if widths.max(initial=0) > defaults.WIDE_INTERVAL:
        place = widths.argmax()
        ends = f"{posterior.low[place]:.2f} to {posterior.high[place]:.2f}"
        flags["wide"] = f" for {names[place]}: {ends}"
    return flags


def verdicts(posterior: Posterior, flags: Flags, detection_limit: float) -> list[str]:
    """Call each source. A blank and the Unknown have no evidence, so their interval decides."""
    stands_out = (posterior.rivals == 0) | (posterior.p_value <= tuning.RIVALS)
    needed = (posterior.evidence >= tuning.EVIDENCE) & stands_out & ~_resembled(posterior)
    needed &= posterior.mean >= tuning.TRACE * detection_limit
    present = np.where(np.isnan(posterior.evidence), posterior.low >= detection_limit, needed)
    absent = posterior.high < detection_limit
    # Features that may not be comparable show neither that a source is missing, nor an Unknown.
    if "little-overlap" in flags:
        present[-1], absent[:] = False, False
    calls = [defaults.PRESENT, defaults.ABSENT]
    return np.select([present, absent], calls, defaults.UNDETERMINED).tolist()


def _resembled(posterior: Posterior) -> np.ndarray:
    return posterior.look_alike > posterior.mean


def alike_sources(sources: Sequence[Sample]) -> list[list[int]]:
    """Return, for each source, the others that are too alike to separate from it."""
    roots = sparse.csr_matrix(
        (
            np.concatenate([np.sqrt(each.counts / max(each.reads, 1)) for each in sources]),
            np.concatenate([each.features for each in sources]),
            np.cumsum([0, *(len(each.features) for each in sources)]),
        )
    )
    affinity = (roots @ roots.T).toarray()
    np.fill_diagonal(affinity, 0)
    return [np.flatnonzero(row >= _ALIKE).tolist() for row in affinity]
