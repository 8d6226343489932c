"""Denoising beside a reference, which sets the strand and tells what is off target."""

from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from ..library.batches import Reads
from ..library.trimming import Recipe
from ..runtime.threads import map_samples
from ..sequences.cutting import cut
from ..variants.accounts import account_for
from ..variants.denoising import judge_sample
from ..variants.fates import KEPT, LOW_QUALITY, NO_PRIMER, OFF_TARGET, RARE, Judged
from ..variants.masking import believable_bases
from ..variants.table import SampleVariants
from .classification import UNASSIGNED, Classifier


def denoise_on_target(
    samples: Mapping[str, Reads],
    recipe: Recipe,
    classifier: Classifier | None,
    jobs: int,
    pooled: bool = False,
) -> dict[str, SampleVariants]:
    recipe = replace(recipe, reference_votes=classifier.votes if classifier else None)

    def denoise_one(name: str, jobs: int) -> SampleVariants:
        judged, set_aside = judge_sample(samples[name], recipe, jobs)
        if classifier:
            judged = {n: _against_reference(each, classifier, jobs) for n, each in judged.items()}
        return account_for(judged, set_aside, recipe, pooled)

    return map_samples(denoise_one, list(samples), jobs)


def _against_reference(judged: Judged, classifier: Classifier, jobs: int) -> Judged:
    """Turn the variants to the reference's strand, and set aside what matches nothing."""
    variants = judged.variants
    fates, turned = judged.fates.copy(), np.zeros(len(judged.fates), bool)
    rows = np.flatnonzero(fates == KEPT)
    placed = classifier.place(*believable_bases(variants, rows), jobs)
    fates[rows[placed["reference"] == UNASSIGNED]] = OFF_TARGET
    turned[rows] = placed["turned"]
    # Reads that are set aside anyway are only screened, which costs far less.
    rows = np.flatnonzero(np.isin(fates, (NO_PRIMER, LOW_QUALITY, RARE)))
    fates[rows[~classifier.may_match(cut(variants.sequences, rows), jobs)]] = OFF_TARGET
    return replace(judged, sequences=cut(judged.sequences, flipped=turned), fates=fates)
