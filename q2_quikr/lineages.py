"""Taxonomic labels as the common databases write them: their levels, names and ranks."""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Sequence
from functools import lru_cache

Lineage = tuple[str, ...]

UNASSIGNED = "Unassigned"
RANKS = ("domain", "phylum", "class", "order", "family", "genus", "species")

# From the top down, with the prefixes of Greengenes, GTDB and RESCRIPt.
PREFIX_OF_RANK = {
    "domain": "d__", "superkingdom": "sk__", "kingdom": "k__", "subkingdom": "ks__",
    "supergroup": "sgr__", "division": "dv__", "subdivision": "dvs__",
    "superphylum": "sp__", "phylum": "p__", "subphylum": "ps__", "infraphylum": "pi__",
    "superclass": "sc__", "class": "c__", "subclass": "cs__", "infraclass": "ci__",
    "cohort": "co__", "superorder": "so__", "order": "o__", "suborder": "os__",
    "infraorder": "oi__", "parvorder": "op__",
    "superfamily": "sf__", "family": "f__", "subfamily": "fs__", "tribe": "t__", "subtribe": "ts__",
    "genus": "g__", "subgenus": "gs__", "species group": "ss__", "species subgroup": "sgs__",
    "species": "s__", "subspecies": "ssb__", "forma": "for__", "strain": "t__",
}  # fmt: skip
_RANK_OF_PREFIX = {prefix: rank for rank, prefix in PREFIX_OF_RANK.items()} | {
    f"{rank}__": rank for rank in PREFIX_OF_RANK
}
_HEIGHTS = {rank: height for height, rank in enumerate(("root", *PREFIX_OF_RANK))}
TOP_RANKS = ("domain", "superkingdom", "kingdom")
_PREFIX = re.compile(rf"(?:D_\d+|[a-z]{{0,3}}|{'|'.join(PREFIX_OF_RANK)})__")

# Where levels have no prefixes, their ranks follow from one of these layouts.
_WITH_KINGDOM = ("domain", "kingdom", *RANKS[1:])
_FROM_KINGDOM = _WITH_KINGDOM[1:]
_PR2_5 = ("domain", "supergroup", "division", "subdivision", *RANKS[2:])
_PR2_4 = ("domain", "supergroup", "division", *RANKS[2:])
PROKARYOTES = ("Bacteria", "Archaea")
_KINGDOM = re.compile(
    r"[A-Z][a-z]+ati(--\w+)?|Fungi|Metazoa|Viridiplantae|Animalia|Plantae|Chromista|Protista|Protozoa"
)
_SUPERGROUPS_OF_PR2_5 = {"TSAR", "Obazoa", "Haptista", "Cryptista", "CRuMs", "Provora"}
_SUPERGROUPS_OF_PR2_4 = {"Alveolata", "Opisthokonta", "Stramenopiles", "Rhizaria", "Hacrobia"}

# What databases write where they have no name. Patterns see underscores as spaces.
_NO_NAME = re.compile(
    r"""
    \b(un(cultured|identified|classified|assigned|known|named)|metagenomes?)\b
    | \bin[cs]ertae\ sedis(\ (phylum|class|order|family|genus|species))?$  # unless it is numbered
    | ^(ambiguous\ taxa|environmental\ samples?|(human|mouse)\ gut)$
    """,
    re.IGNORECASE | re.VERBOSE,
)
# These repeat what the levels above say. "Boeremia sp 2", one of a study's own species, does not.
_NO_LOWER_NAME = re.compile(
    r"""
    \bspp?\.?(:[a-z]+)?($|\ (?!\d\d?$))
    | \b(([a-z]*proteo|cyano|actino)?bacterium|archaeon)\b
    | ^(NA|None|Other)$
    | ^(phylum|class|order|family|genus)\ [A-Z]  # MIDORI2 fills a gap with a lower name
    """,
    re.VERBOSE,
)
# PR2 and mothur fill a gap with a higher name and one of these endings.
_FILLER = re.compile(r"_(X+|ph|cl|or|fa|ge)(?=(:[a-z]+)?$)")
_MAY_HOLD_FILLER = re.compile(r"_(X+|ph|cl|or|fa|ge)\b")
_SINTAX = re.compile(r"(?:tax=)?((?:[a-z]:[^,;]*,)*[a-z]:[^,;]*),?;?")
_BAR_BETWEEN_LEVELS = re.compile(r"(\b[a-z]+__[^|;]*)\|(?= ?[a-z]+__)")
# MIDORI2 follows each name with its number at NCBI, and lately puts its rank before it.
_NUMBERED_TOP = re.compile(r"(\w+__)?(root_1|Eukaryota_2759|Bacteria_2|Archaea_2157)")
_RANK_AND_NAME = re.compile(r"([a-z]+)_(.+)")
# Ranks that can truly have the name of the one above, as the class Chlamydiae does, or a subgenus.
_MAY_REPEAT = ("", "k__", "p__", "c__", "gs__")

