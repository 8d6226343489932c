"""The id and lineage in a FASTA header, as each reference database writes it."""

import re
from typing import NamedTuple

from .. import lineages

_SINTAX = re.compile(r"[; \t]tax=([^;]*)")
_RDP = re.compile(r"\sLineage=(.*)")
_SILVA_ID = re.compile(r"\w+\.\d+\.\d+")
# GTDB follows a lineage with notes such as [ssu_len=1542], and DADA2's copy with the genome.
_GTDB_NOTES = re.compile(r"\s\[\w+=.*|\((RS|GB)_GC[AF]_[\d.]+\);?$")
# An id, the gene, the organelle and the strain come before PR2's eight or nine levels.
_PR2_FIELDS, _BEFORE_PR2_LEVELS = (12, 13), 4
_BOLD_LEVELS = (9, 10)
_ACCESSION = re.compile(r"[A-Z]{0,6}_?\d{4,}\S*")
_BINOMIAL = re.compile(r"(\S+)\s+(\[?[A-Z][\w/-]+\]?)\s+([a-z][a-z.-]+)")
_BACTERIAL_SUBRANKS = ("idae", "ineae")


class Header(NamedTuple):
    """The id is empty where a header is a lineage and nothing else."""

    id: str
    levels: list[str]


def parse_header(text: str) -> Header:
    """Read a header, without its `>`. Raise a ValueError if it holds no lineage.

    >>> parse_header("X80725.1.1450 Bacteria;Bacillota;Bacilli;uncultured bacterium")
    Header(id='X80725.1.1450', levels=['Bacteria', 'Bacillota', 'Bacilli'])
    >>> parse_header("AB1;tax=d:Bacteria,c:Bacilli;")
    Header(id='AB1', levels=['d__Bacteria', 'p__', 'c__Bacilli'])
    """
    text = lineages.with_semicolons(text.strip())
    layouts = _sintax, _rdp, _midori, _bold, _unite, _pr2, _dada2, _id_then_lineage, _binomial
    for layout in layouts:
        if header := layout(text):
            levels = [" ".join(level.replace('"', "").split()) for level in header.levels]
            levels = lineages.without_taxon_numbers(levels or [""])
            while levels and not levels[-1]:
                levels.pop()
            if levels:
                return Header(_first_word(header.id), levels)
            break
    raise ValueError("holds no lineage")


def _sintax(text: str) -> Header | None:
    """`id;tax=d:Bacteria,p:Bacillota;`"""
    tax = _SINTAX.search(text)
    if not tax:
        return None
    name = text[: tax.start()].partition(";")[0]
    if ":" not in tax[1]:
        return Header(name, text[tax.start(1) :].split(";"))
    # A comma starts a level only where a rank follows it.
    label = re.sub(r",(?![a-z]:)", " ", tax[1])
    return Header(name, _with_every_rank(lineages.levels_of(label)))


def _rdp(text: str) -> Header | None:
    """`id organism<tab>Lineage=Root;rootrank;Bacteria;domain;Bacillota;phylum`"""
    lineage = _RDP.search(text)
    if not lineage:
        return None
    fields = lineage[1].split(";")
    named = zip(fields[::2], map(str.strip, fields[1::2]), strict=False)
    levels = [lineages.PREFIX_OF_RANK[r] + name for name, r in named if r in lineages.RANKS]
    return Header(text[: lineage.start()], _with_every_rank(levels))


def _midori(text: str) -> Header | None:
    """`id###root_1;Eukaryota_2759;Chordata_7711`"""
    name, marks, label = text.partition("###")
    return Header(name, label.split(";")) if marks else None


def _bold(text: str) -> Header | None:
    """`id|COI-5P|Peru|Animalia,Chordata,class,order,family,subfamily,tribe,genus,species,None`"""
    name, *fields = text.split("|")
    names = fields[-1].split(",") if fields else []
    if len(names) not in _BOLD_LEVELS or ";" in fields[-1]:
        return None
    # The subfamily, the tribe of newer releases, and the subspecies are dropped.
    kept = zip(("kingdom", *lineages.RANKS[1:]), [*names[:5], *names[-3:-1]], strict=True)
    levels = [
        lineages.PREFIX_OF_RANK[r] + taxon for r, taxon in kept if taxon.strip() not in ("None", "")
    ]
    return Header(name, _with_every_rank(levels))


