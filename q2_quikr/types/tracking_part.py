"""SourceTrackingPart: the result for some of the sinks, on its way to being collated."""

import json
from dataclasses import dataclass

from qiime2.plugin import Plugin, SemanticType, ValidationError, model
from scipy import sparse

from .uncertainty import (
    SourceNotesFormat,
    SourceUncertaintyFormat,
    Tracking,
    read_tracking,
    write_tracking,
)

SourceTrackingPart = SemanticType("SourceTrackingPart")


@dataclass(frozen=True)
class TrackingPart:
    """`assignments` has a row for each row of the uncertainty, and a column for each feature."""

    tracking: Tracking
    assignments: sparse.csr_matrix
    features: list[str]
    partition: int
    num_partitions: int


class SourceAssignmentsFormat(model.BinaryFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            sparse.load_npz(self.path).check_format(full_check=True)
        except Exception as error:
            raise ValidationError(f"The assignments are not a sparse matrix: {error}") from error


class SourcePartitionFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            fields = sorted(json.loads(self.path.read_bytes()))
        except ValueError as error:
            raise ValidationError(f"The partition is not described in JSON: {error}") from error
        if fields != sorted(_DESCRIBED):
            raise ValidationError(f"The partition has the fields {fields}, not {_DESCRIBED}.")


_DESCRIBED = ("features", "partition", "num_partitions")


class SourceTrackingPartDirectoryFormat(model.DirectoryFormat):
    uncertainty = model.File("uncertainty.tsv", format=SourceUncertaintyFormat)
    notes = model.File("notes.tsv", format=SourceNotesFormat)
    assignments = model.File("assignments.npz", format=SourceAssignmentsFormat)
    partition = model.File("partition.json", format=SourcePartitionFormat)


def register(plugin: Plugin) -> None:
    plugin.register_formats(
        SourceAssignmentsFormat, SourcePartitionFormat, SourceTrackingPartDirectoryFormat
    )
    plugin.register_semantic_types(SourceTrackingPart)
    plugin.register_artifact_class(
        SourceTrackingPart,
        SourceTrackingPartDirectoryFormat,
        description="Source tracking of one partition of the sinks.",
    )

    @plugin.register_transformer
    def _write(part: TrackingPart) -> SourceTrackingPartDirectoryFormat:
        folder = SourceTrackingPartDirectoryFormat()
        write_tracking(part.tracking, folder.path)
        sparse.save_npz(folder.path / "assignments.npz", part.assignments, compressed=False)
        described = {field: getattr(part, field) for field in _DESCRIBED}
        (folder.path / "partition.json").write_text(json.dumps(described))
        return folder

    @plugin.register_transformer
    def _read(folder: SourceTrackingPartDirectoryFormat) -> TrackingPart:
        return TrackingPart(
            read_tracking(folder.path),
            sparse.load_npz(folder.path / "assignments.npz"),
            **json.loads((folder.path / "partition.json").read_bytes()),
        )
