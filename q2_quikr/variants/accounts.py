"""A sample's kept variants, and where all of its other reads went."""

from collections import Counter
from dataclasses import replace
from typing import Any

import numpy as np

from ..library import trimming
from ..library.layout import Amplicon, Layout
from ..sequences.cutting import cut
from .fates import FATES, KEPT, LOW_QUALITY, NO_PRIMER, OFF_TARGET, TOO_SHORT, Judged
from .sightings import sightings_in
from .table import SampleVariants

_FATE_OF_SET_ASIDE = {
    trimming.TOO_SHORT: TOO_SHORT,
    trimming.UNPRIMED: NO_PRIMER,
    trimming.DEAD_MATE: LOW_QUALITY,
    trimming.UNWANTED: OFF_TARGET,
}
_CAUSES = {
    "too-short": "are too short: dimers, or shorter than the length that reads are cut to",
    "no-primer": "lack the primers that the rest of the run has",
    "low-quality": "are of too low a quality to give an exact sequence",
    "phix": "are PhiX",
    "off-target": "are of another amplicon, or match nothing in the reference, as host DNA does",
    "chimeric": "are chimeras",
    "rare": "resemble too few others: the sample is shallow for its diversity",
}


def account_for(
    judged: dict[int, Judged],
    set_aside: Counter[int],
    recipe: trimming.Recipe,
    pooled: bool = False,
) -> SampleVariants:
    layout = recipe.layout
    by_fate, by_amplicon = np.zeros(len(FATES), np.int64), [0] * len(layout.amplicons)
    for reason, count in set_aside.items():
        by_fate[_FATE_OF_SET_ASIDE[reason]] += count
    table: Counter[str] = Counter()
    errors = cut_reads = 0.0
    for number, each in judged.items():
        reads, kept = each.variants.reads, np.flatnonzero(each.fates == KEPT)
        by_fate += np.bincount(each.fates, reads, len(FATES)).astype(np.int64)
        for text, count in zip(
            cut(each.sequences, kept).to_text(), reads[kept].tolist(), strict=True
        ):
            table[text] += count
        by_amplicon[number] = int(reads[kept].sum())
        errors, cut_reads = errors + each.variants.error_rate * reads.sum(), cut_reads + reads.sum()
    present = [each for each, reads in zip(layout.amplicons, by_amplicon, strict=True) if reads]
    stats: dict[str, Any] = {
        "reads": int(by_fate.sum()),
        **dict(zip(FATES, by_fate.tolist(), strict=True)),
        "joined": 0,
        "variants": 0,
        "error-rate": round(float(errors / max(cut_reads, 1)), 6),
        **layout.description_for(by_amplicon),
        "note": " ".join(
            dict.fromkeys([*layout.notes, *(_on_ends(each, layout) for each in present)])
        ).strip(),
        **layout.columns_for(by_amplicon),
    }
    sample = SampleVariants(list(table), list(table.values()), stats)
    if pooled:
        return replace(sample, sightings=sightings_in(judged, recipe))
    return replace(sample, stats=completed(sample))


def completed(sample: SampleVariants) -> dict[str, Any]:
    """Return a sample's stats with what follows from its final table."""
    stats, notes = sample.stats, []
    if not stats["reads"]:
        notes.append("The sample is empty.")
    elif 2 * stats["kept"] < stats["reads"]:
        fate = max(_CAUSES, key=stats.__getitem__)
        notes.append(
            f"Only {stats['kept']:,} of {stats['reads']:,} reads are kept: "
            f"{stats[fate]:,} {_CAUSES[fate]}."
        )
    joined = sum(n for text, n in zip(sample.sequences, sample.reads, strict=True) if "N" in text)
    note = " ".join([*notes, stats["note"]]).strip() or "none"
    return stats | {"joined": joined, "variants": len(sample.reads), "note": note}


def _on_ends(amplicon: Amplicon, layout: Layout) -> str:
    if layout.paired or layout.long_reads or (len(amplicon.primers) == 2 and not amplicon.length):
        return ""
    treated = f"cut to {amplicon.length} bases" if amplicon.length else "taken whole"
    return (
        f"Reads whose end no primer marks were {treated}. To compare runs of other read lengths, "
        "give each the same layout or trunc_len."
    )
