"""A mock community's design as people type it, respelled to meet the observed taxonomy."""

import re
from collections import defaultdict
from collections.abc import Collection, Iterable

TOTALS = ("total", "totals", "sum", "grand total")

# Escherichia/Shigella and Escherichia-Shigella, but not UCG-014.
_JOINED_GENERA = re.compile(r"[A-Z][a-z]+([/-][A-Z][a-z]+)+")
# GTDB's Bacillus_A and SILVA's Clostridium sensu stricto 1, but not RDP's Clostridium_XI.
_PART_OF_GENUS = re.compile(r"([A-Z][a-z]+)(_(?![IVX]+$)[A-Z]{1,2}|[ _]sensu[ _]stricto([ _]\d+)?)")


def folded(name: str) -> str:
    """Drop what typists vary: case, spacing, underscores, brackets and quotes.

    >>> folded(" [Ruminococcus]_GNAVUS")
    'ruminococcus gnavus'
    """
    return " ".join(re.sub(r"[\[\]'\"]", "", name).replace("_", " ").casefold().split())


def renamings(
    typed: Iterable[str], observed: Collection[str]
) -> tuple[dict[str, str], dict[str, str]]:
    """Return new names for the typed names and for the observed ones, such that they meet.

    A typed name takes the spelling of the one observed name that it stands for. If it stands for
    several, they all take its spelling.

    >>> renamings(["escherichia", "Bacillus"], ["Escherichia/Shigella", "Bacillus_A", "Bacillus_B"])
    ({'escherichia': 'Escherichia/Shigella'}, {'Bacillus_A': 'Bacillus', 'Bacillus_B': 'Bacillus'})
    """
    typed = sorted(set(typed))
    taken = set(map(folded, typed))
    same, akin = defaultdict(list), defaultdict(list)
    for name in sorted(observed):
        same[folded(name)].append(name)
        for alias in _aliases(name) if folded(name) not in taken else ():
            akin[folded(alias)].append(name)

    of_typed: dict[str, str] = {}
    of_observed: dict[str, str] = {}
    for name in (name for name in typed if name not in observed):
        matches = same[folded(name)] or akin[folded(name)]
        if len(matches) == 1:
            of_typed[name] = matches[0]
        else:
            of_observed |= dict.fromkeys(matches, name)
    return of_typed, of_observed


def _aliases(name: str) -> list[str]:
    if _JOINED_GENERA.fullmatch(name):
        return re.split("[/-]", name)
    if part := _PART_OF_GENUS.fullmatch(name):
        return [part[1]]
    return re.findall(r"^Candidatus[ _](.+)", name)
