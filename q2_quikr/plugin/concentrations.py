"""DNA concentrations as people type them: `1.2`, `1,2 ng/µl`, `<0.1`, `too low` or nothing."""

import re
from collections.abc import Mapping

from ..runtime.messages import first_few
from .metadata_cells import key_of, says_nothing

_NUMBER = re.compile(
    r"(?P<sign>[<>≤≥~]=?)? ?(?P<number>[-+]?(\d[\d.,]*|[.,]\d+)(e[-+]?\d{1,2})?) ?"
    r"(?P<unit>[npuμ]g(/| per )[uμm]l|[np]m)?"
)
_TOO_LOW = re.compile(
    r"(sample |conc(entration)?\.? )?(too ?)?low|n\.?d\.?|b[dq]l|blo[dq]|(< ?|below |under )\D+"
    r"|(not |un|non-?)detect(ed|able)|trace"
)
_TOO_HIGH = re.compile(r"(sample |conc(entration)?\.? )?(too ?)?high|(> ?|above |over )\D+")
# An instrument says this of both ends of its range.
_UNKNOWN = re.compile(r"out of range|oor|not (measured|quantified|done)|unknown|failed")
_THOUSANDS = re.compile(r"[1-9]\d{0,2}(,\d{3})+")


def concentrations_in(cells: Mapping[str, str], column: str) -> dict[str, float]:
    """Return the cells that say something. What was too low to measure is 0.

    >>> concentrations_in({"a": "1,5 ng/µL", "b": "<0.1", "c": "Too low", "d": "NA"}, "dna")
    {'a': 1.5, 'b': 0.05, 'c': 0.0}
    """
    texts = {
        sample: key_of(cell).replace("\N{MINUS SIGN}", "-").replace("_", " ")
        for sample, cell in cells.items()
        if not says_nothing(cell) and not _UNKNOWN.fullmatch(key_of(cell))
    }
    numbers = {
        sample: found for sample, text in texts.items() if (found := _NUMBER.fullmatch(text))
    }
    units = {
        re.sub("/| per ", "/", n["unit"]).replace("μ", "u") for n in numbers.values() if n["unit"]
    }
    if len(units) > 1:
        raise ValueError(
            f"The column {column!r} mixes the units {first_few(sorted(units))}. Give all in one."
        )
    marks = _decimal_marks([found["number"] for found in numbers.values()])
    values = {}
    for sample, found in numbers.items():
        try:
            value = max(_number(found["number"], marks), 0.0)
        except ValueError as error:
            raise _unreadable(column, sample, cells[sample], str(error)) from error
        values[sample] = value / 2 if (found["sign"] or " ")[0] in "<≤" else value
    most = max(values.values(), default=0.0)
    if not most:
        raise ValueError(
            f"The column {column!r} holds no concentration above 0, but "
            f"{first_few(sorted(set(cells.values()))) or 'only empty cells'}. Name the column of "
            "DNA concentrations, or leave concentration_column out."
        )
    for sample in sorted(texts.keys() - numbers.keys()):
        if _TOO_LOW.fullmatch(texts[sample]):
            values[sample] = 0.0
        elif _TOO_HIGH.fullmatch(texts[sample]):
            values[sample] = most
        else:
            raise _unreadable(column, sample, cells[sample], "is no concentration")
    return values


def _decimal_marks(numbers: list[str]) -> set[str]:
    """Return the marks that some number surely uses for its decimals."""
    marks = (re.findall("[.,]", number) for number in numbers if not _THOUSANDS.fullmatch(number))
    return {found[-1] for found in marks if found}


def _number(text: str, decimal_marks: set[str]) -> float:
    if _THOUSANDS.fullmatch(text) and len(decimal_marks) != 1:
        raise ValueError("has a comma that may mark thousands or decimals")
    if _THOUSANDS.fullmatch(text) and decimal_marks == {"."}:
        return float(text.replace(",", ""))
    if "." in text and "," in text:
        text = text.replace(min(".,", key=text.index), "")
    if text.replace(",", ".").count(".") > 1:
        raise ValueError("is no concentration")
    return float(text.replace(",", "."))


def _unreadable(column: str, sample: str, cell: str, fault: str) -> ValueError:
    return ValueError(
        f"In the column {column!r}, {sample!r} has {cell!r}, which {fault}. Write a plain number "
        "such as 1.25, or '<0.1' or 'too low', or leave the cell empty."
    )