# A taxonomy repeats its higher levels in every label.
_remembered = lru_cache(maxsize=1 << 16)


@_remembered
def split(label: str) -> Lineage:
    """Return a label's trimmed levels, down to the last one that holds a name.

    A placeholder is no name. Above a named level it leaves its prefix, to keep the levels apart.

    >>> split("k__Bacteria; p__OP11 ; c__; o__;")
    ('k__Bacteria', 'p__OP11')
    >>> split("o__Helotiales;f__Helotiales_fam_Incertae_sedis;g__Cadophora;s__Cadophora_sp")
    ('o__Helotiales', 'f__', 'g__Cadophora')
    >>> split("tax=d:Bacteria,p:Bacillota")
    ('d__Bacteria', 'p__Bacillota')
    >>> split("f__Muribaculaceae|g__Muribaculaceae")
    ('f__Muribaculaceae',)
    """
    top, *lower = levels_of(label)
    kept = [_without_placeholder(top, False), *map(_lower_level, lower)]
    if _MAY_HOLD_FILLER.search(label):
        names = list(map(name_of, (top, *lower)))
        kept = [
            prefix_of(level) if _is_filler(names[depth], names[:depth]) else level
            for depth, level in enumerate(kept)
        ]
    kept = _without_repeats(kept)
    while kept and not name_of(kept[-1]):
        kept.pop()
    return tuple(kept)


def levels_of(label: str) -> list[str]:
    """Return a label's trimmed levels, placeholders included. SINTAX's ranks become prefixes."""
    sintax = ":" in label and _SINTAX.fullmatch(label.strip())
    if not sintax:
        return without_taxon_numbers(list(map(str.strip, with_semicolons(label).split(";"))))
    levels = [f"{field[0]}__{field[2:].strip()}" for field in sintax[1].split(",")]
    if [level[0] for level in levels[:2]] == ["k", "d"]:
        # SINTAX has no letter for a supergroup, so PR2 uses d for it, and k for the domain.
        levels[:2] = f"d{levels[0][1:]}", f"sgr{levels[1][1:]}"
    return without_taxon_numbers(levels)


def with_semicolons(text: str) -> str:
    """Put them in place of the bars that MetaPhlAn and Kraken's reports have between levels."""
    return _BAR_BETWEEN_LEVELS.sub(r"\1;", text) if "|" in text else text


def without_taxon_numbers(levels: list[str]) -> list[str]:
    """Return MIDORI2's levels as other databases write them, and any others as they are.

    >>> without_taxon_numbers(["root_1", "Eukaryota_2759", "Chordata_7711"])
    ['Eukaryota', 'Chordata']
    >>> without_taxon_numbers(["root_1", "domain_Eukaryota_2759", "clade_X_3", "class_Aves_8782"])
    ['d__Eukaryota', 'c__Aves']
    """
    if not _NUMBERED_TOP.fullmatch(levels[0]):
        return levels
    names = [re.sub(r"_\d+$", "", level) for level in levels if level != "root_1"] or [""]
    if not any(name.startswith(("domain_", "superkingdom_")) for name in names):
        return names
    ranked = (found.groups() for found in map(_RANK_AND_NAME.fullmatch, names) if found)
    main = ("superkingdom", *_WITH_KINGDOM)
    return [PREFIX_OF_RANK[rank] + name for rank, name in ranked if rank in main] or [""]


