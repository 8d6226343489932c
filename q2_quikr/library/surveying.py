"""Learning a run's layout from its reads. This is the way into the package."""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import TypeVar

import numpy as np

from .. import defaults as common
from ..defaults.composition import MIN_READ_LENGTH
from . import tuning
from .amplicon_reads import describe
from .batches import Reads
from .families import Family
from .faults import fault_of, fragmented
from .layout import Amplicon, Layout
from .listed_primers import Found, recognise
from .lookout import Lookout, SurpriseError
from .molecule_ends import MoleculeEnds, ends_of, primers_at
from .pairing import pair_up
from .primer_list import PrimerPair, given_pairs, published_pairs
from .sampling import Pool, draw_pool
from .trimming import Recipe, trim
from .unlisted_primers import discover

Result = TypeVar("Result")


@dataclass(frozen=True)
class SurveySettings:
    """The parameters that `survey` documents, and the primers to look for besides those."""

    f_primer: str | None = None
    r_primer: str | None = None
    trunc_len: int = 0
    listed: Sequence[PrimerPair] | None = None

    def __post_init__(self) -> None:
        given_pairs(self.f_primer, self.r_primer)
        most = common.MAX_SEQUENCE_LENGTH // 4
        if self.trunc_len and not MIN_READ_LENGTH <= self.trunc_len <= most:
            raise ValueError(
                f"trunc_len is {self.trunc_len}. Give {MIN_READ_LENGTH} to {most:,}, or 0 to have "
                "the ends chosen for you."
            )

    @property
    def pairs(self) -> tuple[PrimerPair, ...]:
        listed = published_pairs() if self.listed is None else self.listed
        return (*given_pairs(self.f_primer, self.r_primer), *listed)


def survey(
    samples: Mapping[str, Reads],
    settings: SurveySettings | None = None,
    votes: np.ndarray | None = None,
    jobs: int = common.JOBS,
) -> Layout:
    """Find a run's amplicons, their primers, and where their reads are to be cut.

    Parameters
    ----------
    samples
        The reads of each sample, or a tuple of its first and second mates.
    votes
        A reference's `strand_votes`. They tell which of two unlisted primers is the forward one.

    Examples
    --------
    >>> from q2_quikr.sequences.codes import Sequences
    >>> gene = "".join(np.random.default_rng(0).choice(list("ACGT"), 120))
    >>> read = "GTGCCAGCAGCCGCGGTAA" + gene + "ATTAGATACCCTGGTAGTCC"
    >>> (amplicon,) = survey({"sample": Sequences.from_text([read] * 20)}).amplicons
    >>> amplicon.name, amplicon.marker
    ('515F-806R', '16S')
    """
    settings = settings or SurveySettings()
    return with_survey(lambda _, layout, __: layout, samples, settings, votes, jobs)


def with_survey(
    work: Callable[[Mapping[str, Reads], Layout, Pool], Result],
    samples: Mapping[str, Reads],
    settings: SurveySettings,
    votes: np.ndarray | None,
    jobs: int,
) -> Result:
    """Do some work on a run's samples, by its layout. That is the same whatever the work is."""
    layout, pool = _survey(samples, settings, votes, jobs, tuning.FIRST_LOOK)
    lookout = Lookout(samples, pool, max(layout.lead, tuning.LEAD) + tuning.SHORTEST_UNLISTED)
    try:
        try:
            result = work(lookout.samples, layout, pool)
        except ValueError:
            # The fault may be the first look's, and not the run's.
            lookout.finish(jobs)
            raise
        lookout.finish(jobs)
    except SurpriseError:
        return work(samples, *_survey(samples, settings, votes, jobs, inf))
    return result


def _survey(
    samples: Mapping[str, Reads],
    settings: SurveySettings,
    votes: np.ndarray | None,
    jobs: int,
    reach: float,
) -> tuple[Layout, Pool]:
    pool = draw_pool(samples, jobs, reach)
    layout, cut_well = _learn(pool, settings, votes)
    # A sample whose head fits nothing may start with junk, and go on to an amplicon of its own.
    shares = dict(zip(pool.names, pool.shares_by_sample(cut_well), strict=True))
    odd = [name for name in pool.names if name in pool.glimpsed and shares[name] < tuning.FLANKED]
    if odd:
        pool = draw_pool(samples, jobs, reach, odd[: tuning.MOST_SECOND_LOOKS])
        layout, _ = _learn(pool, settings, votes)
    return layout, pool


