"""Raw reads to exact sequence variants."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np

from .. import defaults as common
from ..defaults.composition import MIN_READ_LENGTH
from ..library.batches import Reads, batches_of, first_reads
from ..library.ends import limit_of, plan_exact
from ..library.layout import Layout
from ..library.preparation import prepare_all
from ..library.primer_list import primers_to_seek
from ..runtime.threads import map_samples
from ..sequences.cutting import cut, find_spacers
from . import fates
from .finding import Variants, find_variants, unite
from .table import SampleVariants, VariantTable, join_samples

_CAUSES = {
    "too-short": "are too short: primer dimers, or shorter than the length that reads are cut to",
    "no-primer": "lack the primers that the rest have",
    "low-quality": "are of too low a quality to give an exact sequence",
    "phix": "are PhiX",
    "off-target": "match nothing in the reference: host DNA, or another gene",
    "chimeric": "are chimeras; if primers are still on the reads, give f_primer and r_primer",
    "rare": "resemble too few others: the sample is shallow for its diversity, or barcodes or "
    "unknown primers are still on the reads",
}


@dataclass(frozen=True)
class TrimSettings:
    """The parameters that `denoise` documents."""

    f_primer: str | None = None
    r_primer: str | None = None
    trunc_len: int = 0

    def __post_init__(self) -> None:
        primers_to_seek(self.f_primer, self.r_primer)
        if (
            self.trunc_len
            and not MIN_READ_LENGTH <= self.trunc_len <= common.MAX_SEQUENCE_LENGTH // 4
        ):
            raise ValueError(
                f"trunc_len is {self.trunc_len}. Give {MIN_READ_LENGTH} to "
                f"{common.MAX_SEQUENCE_LENGTH // 4:,}, or 0 to have the ends chosen for you."
            )


def denoise(
    samples: Mapping[str, Reads],
    f_primer: str | None = None,
    r_primer: str | None = None,
    trunc_len: int = 0,
    jobs: int = common.JOBS,
) -> VariantTable:
    """Find the exact sequences in each sample, and how many reads each has.

    Parameters
    ----------
    samples
        The reads of each sample, or a tuple of its first and second mates. Give
        `ScoredSequences` to have qualities used.
    f_primer, r_primer
        Primers to remove, in place of the published ones that are looked for.
    trunc_len
        Bases to keep after the primer, of single reads and of mates that do not overlap.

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
    settings = TrimSettings(f_primer, r_primer, trunc_len)

    def denoise_one(name: str, jobs: int) -> SampleVariants:
        return account_for(name, *judge_sample(samples[name], settings, None, jobs), settings)

    return join_samples(map_samples(denoise_one, list(samples), jobs))


def judge_sample(
    reads: Reads, settings: TrimSettings, votes: np.ndarray | None, jobs: int
) -> tuple[Variants, fates.Judged]:
    first, batches = first_reads(batches_of(reads))
    sought = primers_to_seek(settings.f_primer, settings.r_primer)
    recipe = plan_exact(first, sought, votes, settings.trunc_len)
    variants = find_variants(prepare_all(batches, recipe, jobs), recipe, jobs)
    return variants, fates.judge(variants, settings.trunc_len)


def account_for(
    name: str, variants: Variants, judged: fates.Judged, settings: TrimSettings
) -> SampleVariants:
    if fates.ends_are_ragged(variants, judged.fates):
        raise ValueError(_why_ends_are_unknown(name, variants))
    kept = np.flatnonzero(judged.fates == fates.KEPT)
    sequences, numbers = unite(cut(judged.sequences, kept), variants.reads[kept])
    reads = np.bincount(numbers, variants.reads[kept], len(sequences)).astype(np.int64)
    by_fate = np.bincount(judged.fates, variants.reads, len(fates.FATES)).astype(np.int64).tolist()
    counts = {"kept": 0, "too-short": variants.distinct.too_short}
    counts |= zip(fates.FATES, by_fate, strict=True)
    notes = _notes(counts, variants.layout, settings)
    if not variants.layout.primed and fates.ends_are_degenerate(sequences, reads):
        notes.append(
            "Many variants differ only at their ends, as if an unknown primer were still there. "
            "If so, give f_primer and r_primer."
        )
    stats = {
        "reads": sum(counts.values()),
        **counts,
        "joined": int(reads @ (find_spacers(sequences)[0] < sequences.lengths)),
        "variants": len(reads),
        "error-rate": round(variants.error_rate, 6),
        "f-primer": _primers_of(variants.layout, reverse=False),
        "r-primer": _primers_of(variants.layout, reverse=True),
        "note": " ".join(notes) or "none",
    }
    return SampleVariants(sequences.to_text(), reads.tolist(), stats)


def _primers_of(layout: Layout, reverse: bool) -> str:
    found = dict.fromkeys(layout.primers + layout.far_primers)
    return "; ".join(str(primer) for primer in found if primer.reverse == reverse) or "none"


def _notes(counts: dict[str, int], layout: Layout, settings: TrimSettings) -> list[str]:
    notes, reads = [], sum(counts.values())
    if not reads:
        return ["The sample is empty."]
    if 2 * counts["kept"] < reads:
        fate = max(_CAUSES, key=counts.__getitem__)
        notes.append(
            f"Only {counts['kept']:,} of {reads:,} reads are kept: "
            f"{counts[fate]:,} {_CAUSES[fate]}."
        )
    found = {primer.sequence for primer in layout.primers + layout.far_primers}
    given = [p for p in primers_to_seek(settings.f_primer, settings.r_primer) if not p.name]
    notes += [f"The primer {p} was not found." for p in given if p.sequence not in found]
    if not (layout.paired or layout.long_reads or layout.far_primers or settings.trunc_len):
        limit = limit_of(layout)
        treated = f"cut to {limit} bases" if limit else "taken whole"
        notes.append(
            f"No primer marks where reads end, so they were {treated}. "
            "To compare runs of other read lengths, give each the same trunc_len."
        )
    return notes


def _why_ends_are_unknown(name: str, variants: Variants) -> str:
    distinct = variants.distinct
    lengths = np.repeat(distinct.packed.lengths, np.minimum(distinct.copies, 100))
    short, long = np.percentile(lengths, [10, 90]).astype(int)
    ways = "If they start with spacers and an unpublished primer, give f_primer and r_primer."
    if not variants.layout.paired:
        ways = f"Give trunc_len, such as {short}, or the reads as they were before trimming. {ways}"
    return (
        f"The reads of sample {name!r} end in different places, most after {short} to {long} "
        "bases, and no primer marks their ends. One organism would get different ids in different "
        f"samples. {ways}"
    )