def join(lineage: Lineage) -> str:
    return "; ".join(lineage) or UNASSIGNED


@_remembered
def prefix_of(level: str) -> str:
    prefix = _PREFIX.match(level)
    return prefix[0] if prefix else ""


@_remembered
def name_of(level: str) -> str:
    """Return a level without its rank prefix; empty where the rank is unnamed.

    >>> name_of("D_5__Bacillus"), name_of("g__")
    ('Bacillus', '')
    """
    return level[len(prefix_of(level)) :].strip()


@_remembered
def name_at(label: str, depth: int) -> str:
    """Return the name at one level of a label, counted from 0. Empty if it has none."""
    return name_of("".join(split(label)[depth : depth + 1]))


def ranks_of(lineage: Lineage) -> list[str]:
    """Name the rank of each level of one lineage.

    A short lineage may not show its database's layout: for a whole taxonomy, use `rank_names`.

    >>> ranks_of(("Bacteria", "Bacillati", "Bacillota"))
    ['domain', 'kingdom', 'phylum']
    """
    return _ranks_in(lineage, _layout_of([lineage]))


def rank_names(lineages: Iterable[Lineage]) -> list[str]:
    """Name each level that exists: by its prefix, or else by the taxonomy's layout.

    >>> rank_names([("Root", "Bacteria", "Firmicutes")])
    ['root', 'domain', 'phylum']
    >>> rank_names([("Eukaryota", "TSAR"), ("Eukaryota", "Archaeplastida", "Chlorophyta")])
    ['domain', 'supergroup', 'division']
    """
    distinct = set(lineages)
    layout = _layout_of(distinct)
    # Lineages with the same top level and the same prefixes below it have the same ranks.
    shapes = Counter((*lineage[:1], *map(prefix_of, lineage[1:])) for lineage in distinct)
    votes: list[Counter[str]] = [Counter() for _ in range(max(map(len, shapes), default=0))]
    for shape, count in shapes.items():
        for depth, rank in enumerate(_ranks_in(shape, layout)):
            votes[depth][rank] += count
    names: list[str] = []
    for depth, counts in enumerate(votes, 1):
        rank = max(sorted(counts), key=counts.__getitem__)
        names.append(f"level {depth}" if rank in names else rank)
    return names


def aligned(lineages: Sequence[Lineage]) -> tuple[list[str], list[Lineage]]:
    """Return a taxonomy's ranks, and each lineage's bare names with one place for each rank.

    A leading `Root` is dropped. The top level is one rank, whether it is written `d__` or `k__`.

    >>> aligned([("d__B", "p__P", "g__G"), ("k__B", "p__P", "f__F"), ("Root", "B")])
    (['domain', 'phylum', 'family', 'genus'], [('B', 'P', '', 'G'), ('B', 'P', 'F'), ('B',)])
    """
    rootless = [_without_root(lineage) for lineage in lineages]
    layout = _layout_of(rootless)
    ranks = [_ranks_in(lineage, layout) for lineage in rootless]
    tops = Counter(of_one[0] for of_one in ranks if of_one and of_one[0] in TOP_RANKS)
    if tops:
        top = max(sorted(tops), key=tops.__getitem__)
        ranks = [[top, *r[1:]] if r and r[0] in TOP_RANKS and top not in r else r for r in ranks]
    order = sorted({rank for of_one in ranks for rank in of_one}, key=height_of)
    place = {rank: index for index, rank in enumerate(order)}
    rows = []
    for lineage, of_one in zip(rootless, ranks, strict=True):
        row = [""] * (max(map(place.__getitem__, of_one), default=-1) + 1)
        for level, rank in zip(lineage, of_one, strict=True):
            row[place[rank]] = name_of(level)
        rows.append(tuple(row))
    return order, rows