def _learn(
    pool: Pool, settings: SurveySettings, votes: np.ndarray | None
) -> tuple[Layout, np.ndarray]:
    """Return the layout, and which of the pool's reads it cuts as they should be."""
    if not len(pool.mates[0].codes):
        return Layout(paired=len(pool.mates) == 2), np.ones(len(pool), bool)
    ends, pairs = ends_of(pool), settings.pairs
    listed = recognise(ends, pairs)
    found, bare = discover(ends, listed, _is_noisy(ends, listed))
    layout = Layout(
        paired=ends.paired,
        longest=max(int(mate.lengths.max()) for mate in pool.mates),
        long_reads=ends.long_reads,
        lead=found.lead,
        noisy=_is_noisy(ends, found),
        adapter=ends.adapter,
    )
    amplicons = pair_up(ends, found, layout.noisy, pairs)
    if not amplicons or _has_bare_molecules(pool, ends, found, bare, amplicons, layout.noisy):
        amplicons.append(Amplicon())
    layout = describe(
        replace(layout, amplicons=tuple(amplicons)), pool, ends, bare, settings.trunc_len, votes
    )

    if fault := fragmented(pool, ends, layout):
        # Whatever looked like a primer is a place where some pieces start.
        plain = replace(layout, amplicons=(Amplicon(),), noisy=False, fault=fault)
        return plain, np.ones(len(pool), bool)

    trimmed = trim(pool.mates, Recipe(layout))
    given = dict.fromkeys(p for pair in pairs if pair.given for p in pair.primers)
    notes = [f"The primer {p.sequence} was not found." for p in given if p not in found.primers]
    fault = fault_of(pool, ends, trimmed, layout, wanted=len(notes) < len(given))
    return replace(layout, notes=tuple(notes), fault=fault), trimmed.is_cut_well


def _is_noisy(ends: MoleculeEnds, found: Found) -> bool:
    if not (found.primers and (ends.any_length or ends.long_reads)):
        return False
    if ends.any_length and found.lead == tuning.WIDE_LEAD:
        return True

    def primed(noisy: bool) -> np.ndarray:
        return (primers_at(ends, list(found.primers), found.lead, noisy).ends > 0) & ends.seen

    strict = primed(False)
    if strict.sum() < tuning.REMNANT_SHARE * ends.seen.sum():
        return False
    near, far = strict.reshape(2, -1)
    whole = (near & far).sum() / max((near | far).sum(), 1)
    broken = tuning.REACHING < whole < tuning.TIGHT and ends.seen.mean() > tuning.TIGHT
    if not ends.gappy:
        # Reads that were trimmed by quality lack only their far primer.
        return bool(broken and near.mean() > tuning.TIGHT)
    return bool(broken or primed(True).sum() > (1 + tuning.NOISY_GAIN) * strict.sum())


def _has_bare_molecules(
    pool: Pool,
    ends: MoleculeEnds,
    found: Found,
    bare: list[Family],
    amplicons: list[Amplicon],
    noisy: bool,
) -> bool:
    """Say whether reads with no primer are an amplicon, beside those that have some."""
    starts_bare, steady = np.zeros((2, len(ends)), bool)
    for family in bare:
        # Clusters that failed start alike too, but with only one or two kinds of base.
        if len(set(family.primer.sequence) & set("ACGT")) > 2:
            starts_bare[family.rows], steady[family.rows] = True, not family.columns.ragged
    unprimed = primers_at(ends, list(found.primers), found.lead, noisy).ends == 0
    molecules = (starts_bare & unprimed & ends.opposite(unprimed))[: len(pool)]
    if not ends.paired and any(each.starts_bare for each in amplicons):
        return False
    drawn = np.bincount(pool.samples, molecules, len(pool.names))
    own_sample = (pool.shares_by_sample(molecules) > 0.5) & (drawn >= 2 * tuning.LEAST_SIGHTINGS)
    # Ragged ones among primed reads are pieces of those.
    return pool.share(molecules & steady[: len(pool)]) >= tuning.LEAST_BARE_SHARE or bool(
        own_sample.any()
    )
