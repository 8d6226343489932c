"""Why a run cannot be denoised, if that is so."""

import numpy as np

from ..runtime.messages import first_few
from ..sequences.cutting import cut
from ..sequences.strands import spread
from . import tuning
from .columns import twins_of
from .fragments import share_of_fragments
from .layout import Layout
from .molecule_ends import MoleculeEnds
from .phix import is_phix
from .sampling import Pool
from .trimming import Recipe, Trimmed, trim


def fault_of(pool: Pool, ends: MoleculeEnds, trimmed: Trimmed, layout: Layout, wanted: bool) -> str:
    """Primers that were given and found are the user's word on what is `wanted`."""
    return _read_from_either_end(pool, trimmed, layout) or (
        "" if wanted else _uncut(pool, ends, trimmed.is_cut_well, layout)
    )


def _samples_with(pool: Pool, marked: np.ndarray) -> str:
    names = sorted(pool.names[each] for each in np.unique(pool.samples[marked]))
    return first_few(names, len(names))


def _read_from_either_end(pool: Pool, trimmed: Trimmed, layout: Layout) -> str:
    """Say so if single reads start at either primer, and mostly stop before the other."""
    for number, amplicon in enumerate(() if layout.paired else layout.amplicons):
        own = trimmed.is_cut_well & (trimmed.groups == number)
        own &= (trimmed.inserts.lengths == amplicon.length) & (not amplicon.insert_length)
        mixed = len(amplicon.primers) == 2 and tuning.FLANKED < amplicon.turned < 1 - tuning.FLANKED
        if mixed and pool.share(own) > 0.5:
            return (
                f"The reads of {amplicon.name} start at either primer and stop "
                f"before the other, in samples {_samples_with(pool, own)}. Each organism would "
                "have two variants. Import both mates, or use `reconstruct` or `profile`, which "
                "need no exact ends."
            )
    return ""


def fragmented(pool: Pool, ends: MoleculeEnds, layout: Layout) -> str:
    """Say so if reads start too raggedly for any word to cut them alike."""
    if not any(each.anchors for each in layout.amplicons):
        return ""
    real = ends.seen[: len(pool)] & ~is_phix(pool.mates[0])
    rows = np.flatnonzero(real)
    share = share_of_fragments(cut(pool.mates[0], rows[spread(len(rows), tuning.FRAGMENT_READS)]))
    if share <= tuning.MOST_FRAGMENTS:
        return ""
    return (
        f"{share:.0%} of the run's reads start somewhere inside their gene, in samples "
        f"{_samples_with(pool, real)}. So do those of a library that was sheared or tagmented, "
        "as by Nextera XT or Nanopore's rapid kits. Such pieces would give one organism many "
        "variants. Use `reconstruct` or `profile`, which need no exact ends."
    )


def _uncut(pool: Pool, ends: MoleculeEnds, cut_well: np.ndarray, layout: Layout) -> str:
    """Say so if most reads that are like others, and so no junk, would be lost."""
    if pool.share(cut_well) > 0.5:
        return ""
    first = pool.mates[0]
    twins, _ = twins_of(first, tuning.LEAD)
    real = ends.seen[: len(pool)] & (np.bincount(twins)[twins] > 2) & ~is_phix(first)
    real &= ~trim(pool.mates, Recipe(layout, exact=False)).is_dimer
    # A read that broke off still counts, if others of its organism did not.
    lost = real & ~cut_well & ~(layout.noisy & (np.bincount(twins, cut_well)[twins] > 0))
    if np.count_nonzero(lost) < tuning.LEAST_POOLED or 2 * pool.share(lost) <= pool.share(real):
        return ""
    concerned = 2 * pool.shares_by_sample(lost) > pool.shares_by_sample(real)
    names = sorted(name for name, is_so in zip(pool.names, concerned, strict=True) if is_so)
    way = "import the first mates alone" if layout.paired else "give trunc_len"
    return (
        f"{pool.share(lost) / pool.share(real):.0%} of the run's amplicon reads cannot be cut as "
        f"the rest are ({', '.join(each.name for each in layout.amplicons[:5])}), in samples "
        f"{first_few(names, len(names))}. They lack a primer, or stop too soon. Give f_primer and "
        f"r_primer, {way}, or use `reconstruct`, which needs no exact ends."
    )
