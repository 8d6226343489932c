"""A mock community's design, saved from a spreadsheet as CSV or as tab-separated text."""

import csv
import re
from itertools import pairwise
from pathlib import Path

import pandas as pd

from ..evaluation.spelling import TOTALS, folded

_LAYOUT = "Give the taxa in the first column, and a column of shares under each sample's id."

_NUMBER = re.compile(r"[.,]?\d[\d.,' ]*([eE][-+]?\d{1,2})? ?%?")
_TAXON_HEADINGS = ("", "genus", "species", "taxon", "taxa", "taxonomy", "name", "organism", "id")
_NOTE_HEADINGS = ("note", "notes", "comment", "comments", "remarks", "strain")

# A line's number, and its cells.
Row = tuple[int, list[str]]


def read_design(path: Path) -> pd.DataFrame:
    """Return shares that add up to 1, with a row per taxon and a column per sample.

    Cells may be counts, proportions or percentages. Rows of one name are added up. A title, a row
    of totals and columns of notes are left out.
    """
    lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    lines = ["\n" if re.match(r'"?sep=.', line, re.IGNORECASE) else line for line in lines]
    readings = {mark: _rows(lines, mark) for mark in "\t;,"}
    delimiter = max(readings, key=lambda mark: _fit(readings[mark]))
    rows = readings[delimiter]
    if not any(any(cells[1:]) for _, cells in rows):
        raise ValueError(f"The design names no samples. {_LAYOUT}")
    (_, header), *body = rows[_header_place(rows) :]
    body = [(number, cells) for number, cells in body if folded(cells[0]) not in TOTALS]
    if not body:
        raise ValueError(f"The design has no taxa. {_LAYOUT}")
    for number, (name, *_) in body:
        if not any(map(str.isalpha, name)):
            raise ValueError(f"Line {number:,} starts with {name!r}, not with a taxon. {_LAYOUT}")

    columns = _sample_columns(header, body)
    shares = {sample: _shares(cells, delimiter) for sample, cells in columns.items()}
    design = pd.DataFrame(shares, [cells[0] for _, cells in body])
    design = design.groupby(level=0, sort=False).sum()
    if not design.sum().all():
        raise ValueError(f"The sample {design.sum().idxmin()!r} holds nothing. {_LAYOUT}")
    return design / design.sum()


def _rows(lines: list[str], delimiter: str) -> list[Row]:
    rows = list(csv.reader(lines, delimiter=delimiter))
    width = max(map(len, rows), default=0)
    return [
        (number, [" ".join(cell.split()) for cell in cells] + [""] * (width - len(cells)))
        for number, cells in enumerate(rows, 1)
        if "".join(cells).strip()
    ]


def _has_number(cells: list[str]) -> bool:
    return any(map(_NUMBER.fullmatch, cells[1:]))


def _fit(rows: list[Row]) -> tuple[int, int]:
    """The right delimiter sets numbers apart in the most rows."""
    return sum(_has_number(cells) for _, cells in rows), sum(any(cells[1:]) for _, cells in rows)


def _header_place(rows: list[Row]) -> int:
    """The header is the last row of several cells before the shares. Its ids may be numbers."""
    wide = [place for place, (_, cells) in enumerate(rows) if any(cells[1:])]
    for before, place in pairwise(wide):
        cells = rows[place][1]
        if _has_number(cells) and folded(cells[0]) not in _TAXON_HEADINGS:
            return before
    return wide[0]


def _sample_columns(header: list[str], body: list[Row]) -> dict[str, dict[int, str]]:
    """Return each sample's cells, by line."""
    columns: dict[str, dict[int, str]] = {}
    for place, name in enumerate(header[1:], 1):
        cells = {number: row[place] for number, row in body}
        filled = {number: cell for number, cell in cells.items() if cell}
        are_words = [any(map(str.isalpha, c)) and not _NUMBER.fullmatch(c) for c in filled.values()]
        if folded(name) in _NOTE_HEADINGS or (all(are_words) and (filled or not name)):
            continue
        if not name:
            raise ValueError(
                f"Line {min(filled):,} has more cells than there are samples. {_LAYOUT}"
            )
        if name in columns:
            raise ValueError(f"A sample is repeated: {name!r}. Give each column its own id.")
        columns[name] = cells
    if not columns:
        raise ValueError(f"No column under {header} holds shares. {_LAYOUT}")
    if all(name.startswith(("0.", "0,")) or name.endswith("%") for name in columns):
        raise ValueError(f"The first row holds shares, such as {min(columns)!r}. {_LAYOUT}")
    return columns


def _shares(cells: dict[int, str], delimiter: str) -> list[float]:
    numbers = [cell.removesuffix("%").strip() for cell in cells.values()]
    # Spreadsheets part cells by semicolons where the comma marks decimals.
    usual, other = ".," if delimiter == ";" else ",."
    for mark in (" ", "'", usual, other):
        marked = [number for number in numbers if mark in number]
        grouped = rf"[1-9]\d{{0,2}}([{mark}]\d{{3}})+([.,]\d+)?"
        if not marked or not all(re.fullmatch(grouped, number) for number in marked):
            continue
        is_sure = mark in " '" or any(len(re.findall("[.,]", number)) > 1 for number in marked)
        if is_sure or (mark == usual and not _are_percentages(cells, numbers)):
            numbers = [number.replace(mark, "") for number in numbers]
            break
    for (line, cell), number in zip(cells.items(), numbers, strict=True):
        if not re.fullmatch(r"(\d+[.,]?\d*|[.,]\d+)([eE][-+]?\d{1,2})?|-?", number):
            raise ValueError(f"Line {line:,} holds {cell!r}, which is no share. {_LAYOUT}")
    return [float(number.replace(",", ".")) if number.strip("-") else 0.0 for number in numbers]


def _are_percentages(cells: dict[int, str], numbers: list[str]) -> bool:
    """Whether 12,125 is about twelve: it has a percent sign, or so read its column makes 100."""
    total = pd.to_numeric(pd.Series(numbers).str.replace(",", "."), errors="coerce").sum()
    return any(cell.endswith("%") for cell in cells.values()) or abs(total - 100) < 0.5
