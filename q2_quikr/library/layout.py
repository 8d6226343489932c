"""A run's layout: its amplicons, each with its primers, its strand and a rule for its ends."""

from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..defaults.composition import MIN_READ_LENGTH
from ..runtime.messages import first_few
from ..sequences.iupac import allowed_bases

NO_PRIMERS = "no-primers"
AMPLICON_COLUMN = "amplicon "
PAIRED, SINGLE = "paired", "single"


@dataclass(frozen=True)
class Primer:
    """A primer, 5' to 3'."""

    name: str
    sequence: str

    def __len__(self) -> int:
        return len(self.sequence)

    def __str__(self) -> str:
        return f"{self.name} {self.sequence}"

    @cached_property
    def allowed(self) -> np.ndarray:
        """The bases that each place accepts, which include those of a failed cycle."""
        return allowed_bases(self.sequence) | [False, False, False, False, True]

    @cached_property
    def telling_bases(self) -> float:
        """Its length, where a place that takes two bases counts as half of one."""
        return float(np.log2(4 / self.allowed[:, :4].sum(axis=1)).sum() / 2)


@dataclass(frozen=True)
class Amplicon:
    """One kind of molecule. Its variants start after `forward` and end before `reverse`.

    Attributes
    ----------
    forward, reverse
        None where the reads have no primer. An amplicon with neither takes every such read.
    share, turned
        Its share of the run's reads, and the share of its own that start at its reverse end.
    length
        Single reads that do not reach their molecule's end are cut to this, and so are mates that
        do not overlap. With 0, single reads are whole molecules.
    whole_up_to
        A single read's insert is kept whole only if it is no longer. All of an organism's reads
        then get to its end, whatever their spacers.
    needs_end
        Whether a single read that stops short of `length` needs a primer to show that it is whole.
    usual_length
        Where nearly all single reads end, if no primer marks that. A ragged sample follows it.
    insert_length
        That of most whole inserts, if they have about one, as a coding gene's do.
    shortest
        A shorter insert is a primer dimer.
    anchors
        Where reads start in ragged places, variants start at the one of these that they hold.
    examples, mixed_strands
        Some inserts with no primer, and whether reads are turned to the strand of those.
    """

    forward: Primer | None = None
    reverse: Primer | None = None
    marker: str = "unknown"
    share: float = 1.0
    turned: float = 0.0
    length: int = 0
    whole_up_to: int = 0
    needs_end: bool = False
    usual_length: int = 0
    insert_length: int = 0
    shortest: int = MIN_READ_LENGTH
    anchors: tuple[str, ...] = ()
    examples: tuple[str, ...] = ()
    mixed_strands: bool = False

    @property
    def primers(self) -> list[Primer]:
        return [primer for primer in (self.forward, self.reverse) if primer]

    @property
    def starts_bare(self) -> bool:
        """Whether it has one primer, and most reads start at the other end."""
        return len(self.primers) == 1 and (self.forward is None) == (self.turned < 0.5)

    @property
    def starts_at_both_primers(self) -> bool:
        return len(self.primers) == 2 and self.strand == "both"

    @property
    def strand(self) -> str:
        """Say which end its reads start at."""
        if not self.primers:
            return "both" if self.mixed_strands else "as read"
        return "forward" if self.turned < 0.05 else "reverse" if self.turned > 0.95 else "both"

    @property
    def name(self) -> str:
        if not self.primers:
            return NO_PRIMERS
        return "-".join(each.name if each else "none" for each in (self.forward, self.reverse))


@dataclass(frozen=True)
class Layout:
    """How every read of a run is cut.

    Attributes
    ----------
    amplicons
        The commonest first.
    longest
        The longest read or mate.
    long_reads
        Whether these are whole genes from PacBio or Nanopore.
    lead
        The most bases of adapter, barcode and spacer that may come before a primer.
    noisy
        Whether primers often have gaps, or reads often break off before them.
    adapter
        That which single reads run into. Mates are cut where they pass each other.
    notes, fault
        What a user should know of the whole run; and why it cannot be denoised, if that is so.
    """

    amplicons: tuple[Amplicon, ...] = (Amplicon(),)
    paired: bool = False
    longest: int = 0
    long_reads: bool = False
    lead: int = 0
    noisy: bool = False
    adapter: str = ""
    notes: tuple[str, ...] = ()
    fault: str = ""

    @cached_property
    def primers(self) -> list[Primer]:
        return list(dict.fromkeys(primer for each in self.amplicons for primer in each.primers))

    def ends_of(self, amplicon: Amplicon) -> str:
        """Say in words where an amplicon's variants end."""
        whole = "between the primers" if len(amplicon.primers) == 2 else "where the molecule does"
        if amplicon.anchors:
            whole = "at conserved words, since reads start in ragged places"
        if self.paired:
            return f"{whole}; mates that do not overlap are cut to {amplicon.length} bases each"
        if not amplicon.length:
            return whole if len(amplicon.primers) == 2 or amplicon.anchors else "where reads do"
        if len(amplicon.primers) == 2:
            return f"{whole} if within {amplicon.whole_up_to} bases; else after {amplicon.length}"
        return f"after at most {amplicon.length} bases"

    def description_for(self, reads: Sequence[int]) -> dict[str, str]:
        """Return the columns of a sample's stats that say what its reads were, by amplicon."""
        present = [each for each, count in zip(self.amplicons, reads, strict=True) if count]
        ends = {"f": [each.forward for each in present], "r": [each.reverse for each in present]}
        return {
            f"{end}-primer": "; ".join(dict.fromkeys(map(str, filter(None, primers)))) or "none"
            for end, primers in ends.items()
        } | {"read-type": PAIRED if self.paired else SINGLE}

    def columns_for(self, reads: Sequence[int]) -> dict[str, int]:
        """Return the columns of a sample's stats that tell several amplicons' reads apart."""
        names = [AMPLICON_COLUMN + each.name for each in self.amplicons]
        return dict(zip(names, reads, strict=True)) if len(names) > 1 else {}

    def number_of(self, name: str | None) -> int | None:
        """Return the place of the amplicon that a user names, in any letter case."""
        if not name:
            return None
        names = [amplicon.name for amplicon in self.amplicons]
        for number, known in enumerate(names):
            if known.casefold() == name.strip().casefold():
                return number
        raise ValueError(
            f"The reads have no amplicon {name!r}. Give one of {first_few(names, 60)}; "
            "`survey` describes them."
        )
