"""A mock community's design, saved from a spreadsheet as CSV or as tab-separated text."""

import csv
import re
from pathlib import Path

import pandas as pd

from ..evaluation.spelling import TOTALS, folded

_LAYOUT = "Give the taxa in the first column, and a column of shares under each sample's id."


def read_design(path: Path) -> pd.DataFrame:
    """Return shares that add up to 1, with a row per taxon and a column per sample.

    Cells may be counts, proportions or percentages. Rows of one name are added up, and a row of
    totals is left out.
    """
    lines = path.read_text(encoding="utf-8-sig").splitlines(keepends=True)
    first = next((line for line in lines if line.strip()), "")
    delimiter = next((mark for mark in "\t;," if mark in first), ",")
    rows = [
        (number, [" ".join(cell.split()) for cell in cells])
        for number, cells in enumerate(csv.reader(lines, delimiter=delimiter), 1)
        if "".join(cells).strip()
    ]
    samples = [name for name in rows[0][1][1:] if name] if rows else []
    if not samples:
        raise ValueError(
            f"The first row, {first.strip()!r}, names no samples. Delete any title. {_LAYOUT}"
        )
    if len(rows) < 2:
        raise ValueError(f"The design has no taxa. {_LAYOUT}")
    if all(name.startswith(("0.", "0,")) or name.endswith("%") for name in samples):
        raise ValueError(f"The first row holds shares, such as {samples[0]!r}. {_LAYOUT}")
    if len(set(samples)) < len(samples):
        raise ValueError(f"A sample is repeated among {samples}. Give each column its own id.")

    names, shares = [], []
    for number, (name, *cells) in rows[1:]:
        if not any(map(str.isalpha, name)):
            raise ValueError(f"Line {number:,} starts with {name!r}, not with a taxon. {_LAYOUT}")
        if any(cells[len(samples) :]):
            raise ValueError(f"Line {number:,} has more cells than there are samples. {_LAYOUT}")
        if folded(name) not in TOTALS:
            names.append(name)
            shares.append(
                [_share(cell, number) for cell in (cells + [""] * len(samples))[: len(samples)]]
            )
    design = pd.DataFrame(shares, names, samples, float).groupby(level=0, sort=False).sum()
    if not design.sum().all():
        raise ValueError(f"The sample {design.sum().idxmin()!r} holds nothing. {_LAYOUT}")
    return design / design.sum()


def _share(cell: str, line: int) -> float:
    number = cell.removesuffix("%").strip()
    if re.fullmatch(r"[1-9]\d{0,2}(,\d{3})+", number):
        raise ValueError(
            f"Line {line:,} holds {cell!r}, whose comma may mark thousands or decimals. Write "
            "it without one."
        )
    if not re.fullmatch(r"(\d+[.,]?\d*|\.\d+)([eE][-+]?\d{1,2})?|-?", number):
        raise ValueError(f"Line {line:,} holds {cell!r}, which is no share. {_LAYOUT}")
    return float(number.replace(",", ".")) if number.strip("-") else 0.0
