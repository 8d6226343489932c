"""Metadata as people type it: in any case, with spare spaces, and with many words for nothing."""

import unicodedata
from collections import Counter
from collections.abc import Collection, Iterable

import pandas as pd

from ..runtime.messages import first_few

_VALUES_SHOWN = 20
# What R, spreadsheets and the INSDC write for a missing value, and what people do.
_NOTHING = frozenset(
    {
        *("na", "n/a", "n.a.", "#n/a", "<na>", "nan", "null", "none", "nil", "missing"),
        *("not applicable", "not collected", "not provided", "not available"),
        *("-", "--", "\N{EN DASH}", "\N{EM DASH}", ".", "?"),
    }
)


def key_of(text: str) -> str:
    """Return what is left of a name without its letter case and spare spaces."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def says_nothing(text: str) -> bool:
    """Tell whether a cell was meant to be empty.

    >>> [says_nothing(cell) for cell in ("N/A", "not_applicable", "missing: control", "Nan2")]
    [True, True, True, False]
    """
    return key_of(text).replace("_", " ").partition(":")[0] in _NOTHING


def listed(typed: str, known: Collection[str]) -> list[str]:
    """Split values at commas, unless the whole has one of the `known` keys.

    >>> listed("a, b,", []), listed("A, b", ["a, b"])
    (['a', 'b'], ['A, b'])
    """
    parts = [typed] if key_of(typed) in known else typed.split(",")
    return [part.strip() for part in parts if part.strip()]


def tally(values: Iterable[str]) -> str:
    """List the commonest values, each with its count."""
    counts = Counter(values).most_common()
    shown = [
        f"{repr(value) if value else 'nothing'} ({count:,})"
        for value, count in counts[:_VALUES_SHOWN]
    ]
    rest = len(counts) - _VALUES_SHOWN
    return ", ".join(shown) + (f" and {rest:,} more" if rest > 0 else "")


def shared_samples(metadata: pd.DataFrame, samples: Collection[str]) -> list[str]:
    """Return the table's samples that the metadata describes, in order of id."""
    shared = sorted(set(metadata.index) & set(samples))
    if not shared:
        raise ValueError(
            f"The table and the metadata share no sample id. The table has {first_few(samples)}; "
            f"the metadata has {first_few(metadata.index)}."
        )
    return shared


def column_named(metadata: pd.DataFrame, name: str, parameter: str) -> str:
    """Find the column that `parameter` names, in any letter case."""
    found = (
        [name] if name in metadata else [each for each in metadata if key_of(each) == key_of(name)]
    )
    if len(found) != 1:
        raise ValueError(
            f"The metadata has no column {name!r}. Its columns are "
            f"{first_few(metadata, shown=50) or 'only the ids'}. Name one as {parameter}."
        )
    return found[0]


def cells_of(metadata: pd.DataFrame, name: str, parameter: str) -> dict[str, str]:
    """Return a column's cells that are not empty, as text."""
    return {
        # QIIME 2 reads a column of numbers as floating point.
        sample: f"{cell:.15g}" if isinstance(cell, float) else " ".join(cell.split())
        for sample, cell in metadata[column_named(metadata, name, parameter)].dropna().items()
    }


def in_one_spelling(cells: dict[str, str]) -> dict[str, str]:
    """Give names that differ only in case the commonest of their spellings."""
    counts = Counter(cells.values())
    chosen = {key_of(name): name for name in sorted(sorted(counts), key=counts.__getitem__)}
    return {sample: chosen[key_of(name)] for sample, name in cells.items()}


def stated_cells(metadata: pd.DataFrame, name: str, parameter: str) -> dict[str, str]:
    """Return a column's cells that say something, each in one spelling."""
    cells = cells_of(metadata, name, parameter)
    return in_one_spelling({key: cell for key, cell in cells.items() if not says_nothing(cell)})
