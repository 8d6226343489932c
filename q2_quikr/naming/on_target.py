"""Denoising beside a reference, which sets the strand and tells what is off target."""

from collections.abc import Mapping

import numpy as np

from ..library.batches import Reads
from ..runtime.threads import map_samples
from ..sequences.cutting import cut
from ..variants.denoising import TrimSettings, account_for, judge_sample
from ..variants.fates import KEPT, LOW_QUALITY, NO_PRIMER, OFF_TARGET, RARE, Judged
from ..variants.finding import Variants
from ..variants.masking import believable_bases
from ..variants.table import SampleVariants
from .classification import UNASSIGNED, Classifier


def denoise_on_target(
    samples: Mapping[str, Reads], classifier: Classifier | None, settings: TrimSettings, jobs: int
) -> dict[str, SampleVariants]:
    def denoise_one(name: str, jobs: int) -> SampleVariants:
        votes = classifier.votes if classifier else None
        variants, judged = judge_sample(samples[name], settings, votes, jobs)
        if classifier:
            judged = _against_reference(judged, variants, classifier, jobs)
        return account_for(name, variants, judged, settings)

    return map_samples(denoise_one, list(samples), jobs)


def _against_reference(
    judged: Judged, variants: Variants, classifier: Classifier, jobs: int
) -> Judged:
    """Turn the variants to the reference's strand, and set aside what matches nothing."""
    fates, turned = judged.fates.copy(), np.zeros(len(judged.fates), bool)
    rows = np.flatnonzero(fates == KEPT)
    placed = classifier.place(*believable_bases(variants, rows), jobs)
    fates[rows[placed["reference"] == UNASSIGNED]] = OFF_TARGET
    turned[rows] = placed["turned"]
    # Reads that are set aside anyway are only screened, which costs far less.
    rows = np.flatnonzero(np.isin(fates, (NO_PRIMER, LOW_QUALITY, RARE)))
    fates[rows[~classifier.may_match(cut(variants.sequences, rows), jobs)]] = OFF_TARGET
    return Judged(cut(judged.sequences, flipped=turned), fates)