def height_of(rank: str) -> int:
    """Return a key that sorts ranks from the top down, with numbered levels last."""
    return _HEIGHTS[rank] if rank in _HEIGHTS else len(_HEIGHTS) + int(rank.removeprefix("level "))


@_remembered
def _lower_level(level: str) -> str:
    return _without_placeholder(level, has_parent=True)


@_remembered
def _without_placeholder(level: str, has_parent: bool) -> str:
    words = name_of(level).replace("_", " ")
    is_placeholder = _NO_NAME.search(words) or (has_parent and _NO_LOWER_NAME.search(words))
    return prefix_of(level) if is_placeholder else level


def _is_filler(name: str, above: Sequence[str]) -> bool:
    # The parent must be there, since GTDB's Clostridium_X is a genus.
    return bool(_FILLER.search(name)) and _FILLER.sub("", name) in above


def _without_repeats(levels: list[str]) -> list[str]:
    """RESCRIPt fills each empty rank with the name above it."""
    names = list(map(name_of, levels))
    if len(set(names)) == len(names):
        return levels
    kept, filling = list(levels), False
    for depth in range(len(levels) - 1, 0, -1):
        repeats, prefix = names[depth] == names[depth - 1], prefix_of(levels[depth])
        filling = repeats and (filling or (prefix not in _MAY_REPEAT and prefix.islower()))
        kept[depth] = prefix if filling else kept[depth]
    return kept


def _without_root(lineage: Lineage) -> Lineage:
    return lineage[1:] if lineage and name_of(lineage[0]).lower() == "root" else lineage


def _ranks_in(lineage: Lineage, layout: Sequence[str]) -> list[str]:
    by_place = ("root", *layout) if _without_root(lineage) != lineage else layout
    ranks: list[str] = []
    for depth, level in enumerate(lineage):
        prefix = prefix_of(level)
        rank = _RANK_OF_PREFIX.get(prefix)
        if prefix == "t__" and {"genus", "species"}.isdisjoint(ranks):
            rank = "tribe"
        # A prefix that is not known, such as UNITE's sh__, is some other rank than its place has.
        elif not rank and not prefix[:1].islower() and depth < len(by_place):
            rank = by_place[depth]
        ranks.append(rank or f"level {depth + 1}")
    return ranks


def _layout_of(lineages: Collection[Lineage]) -> Sequence[str]:
    """Tell the layout by the names at the first two levels, or else by the deepest lineage."""
    deep = [lineage for lineage in map(_without_root, lineages) if len(lineage) > 1]
    starts = Counter(lineage[:2] for lineage in deep)
    seconds = {name_of(second) for _, second in starts}
    kingdoms = sum(n for (_, second), n in starts.items() if _KINGDOM.fullmatch(name_of(second)))
    if 2 * kingdoms > len(deep):
        return _WITH_KINGDOM
    deepest = max(map(len, deep), default=0)
    if 2 * sum(n for (top, _), n in starts.items() if _KINGDOM.fullmatch(name_of(top))) > len(deep):
        return _FROM_KINGDOM
    prokaryotes = sum(n for (top, _), n in starts.items() if name_of(top) in PROKARYOTES)
    if deepest > len(_PR2_5):
        return RANKS
    if not _SUPERGROUPS_OF_PR2_5.isdisjoint(seconds):
        return _PR2_5
    # SILVA's few eukaryotes, whose levels have no fixed ranks, must not decide for its bacteria.
    if 2 * prokaryotes >= len(deep):
        return RANKS
    if deepest == len(_PR2_5):
        return _PR2_5
    if deepest == len(_PR2_4) or not _SUPERGROUPS_OF_PR2_4.isdisjoint(seconds):
        return _PR2_4
    return RANKS
