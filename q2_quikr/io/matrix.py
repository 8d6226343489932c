"""The stored form of a reference. docs/formats.md describes it."""

import json
from dataclasses import asdict
from pathlib import Path
from typing import Any
from zipfile import BadZipFile

import numpy as np

from .. import defaults
from ..defaults.composition import MAX_K
from ..runtime.threads import slices
from ..sequences.codes import AMBIGUOUS, Sequences, offsets_of
from ..sequences.reference import Calibration, Reference, TrainingSummary
from .stored_json import FLAG, LONG_LIST, TEXT, WHOLE, Schema, checked, list_of, record

FORMAT_VERSION = 3
# Version 2 lacks the last two.
_TERMS, _TERMS_IN_2 = 12, 10
HEADER, NAMES, ARRAYS = "matrix.json", "references.json", "sequences.npz"

_PRIMER = {"anyOf": [TEXT, {"type": "null"}]}
_SUMMARY = {
    **dict.fromkeys(("given", "without_primers", "too_short"), WHOLE),
    **dict.fromkeys(("f_primer", "r_primer"), _PRIMER),
}
_HEADER = record(
    format_version={"enum": [1, 2, FORMAT_VERSION]},
    k={"type": "integer", "minimum": 1, "maximum": MAX_K},
    **_SUMMARY,
)
_NAMES = record(ids=LONG_LIST, labels={"type": ["array", "null"]})

_ARRAY_TYPES = {"lengths": np.int64, "bases": np.uint8, "ambiguous": np.int64, "turned": np.bool_}
_BYTES_AT_ONCE = 1 << 18
# The four base codes in each stored byte, as one word.
_CODES_OF_BYTE = (np.arange(256)[:, None] >> [0, 2, 4, 6] & 3).astype(np.uint8).view("<u4").ravel()


class DamagedMatrixError(ValueError):
    def __init__(self, reason: object) -> None:
        super().__init__(f"The KmerMatrix is damaged: {reason}. Run `train` again.")


def write(reference: Reference, folder: Path) -> None:
    header = {"format_version": FORMAT_VERSION, "k": reference.k, **asdict(reference.summary)}
    header["calibration"] = reference.calibration and asdict(reference.calibration)
    (folder / HEADER).write_text(json.dumps(header, indent=2))
    (folder / NAMES).write_text(json.dumps({"ids": reference.ids, "labels": reference.labels}))
    codes = reference.sequences.codes
    bases, ambiguous = np.empty(-(-len(codes) // 4), np.uint8), []
    for part in slices(len(bases), _BYTES_AT_ONCE):
        some = codes[4 * part.start : 4 * part.stop]
        ambiguous.append(4 * part.start + np.flatnonzero(some == AMBIGUOUS))
        words = np.pad(some, (0, -len(some) % 4)).view("<u4") & 0x03030303
        bases[part] = words * np.uint32(0x01041040) >> 24
    np.savez(
        folder / ARRAYS,
        lengths=reference.sequences.lengths,
        bases=bases,
        ambiguous=np.concatenate(ambiguous),
        turned=reference.turned,
    )


def read_header(folder: Path) -> tuple[int, TrainingSummary, Calibration | None]:
    """Return k, the summary and the calibration, if this release can read the matrix."""
    header = _checked(_read_json(folder / HEADER), record(), HEADER)
    version = header.get("format_version")
    if isinstance(version, int) and version > FORMAT_VERSION:
        raise ValueError(
            f"The KmerMatrix has format version {version}, and this q2-quikr reads up to "
            f"{FORMAT_VERSION}. Update q2-quikr, or run `train` again."
        )
    _checked(header, _HEADER, HEADER)
    summary = TrainingSummary(**{name: header[name] for name in _SUMMARY})
    _require(
        summary.without_primers + summary.too_short < summary.given,
        f"the counts of references in {HEADER} do not add up",
    )
    if header.get("calibration") is None:
        return int(header["k"]), summary, None
    terms = _TERMS_IN_2 if version == 2 else _TERMS
    row = list_of({"type": "number"}) | {"minItems": terms, "maxItems": terms}
    schema = record(coefficients=list_of(row), fitted=FLAG)
    stored = _checked(header["calibration"], schema, f"the calibration of {HEADER}")
    _require(np.isfinite(stored["coefficients"]).all(), f"{HEADER} has a number that is not finite")
    coefficients = [each + [0.0] * (_TERMS - terms) for each in stored["coefficients"]]
    return int(header["k"]), summary, Calibration(coefficients, stored["fitted"])


def read(folder: Path) -> Reference:
    """Load a reference, checking everything that the kernels take on trust."""
    k, summary, calibration = read_header(folder)
    names = _checked(_read_json(folder / NAMES), _NAMES, NAMES)
    ids, labels = names["ids"], names["labels"]
    lengths, bases, ambiguous, turned = _read_arrays(folder / ARRAYS)
    count, total = len(lengths), int(lengths.sum())
    _require(0 < count <= defaults.MAX_SEQUENCES, f"it has {count:,} references")
    _require(_are_texts(ids, count) and len(set(ids)) == count, f"it lacks {count:,} distinct ids")
    _require(labels is None or _are_texts(labels, count), f"it lacks {count:,} labels")
    _require(len(turned) == count, f"it lacks {count:,} strands")
    _require(
        k <= lengths.min() <= lengths.max() <= defaults.MAX_SEQUENCE_LENGTH,
        f"its lengths run from {lengths.min():,} to {lengths.max():,}",
    )
    _require(
        len(bases) == -(-total // 4), f"it should hold {total:,} bases, not {4 * len(bases):,}"
    )
    _require(((ambiguous >= 0) & (ambiguous < total)).all(), "an ambiguous base is out of range")

    words = np.empty(len(bases), "<u4")
    for part in slices(len(bases), _BYTES_AT_ONCE):
        _CODES_OF_BYTE.take(bases[part], out=words[part], mode="wrap")
    codes = words.view(np.uint8)[:total]
    codes[ambiguous] = AMBIGUOUS
    sequences = Sequences(codes, offsets_of(lengths))
    return Reference(ids, sequences, turned, labels, k, summary, calibration)


def _require(holds: object, otherwise: str) -> None:
    if not holds:
        raise DamagedMatrixError(otherwise)


def _are_texts(values: list, count: int) -> bool:
    return len(values) == count and set(map(type, values)) == {str}


def _read_json(path: Path) -> Any:
    try:
        return json.loads(path.read_bytes())
    except ValueError as error:
        raise DamagedMatrixError(f"{path.name} is not JSON ({error})") from error


def _checked(stored: Any, schema: Schema, name: str) -> Any:
    try:
        return checked(stored, schema)
    except ValueError as error:
        raise DamagedMatrixError(f"in {name}, {error}") from error


def _read_arrays(path: Path) -> list[np.ndarray]:
    try:
        with path.open("rb") as file, np.load(file, allow_pickle=False) as archive:
            arrays = [np.asarray(archive[name]) for name in _ARRAY_TYPES]
    except (BadZipFile, EOFError, KeyError, MemoryError, OSError, TypeError, ValueError) as error:
        raise DamagedMatrixError(f"{path.name} cannot be read ({error})") from error
    for array, (name, kind) in zip(arrays, _ARRAY_TYPES.items(), strict=True):
        _require(
            array.dtype == kind and array.ndim == 1, f"{name} is not a list of {kind.__name__}"
        )
    return arrays