def _unite(text: str) -> Header | None:
    """`name|accession|SH|reps|k__Fungi;...`, or `accession|k__Fungi;...|SH`"""
    fields = text.split("|")
    for place, field in enumerate(fields[1:], 1):
        if field.startswith("k__"):
            return Header(fields[1 if place > 1 else 0], field.split(";"))
    return None


def _pr2(text: str) -> Header | None:
    """`id|18S_rRNA|nucleus|strain|Eukaryota|TSAR|...`"""
    fields = text.split("|")
    levels = fields[_BEFORE_PR2_LEVELS:]
    if len(fields) in _PR2_FIELDS and not any(";" in level for level in levels):
        return Header(fields[0], levels)
    return None


def _dada2(text: str) -> Header | None:
    """`Bacteria;Bacillota;Bacilli;`, or with an id in front as in EUKARYOME: `AB594923;k__Fungi`"""
    first = _first_word(text)
    if ";" not in first or "=" in first:
        return None
    top, *lower = _GTDB_NOTES.sub("", text).split(";")
    is_id = lower and not lineages.prefix_of(top)
    if is_id and (lineages.prefix_of(lower[0].strip()) in ("d__", "k__", "sk__") and top != "Root"):
        return Header(top, lower)
    return Header(top, lower) if is_id and _ACCESSION.fullmatch(top) else Header("", [top, *lower])


def _id_then_lineage(text: str) -> Header | None:
    """SILVA, GTDB and RDP's training sets. Where there are tabs, the lineage follows the last."""
    name = _first_word(text)
    label = _GTDB_NOTES.sub("", text[len(name) :]).rpartition("\t")[2].strip()
    if ";" not in label and not lineages.prefix_of(label):
        return None
    levels = [level.strip() for level in label.split(";")]
    if levels[0] == "Root":
        levels = _without_subranks(levels[1:])
    elif _SILVA_ID.fullmatch(name) and not lineages.prefix_of(label):
        levels = _without_organism(levels)
    return Header(name, levels)


def _binomial(text: str) -> Header | None:
    """`id Genus species`, as in the files for DADA2's `assignSpecies`."""
    found = _BINOMIAL.fullmatch(text)
    return found and Header(found[1], [f"g__{found[2]}", f"s__{found[2]} {found[3]}"])


def _first_word(text: str) -> str:
    return "".join(text.split()[:1])


def _with_every_rank(levels: list[str]) -> list[str]:
    """Give each skipped rank an empty level, since `qiime taxa collapse` counts levels."""
    prefixes = [lineages.PREFIX_OF_RANK[rank] for rank in lineages.RANKS[1:]]
    filled: list[str] = []
    for level in levels:
        if (prefix := lineages.prefix_of(level)) in prefixes:
            *skipped, _ = prefixes[: prefixes.index(prefix) + 1]
            filled += skipped
            del prefixes[: len(skipped) + 1]
        filled.append(level)
    return filled


def _without_subranks(levels: list[str]) -> list[str]:
    """RDP's training sets up to 16 give some bacteria a subclass and a suborder."""
    if not levels or levels[0] not in lineages.PROKARYOTES:
        return levels
    return [level for level in levels if not level.strip('"').endswith(_BACTERIAL_SUBRANKS)]


def _without_organism(levels: list[str]) -> list[str]:
    """SILVA ends with the submitter's name for the organism, which can even be its host's."""
    if not re.fullmatch(r"[A-Z][^ ]*", levels[-1]):
        levels = levels[:-1]
    if levels and levels[0] in lineages.PROKARYOTES:
        ranks = lineages.ranks_of(tuple(levels[:7]))
        return levels[: ranks.index("genus") + 1] if "genus" in ranks else levels
    return levels
