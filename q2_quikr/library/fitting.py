"""Whether reads fit the layout of an earlier run."""

from collections import Counter
from collections.abc import Callable, Mapping

import numpy as np

from ..runtime.messages import first_few
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.kmers import NO_KMER, kmers_of
from . import tuning
from .batches import Reads
from .layout import Amplicon, Layout
from .primer_list import PrimerPair
from .sampling import Pool
from .surveying import Result, SurveySettings, with_survey
from .trimming import Recipe, trim

_WORD, _START = 12, 80


def with_layout(
    work: Callable[[Mapping[str, Reads], Layout], Result],
    samples: Mapping[str, Reads],
    saved: Layout | None,
    settings: SurveySettings,
    votes: np.ndarray | None,
    jobs: int,
) -> Result:
    """Do some work on the samples by their layout, or by a saved one once they are seen to fit."""
    if saved and (settings.f_primer or settings.r_primer or settings.trunc_len):
        raise ValueError(
            "A layout has its own primers and lengths. Give f_primer, r_primer and trunc_len to "
            "`survey` and only its layout here, or give no layout."
        )
    if saved:
        settings = SurveySettings(listed=[*map(_pair_of, saved.amplicons), *settings.pairs])

    def work_if_they_fit(samples: Mapping[str, Reads], own: Layout, pool: Pool) -> Result:
        if saved and len(pool) and (misfit := _misfit(saved, own, pool)):
            raise ValueError(
                f"The reads do not fit the layout: {misfit}. Give the layout of a run of the same "
                "library, or none, to have these reads surveyed."
            )
        return work(samples, saved or own)

    return with_survey(work_if_they_fit, samples, settings, votes, jobs)


def _pair_of(amplicon: Amplicon) -> PrimerPair:
    return PrimerPair(amplicon.forward, amplicon.reverse, amplicon.marker, given=True)


def _misfit(saved: Layout, own: Layout, pool: Pool) -> str:
    if saved.paired != own.paired:
        kinds = ["single reads", "pairs"]
        return f"they are {kinds[own.paired]}, and it is for {kinds[saved.paired]}"
    if (
        own.paired
        and own.amplicons[0].length < saved.amplicons[0].length
        and own.longest < saved.longest - 2
    ):
        return f"they have {own.longest} bases, and it is for {saved.longest}"
    theirs, ours = (trim(pool.mates, Recipe(layout)) for layout in (saved, own))
    good = [each.is_cut_well & (each.inserts.lengths >= each.shortest) for each in (theirs, ours)]
    # A layout with no primers would take any read, and leave on it whatever primers it has.
    bare = np.array([not each.primers for each in saved.amplicons])[theirs.groups * good[0]]
    primed = np.array([bool(each.primers) for each in own.amplicons])[ours.groups * good[1]]
    lost = good[1] & ~(good[0] & ~(bare & primed))
    if pool.share(lost) > tuning.FLANKED * pool.share(good[1]):
        odd = pool.shares_by_sample(lost) > tuning.FLANKED * pool.shares_by_sample(good[1])
        names = sorted(name for name, is_odd in zip(pool.names, odd, strict=True) if is_odd)
        return (
            f"it cannot cut {pool.share(lost) / pool.share(good[1]):.0%} of them, in samples "
            f"{first_few(names, len(names))}. They are {_described(own)}, and it is for "
            f"{_described(saved)}"
        )
    for old in (each for each in saved.amplicons if each.examples):
        for new in (each for each in own.amplicons if not each.primers):
            if not _start_alike(old, new):
                return "they have no primers, and are of another gene, strand or place in it"
            if (
                old.usual_length
                and new.usual_length
                and not 0
                <= new.usual_length - old.usual_length
                <= (old.length and new.usual_length)
            ):
                return f"they have {new.usual_length} bases, and it is for {old.usual_length}"
    return ""


def _described(layout: Layout) -> str:
    names = ", ".join(amplicon.name for amplicon in layout.amplicons[:5])
    return f"{names} in reads of up to {layout.longest:,} bases"


def _start_alike(old: Amplicon, new: Amplicon) -> bool:
    """Say whether the words that two sets of examples share are mostly at the same places."""

    def words_of(examples: tuple[str, ...]) -> list[tuple[int, int]]:
        starts = Sequences.from_text(each[:_START] for each in examples)
        kmers = (kmers_of(starts[row], _WORD).tolist() for row in range(len(starts)))
        return [
            (word, place) for each in kmers for place, word in enumerate(each) if word != NO_KMER
        ]

    places = dict(words_of(old.examples))
    turned = tuple(cut(Sequences.from_text(new.examples), flipped=True).to_text())
    words = words_of(new.examples + turned * old.mixed_strands)
    shifts = Counter(place - places[word] for word, place in words if word in places)
    # Anchors cut ragged starts alike, wherever they lie.
    return bool(shifts) and (bool(old.anchors) or 4 * shifts[0] >= max(shifts.values()))
