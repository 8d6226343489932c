"""Raw reads to exact sequence variants."""

from collections import Counter
from collections.abc import Mapping
from dataclasses import replace

import numpy as np

from .. import defaults as common
from ..defaults.composition import POOLINGS
from ..library.batches import Reads
from ..library.fitting import with_layout
from ..library.layout import Layout
from ..library.preparation import inserts_of
from ..library.surveying import SurveySettings
from ..library.trimming import DAMAGED, UNPRIMED, Recipe
from ..library.tuning import RAGGED_READS
from ..runtime.threads import map_samples
from ..sequences.cutting import cut
from .accounts import account_for
from .clustering import UNCLUSTERED, join_nearest
from .dereplication import DistinctReads, dereplicate
from .fates import KEPT, Judged, judge
from .finding import find_variants
from .pooling import pool
from .table import SampleVariants, VariantTable, join_samples


def denoise(
    samples: Mapping[str, Reads],
    layout: Layout | None = None,
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int = 0,
    amplicon: str | None = None,
    jobs: int = common.JOBS,
    pooling: str = POOLINGS[0],
) -> VariantTable:
    """Find the exact sequences in each sample, and how many reads each has.

    Parameters
    ----------
    samples
        The reads of each sample, or a tuple of its first and second mates. Give
        `ScoredSequences` to have qualities used.
    layout
        That of an earlier run of the same library. Without it, these samples are surveyed.
    f_primer, r_primer
        Primers to look for before the published ones, with commas between them.
    trunc_len
        Bases to keep after the primer, of single reads and of mates that do not overlap.
    amplicon
        The name of the only one to keep.
    pooling
        With `study`, a variant of any sample, or of several together, counts from one read.

    Examples
    --------
    >>> from q2_quikr.sequences.codes import Sequences
    >>> true = "".join(np.random.default_rng(0).choice(list("ACGT"), 180))
    >>> variant, error = true[:90] + "A" + true[91:], true[:30] + "C" + true[31:]
    >>> reads = Sequences.from_text([true] * 99 + [variant] * 40 + [error])
    >>> found = denoise({"sample": reads})
    >>> found.sequences == [true, variant], found.counts.toarray().tolist()
    (True, [[100, 40]])
    """
    if pooling not in POOLINGS:
        raise ValueError(f"pooling is {pooling!r}. Give {' or '.join(map(repr, POOLINGS))}.")
    pooled, settings = pooling == "study", SurveySettings(f_primer, r_primer, trunc_len)

    def denoise_all(samples: Mapping[str, Reads], layout: Layout) -> dict[str, SampleVariants]:
        recipe = exact_recipe(layout, amplicon)

        def denoise_one(name: str, jobs: int) -> SampleVariants:
            return account_for(*judge_sample(samples[name], recipe, jobs), recipe, pooled)

        return map_samples(denoise_one, list(samples), jobs)

    found = with_layout(denoise_all, samples, layout, settings, None, jobs)
    return join_samples(pool(found, jobs) if pooled else found)


def exact_recipe(layout: Layout, amplicon: str | None) -> Recipe:
    if layout.fault and not amplicon:
        raise ValueError(layout.fault)
    return Recipe(layout, wanted=layout.number_of(amplicon))


def judge_sample(reads: Reads, recipe: Recipe, jobs: int) -> tuple[dict[int, Judged], Counter[int]]:
    """Return the variants of each amplicon, and the reads that were set aside as they were cut."""
    layout, judged = recipe.layout, {}
    sample = dereplicate(inserts_of(reads, recipe, jobs), jobs)
    set_aside = sample.set_aside
    for number, distinct in sample.groups.items():
        if number < DAMAGED:
            amplicon = layout.amplicons[number]
            variants = find_variants(distinct, recipe, amplicon, jobs)
            judged[number] = judge(variants, amplicon, layout)
        elif number - DAMAGED in judged:
            judged[number - DAMAGED], strangers = _with_pieces(
                judged[number - DAMAGED], distinct, jobs
            )
            set_aside[UNPRIMED] += strangers
        else:
            set_aside[UNPRIMED] += int(distinct.copies.sum())
    ragged = any(
        layout.amplicons[number].usual_length
        and each.variants.reads @ each.ragged
        > RAGGED_READS * (each.variants.reads @ (each.fates == KEPT))
        for number, each in judged.items()
    )
    if ragged and not recipe.ragged:
        return judge_sample(reads, replace(recipe, ragged=True), jobs)
    return judged, set_aside


def _with_pieces(judged: Judged, pieces: DistinctReads, jobs: int) -> tuple[Judged, int]:
    """Count the reads that broke off as the kept variants that they match. Return the rest too."""
    variants, kept = judged.variants, np.flatnonzero(judged.fates == KEPT)
    nearest = join_nearest(
        cut(variants.sequences, kept), pieces.packed, variants.model, jobs
    ).of_read
    joined = nearest != UNCLUSTERED
    gained = np.bincount(kept[nearest[joined]], pieces.copies[joined], len(variants.reads))
    variants = replace(variants, reads=variants.reads + gained.astype(np.int64))
    return replace(judged, variants=variants), int(pieces.copies[~joined].sum())
