"""The primers and adapters that are recognised without being named."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from ..sequences.primers import allowed_bases


@dataclass(frozen=True)
class Primer:
    """A primer, 5' to 3'.

    Attributes
    ----------
    inner
        Its site lies just inside another primer's amplicon. Far into a read it is then part of the
        gene, and what comes before it is no barcode.
    """

    name: str
    sequence: str
    reverse: bool
    inner: bool = False

    @cached_property
    def allowed(self) -> np.ndarray:
        """The bases that each place accepts, which include those of a failed cycle."""
        return allowed_bases(self.sequence) | [False, False, False, False, True]

    def __str__(self) -> str:
        return f"{self.name} {self.sequence}".strip()


# Of two primers that start at one base of the gene, reads cannot show which was used, so only one
# is listed. Near copies of these are found too, since a match may have mismatches.
_FORWARD = {
    "27F": "AGRGTTYGATYMTGGCTCAG",
    "28F": "GAGTTTGATCNTGGCTCAG",
    "338F": "ACTCCTACGGGAGGCAGCAG",
    "341F": "CCTACGGGNGGCWGCAG",
    "Pro341F": "CCTAYGGGNBGCASCAG",
    "Arch349F": "GYGCASCAGKCGMGAAW",
    "515F": "GTGYCAGCMGCCGCGGTAA",
    "519F": "CAGCMGCCGCGGTAA",
    "520F": "AYTGGGYDTAAAGNG",
    "784F": "AGGATTAGATACCCTGGTA",
    "799F": "AACMGGATTAGATACCCKG",
    "926F": "AAACTYAAAKGAATTGRCGG",
    "967F": "CAACGCGAAGAACCTTACC",
    "968F": "AACGCGAAGAACCTTAC",
    "1389F": "TTGTACACACCGCCC",
    "Euk1391F": "GTACACACCGCCCGTC",
    "TAReuk454FWD1": "CCAGCASCYGCGGTAATTCC",
    "ITS1F": "CTTGGTCATTTAGAGGAAGTAA",
    "ITS5": "GGAAGTAAAAGTCGTAACAAGG",
    "ITS1": "TCCGTAGGTGAACCTGCGG",
    "ITS3": "GCATCGATGAAGAACGCAGC",
    "ITS3_KYO2": "GATGAAGAACGYAGYRAA",
    "5.8S-Fun": "AACTTTYRRCAAYGGATCWCT",
    "gITS7": "GTGARTCATCGARTCTTTG",
}
_REVERSE = {
    "338R": "TGCTGCCTCCCGTAGGAGT",
    "519R": "GWATTACCGCGGCKGCTG",
    "534R": "ATTACCGCGGCTGCTGG",
    "802R": "TACNVGGGTATCTAATCC",
    "805R": "GACTACHVGGGTATCTAATCC",
    "806R": "GGACTACNVGGGTWTCTAAT",
    "926R": "CCGYCAATTYMTTTRAGTTT",
    "1046R": "CGACAGCCATGCANCACCT",
    "1193R": "ACGTCATCCCCACCTTCC",
    "1391R": "GACGGGCGGTGWGTRCA",
    "1392R": "ACGGGCGGTGTGTRC",
    "1492R": "RGYTACCTTGTTACGACTT",
    "1510R": "CCTTCYGCAGGTTCACCTAC",
    "EukBr": "TGATCCTTCTGCAGGTTCACCTAC",
    "TAReukREV3": "ACTTTCGTTCTTGATYRA",
    "ITS2": "GCTGCGTTCTTCATCGATGC",
    "ITS4": "TCCTCCGCTTATTGATATGC",
    "ITS4-Fun": "AGCCTCCGCTTATTGATATGCTTAART",
}
_INNER = {"520F", "1391R", "1392R", "ITS1", "ITS3", "ITS3_KYO2", "gITS7"}

PRIMERS = tuple(
    Primer(name, sequence, table is _REVERSE, name in _INNER)
    for table in (_FORWARD, _REVERSE)
    for name, sequence in table.items()
)
# How Illumina's TruSeq, Nextera and P7 adapters start, as a read runs into them.
ADAPTERS = tuple(map(allowed_bases, ("AGATCGGAAGAGC", "CTGTCTCTTATACAC", "ATCTCGTATGCCGTC")))


def primers_to_seek(f_primer: str | None, r_primer: str | None) -> tuple[Primer, ...]:
    """Return the published primers, with any that are given in place of their direction's."""
    sought: list[Primer] = []
    for reverse, given in ((False, f_primer), (True, r_primer)):
        if len(allowed_bases(given)):
            sought.append(Primer("", "".join(str(given).upper().split()), reverse))
        else:
            sought += [primer for primer in PRIMERS if primer.reverse == reverse]
    return tuple(sought)
