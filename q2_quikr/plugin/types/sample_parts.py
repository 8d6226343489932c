"""PartialComposition and PartialVariants: some samples' results, on their way to be collated."""

from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qiime2.plugin import Plugin, SemanticType, model

from ...defaults import MAX_SEQUENCE_LENGTH, MAX_SEQUENCES
from ...defaults.composition import LISTED_CANDIDATES
from ...io.stored_json import LONG_LIST, SHARE, TEXT, checked, record
from . import denoising_stats
from . import reconstruction_stats as stats
from .damage import reporting_damage
from .part import Part, read_part, write_part
from .sample_stats import StatsColumns

PartialComposition = SemanticType("PartialComposition")
PartialVariants = SemanticType("PartialVariants")

_SIGHTED = ("kept", "rare", "chimeric")
_SAMPLE = record(features=LONG_LIST, reads=LONG_LIST, stats=record())
_CONTENT = record(shared=record(), samples=record() | {"additionalProperties": _SAMPLE})


@dataclass(frozen=True)
class SamplePart:
    """Each sample's `features`, the `reads` of each, its `stats`, and what else its type needs.

    Attributes
    ----------
    part
        None in a PartialComposition stored by 0.1.0, which does not say which part it is.
    shared
        What the collating needs to know of the run.
    """

    part: Part | None
    shared: dict[str, Any]
    samples: dict[str, dict[str, Any]]


def _read(path: Path) -> SamplePart:
    # The first form is the samples alone.
    part, stored = read_part(
        path, _CONTENT, lambda old: {"part": None, "shared": {}, "samples": old}
    )
    return SamplePart(part, stored["shared"], stored["samples"])


def _check_sample(name: str, sample: dict[str, Any], columns: StatsColumns) -> None:
    reads = sample["reads"]
    columns.check(pd.DataFrame([sample["stats"]], [name]))
    if not all(isinstance(feature, str) for feature in sample["features"]):
        raise ValueError(f"sample {name!r} has a feature that is not text")
    if len(reads) != len(sample["features"]) or not all(type(n) is int and n > 0 for n in reads):
        raise ValueError(f"sample {name!r} lacks a count of reads for each feature")
    if sum(reads) != sample["stats"][columns.fates[0]]:
        raise ValueError(f"the reads of sample {name!r} do not add up to its stats")


def _check_composition(found: SamplePart) -> None:
    if found.part:
        checked(found.shared, record(confidence=SHARE, reference=TEXT))
    for name, sample in found.samples.items():
        for field in ("identities", "confidences") if found.part else ("depths",):
            values = np.array(sample.get(field, ()), float)
            most = 1 if found.part else np.inf
            if len(values) != len(sample["reads"]) or not ((values >= 0) & (values <= most)).all():
                raise ValueError(f"sample {name!r} lacks valid {field} for each feature")
        for row in sample.get("ties", ()):
            feature, level, count, *references = row
            fits = level < len(sample["confidences"][feature])
            fits &= len(references) == min(count, LISTED_CANDIDATES)
            if not (fits and all(type(n) is int and 0 <= n <= MAX_SEQUENCES for n in row)):
                raise ValueError(f"sample {name!r} has the malformed tie {row}")


def _check_variants(found: SamplePart) -> None:
    if not found.part:
        raise ValueError("it does not say which part it is")
    for name, sample in found.samples.items():
        if not all(text and _is_spelled(text, b"ACGTN") for text in sample["features"]):
            raise ValueError(f"sample {name!r} has a sequence that is not DNA")
        _check_sightings(name, sample.get("sightings", []))


def _is_spelled(text: str, letters: bytes) -> bool:
    return not text.encode().translate(None, letters)


def _check_sightings(name: str, sightings: list[list[Any]]) -> None:
    for place, (amplicon, text, reads, fate, within) in enumerate(sightings):
        whole = type(amplicon) is type(reads) is type(within) is int
        spelled = 0 < len(text) <= 2 * MAX_SEQUENCE_LENGTH and _is_spelled(text, b"ACGTNacgt1234")
        if not (whole and spelled and reads > 0 and within < place and fate in _SIGHTED):
            raise ValueError(f"sighting {place} of sample {name!r} is damaged")


class _PartFormat(model.TextFileFormat):
    columns: StatsColumns
    check: Callable[[SamplePart], None]

    def load(self) -> SamplePart:
        with reporting_damage(self.path, Exception):
            found = _read(self.path)
            for name, sample in found.samples.items():
                _check_sample(name, sample, self.columns)
            self.check(found)
        return found

    def _validate_(self, level: str) -> None:
        # A pipeline asks for `min` six times a part, and loading checks everything anyway.
        if level == "max":
            self.load()


class PartialCompositionFormat(_PartFormat):
    columns, check = stats.COLUMNS, staticmethod(_check_composition)


class PartialVariantsFormat(_PartFormat):
    columns, check = denoising_stats.COLUMNS, staticmethod(_check_variants)


PartialCompositionDirectoryFormat = model.SingleFileDirectoryFormat(
    "PartialCompositionDirectoryFormat", "calls.json", PartialCompositionFormat
)
PartialVariantsDirectoryFormat = model.SingleFileDirectoryFormat(
    "PartialVariantsDirectoryFormat", "variants.json", PartialVariantsFormat
)


def register(plugin: Plugin) -> None:
    _register(
        plugin, PartialComposition, PartialCompositionFormat, PartialCompositionDirectoryFormat
    )
    _register(plugin, PartialVariants, PartialVariantsFormat, PartialVariantsDirectoryFormat)


def _register(plugin: Plugin, semantic_type: Any, file_format: Any, folder_format: Any) -> None:
    plugin.register_formats(file_format, folder_format)
    plugin.register_semantic_types(semantic_type)
    plugin.register_artifact_class(
        semantic_type,
        directory_format=folder_format,
        description="The results of one partition of the samples, to be collated.",
    )

    @plugin.register_transformer
    def _store(found: SamplePart) -> file_format:
        file = file_format()
        write_part(file.path, found.part, shared=found.shared, samples=found.samples)
        return file

    @plugin.register_transformer
    def _load(file: file_format) -> SamplePart:
        return file.load()
