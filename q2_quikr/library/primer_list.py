"""The primers and adapters that are recognised without being named, and those that a user gives."""

import csv
from collections.abc import Iterable
from dataclasses import dataclass
from functools import cache, cached_property
from importlib.resources import files
from itertools import zip_longest

from ..sequences.iupac import allowed_bases
from .layout import Primer


@dataclass(frozen=True)
class PrimerPair:
    """A row of `primers.tsv`, or the primers that a user gave, of which one may be missing.

    Attributes
    ----------
    inner
        Those whose site lies just inside another primer's amplicon. In reads that were trimmed of
        the other, such a site is part of the gene.
    """

    forward: Primer | None
    reverse: Primer | None
    marker: str = "unknown"
    inner: tuple[Primer, ...] = ()
    kit: str = ""
    given: bool = False

    @cached_property
    def primers(self) -> list[Primer]:
        return [primer for primer in (self.forward, self.reverse) if primer]


@cache
def published_pairs() -> tuple[PrimerPair, ...]:
    """Return the pairs, the commonest of each marker first."""
    pairs: list[PrimerPair] = []
    known: dict[str, Primer] = {}
    for row in _rows("primers.tsv"):
        # A panel may have its own name for a common primer.
        both = {
            end: known.setdefault(row[end], Primer(row[f"{end}-name"], row[end]))
            for end in ("forward", "reverse")
        }
        inner = tuple(primer for end, primer in both.items() if row["inner"] in (end, "both"))
        pairs.append(PrimerPair(both["forward"], both["reverse"], row["marker"], inner, row["kit"]))
    return tuple(pairs)


@cache
def adapters(place: str) -> tuple[Primer, ...]:
    """Return those that come `before` a read's primer, or `after` its molecule's end."""
    rows = _rows("adapters.tsv")
    return tuple(Primer(row["name"], row["sequence"]) for row in rows if row["place"] == place)


def given_pairs(f_primer: str | None, r_primer: str | None) -> tuple[PrimerPair, ...]:
    """Pair the primers of two lists with commas, in order. A lone one goes with all the others.

    >>> pairs = given_pairs("ACGTACGTAC,TTGACTGACA", " ggactacnvgggtwtctaat")
    >>> [str(pair.reverse) for pair in pairs]
    ['806R GGACTACNVGGGTWTCTAAT', '806R GGACTACNVGGGTWTCTAAT']
    """
    if not (f_primer or r_primer):
        return ()
    forward, reverse = _typed(f_primer), _typed(r_primer)
    if len(forward) != len(reverse) and min(len(forward), len(reverse)) > 1:
        raise ValueError(
            f"f_primer has {len(forward)} primers and r_primer has {len(reverse)}. They are "
            "paired in order, so give as many of each, and repeat one that is used twice."
        )
    lone = [each[0] for each in (forward, reverse) if len(each) == 1]
    fill = lone[0] if lone and forward and reverse else None
    markers = {(pair.forward, pair.reverse): pair.marker for pair in published_pairs()}
    return tuple(
        PrimerPair(*both, marker=markers.get(both, "unknown"), given=True)
        for both in zip_longest(forward, reverse, fillvalue=fill)
    )


def unlisted(sequence: str) -> Primer:
    """A primer with no name is called after its first bases."""
    return Primer(sequence[:10], sequence)


def _typed(text: str | None) -> list[Primer]:
    listed = [primer for pair in reversed(published_pairs()) for primer in pair.primers]
    known = {primer.sequence: primer for primer in listed}
    typed = [each for each in (text or "").split(",") if len(allowed_bases(each))]
    sequences = ["".join(each.upper().split()) for each in typed]
    return [known.get(sequence) or unlisted(sequence) for sequence in sequences]


def _rows(name: str) -> Iterable[dict[str, str]]:
    text = files(__package__).joinpath(name).read_text(encoding="utf-8")
    return csv.DictReader(text.splitlines(), delimiter="\t")
