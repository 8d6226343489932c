"""The truth and the results, rewritten with the same ranks and the same spelling."""

from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches

from ..lineages import TOP_RANKS, Lineage, aligned, height_of, name_of
from .spelling import folded, renamings
from .taxa import distinct

# Each distinct lineage of a table, as the name at each rank.
Names = list[dict[str, str]]


@dataclass(frozen=True)
class CommonTerms:
    """Lineages of bare names, with a place for each of `ranks`.

    Attributes
    ----------
    lineages
        Those of the expected features, and then those of each observed table's.
    equated
        Pairs of an expected and an observed name that differ by more than case and spacing.
    unmet
        Names in a design that nothing observed has, each with the nearest spelling, if any.
    renamed
        Pairs of an expected genus and the observed one that is scored as it.
    """

    ranks: list[str]
    lineages: list[list[Lineage]]
    equated: list[tuple[str, str]]
    unmet: dict[str, str]
    renamed: Sequence[tuple[str, str]] = ()


def common_terms(tables: Sequence[Sequence[Lineage]]) -> CommonTerms:
    """Bring the expected features' lineages, which come first, and the observed ones together.

    The expected may be a design: bare names of one rank, or of species.
    """
    written, places = zip(*map(distinct, tables), strict=True)
    expected, *observed = by_table = _on_shared_ranks(written)
    every_observed = [names for table in observed for names in table]
    design_rank = _read_as_design(written[0], expected, every_observed)
    if design_rank:
        _keep_from(design_rank, every_observed)
    equated = _respell(expected, every_observed)
    unmet = _unmet(design_rank, expected, every_observed) if design_rank else {}

    ranks = sorted({rank for table in by_table for names in table for rank in names}, key=height_of)
    rows = [[tuple(names.get(r, "") for r in ranks) for names in table] for table in by_table]
    lineages = [[row[i] for i in place] for row, place in zip(rows, places, strict=True)]
    return CommonTerms(ranks, lineages, equated, unmet)


def _on_shared_ranks(tables: Sequence[Sequence[Lineage]]) -> list[Names]:
    """Drop ranks that some table skips, such as a kingdom, and give the top rank one name."""
    layouts = [aligned(lineages) for lineages in tables]
    tops = [ranks[0] for ranks, _ in layouts if ranks and ranks[0] in TOP_RANKS]
    below_top = [ranks[1:] if ranks and ranks[0] in TOP_RANKS else ranks for ranks, _ in layouts]
    skipped = {
        rank
        for ranks in below_top
        for rank in ranks
        for other in below_top
        if len(other) > 1 and rank not in other and height_of(rank) < height_of(other[-1])
    }
    by_table = []
    for (ranks, rows), lower in zip(layouts, below_top, strict=True):
        keys = tops[: len(ranks) - len(lower)] + [r if r not in skipped else "" for r in lower]
        named = [
            {r: name for r, name in zip(keys, row, strict=False) if r and name} for row in rows
        ]
        by_table.append(list(map(_with_whole_species, named)))
    return by_table


def _with_whole_species(names: dict[str, str]) -> dict[str, str]:
    """Greengenes writes a species as its epithet alone."""
    species = names.get("species", "")
    if "genus" in names and species.isalpha() and species.islower():
        return names | {"species": f"{names['genus']} {species}"}
    return names


def _read_as_design(written: Sequence[Lineage], expected: Names, observed: Names) -> str | None:
    """If the truth is bare names, file them under the rank where most are observed; return it."""
    if max(map(len, written), default=0) != 1:
        return None
    typed = [name_of(lineage[0]) if lineage else "" for lineage in written]
    known = _names_by_rank(observed)
    readings = {rank: [{rank: name} for name in typed] for rank in known}
    if "genus" in known:
        readings["genus"] = [_genus_and_species(name, known["genus"]) for name in typed]

    def met(rank: str) -> int:
        return sum(_is_met(names[rank], known[rank]) for names in readings[rank])

    # Of ranks that do equally well, genus is the likeliest, and then the lowest.
    best = max(known, key=lambda r: (met(r), r == "genus", height_of(r)), default=None)
    if best is None or not met(best):
        return None
    expected[:] = [{r: n for r, n in names.items() if n and r in known} for names in readings[best]]
    return best


def _genus_and_species(name: str, genera: set[str]) -> dict[str, str]:
    """Read "Escherichia coli K-12" as a genus and a species, unless it is all a genus's name."""
    words = name.replace("_", " ").split()
    if len(words) < 2 or _is_met(name, genera):
        return {"genus": name}
    is_species = words[1].isalpha() and words[1].lower() not in ("sp", "spp")
    return {"genus": words[0]} | ({"species": " ".join(words[:2])} if is_species else {})


def _is_met(name: str, observed: set[str]) -> bool:
    return name in observed or any(renamings([name], observed))


def _names_by_rank(table: Names) -> dict[str, set[str]]:
    found: dict[str, set[str]] = {}
    for names in table:
        for rank, name in names.items():
            found.setdefault(rank, set()).add(name)
    return found


def _keep_from(rank: str, observed: Names) -> None:
    """A design has no parents to compare. A lineage that stops above the rank keeps its own."""
    for names in observed:
        for higher in [r for r in names if rank in names and height_of(r) < height_of(rank)]:
            del names[higher]


def _respell(expected: Names, observed: Names) -> list[tuple[str, str]]:
    known, equated = _names_by_rank(observed), []
    for rank, typed in _names_by_rank(expected).items():
        of_typed, of_observed = renamings(typed, known.get(rank, set()))
        for table, new_names in ((expected, of_typed), (observed, of_observed)):
            for names in (names for names in table if names.get(rank) in new_names):
                names[rank] = new_names[names[rank]]
        equated += [*of_typed.items(), *((new, old) for old, new in of_observed.items())]
    return [(one, other) for one, other in equated if folded(one) != folded(other)]


def _unmet(rank: str, expected: Names, observed: Names) -> dict[str, str]:
    typed, known = (_names_by_rank(table).get(rank, set()) for table in (expected, observed))
    spare = sorted(known - typed)
    return {
        name: "".join(get_close_matches(name.capitalize(), spare, n=1, cutoff=0.85))
        for name in sorted(typed - known)
    }
