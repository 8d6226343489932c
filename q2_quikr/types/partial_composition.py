"""PartialComposition: the calls of some samples, on their way from a worker to be collated."""

import json
from dataclasses import dataclass
from typing import Any

from qiime2.plugin import Plugin, SemanticType, ValidationError, model

PartialComposition = SemanticType("PartialComposition")

_FIELDS = {"features", "reads", "depths", "stats"}


@dataclass(frozen=True)
class PartialCalls:
    """For each sample: its feature ids, the reads and supported depth of each, and its stats."""

    samples: dict[str, dict[str, Any]]


class PartialCompositionFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            complete = all(set(sample) == _FIELDS for sample in _load(self).samples.values())
        except (AttributeError, TypeError, ValueError) as error:
            raise ValidationError(f"This is not a JSON object of samples: {error}") from error
        if not complete:
            raise ValidationError(f"Each sample needs the fields {sorted(_FIELDS)}.")


PartialCompositionDirectoryFormat = model.SingleFileDirectoryFormat(
    "PartialCompositionDirectoryFormat", "calls.json", PartialCompositionFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(PartialCompositionFormat, PartialCompositionDirectoryFormat)
    plugin.register_semantic_types(PartialComposition)
    plugin.register_artifact_class(
        PartialComposition,
        directory_format=PartialCompositionDirectoryFormat,
        description="The results of one partition of the samples, to be collated.",
    )
    plugin.register_transformer(_store)
    plugin.register_transformer(_load)


def _store(calls: PartialCalls) -> PartialCompositionFormat:
    file = PartialCompositionFormat()
    file.path.write_text(json.dumps(calls.samples))
    return file


def _load(file: PartialCompositionFormat) -> PartialCalls:
    return PartialCalls(json.loads(file.path.read_bytes()))
