"""SourceTrackingPart: the result for some of the sinks, on its way to being collated."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

from qiime2.plugin import Plugin, SemanticType, model
from scipy import sparse

from ...io.stored_json import LONG_LIST, record
from .damage import reporting_damage
from .part import Part, read_part, write_part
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
    part: Part


class SourceAssignmentsFormat(model.BinaryFileFormat):
    def _validate_(self, level: str) -> None:
        with reporting_damage(self.path, Exception):
            sparse.load_npz(self.path).check_format(full_check=True)


class SourcePartitionFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with reporting_damage(self.path):
            _read_partition(self.path)


def _read_partition(path: Path) -> tuple[list[str], Part]:
    part, stored = read_part(path, record(features=LONG_LIST), _migrate)
    features = stored["features"]
    if {type(each) for each in features} - {str} or len({*features}) < len(features):
        raise ValueError("its features are not distinct names")
    if not part:
        raise ValueError("it does not say which part it is")
    return features, part


def _migrate(old: dict[str, Any]) -> dict[str, Any]:
    """Up to 0.2.0 the part's fields lay beside the features. 0.1.0 had no `run`."""
    number, count, run = old.get("partition"), old.get("num_partitions"), old.get("run", "")
    return old | {"part": {"number": number, "count": count, "run": run}}


def _read_folder(folder: Path) -> TrackingPart:
    assignments = sparse.load_npz(folder / "assignments.npz").tocsr()
    return TrackingPart(
        read_tracking(folder), assignments, *_read_partition(folder / "partition.json")
    )


class SourceTrackingPartDirectoryFormat(model.DirectoryFormat):
    uncertainty = model.File("uncertainty.tsv", format=SourceUncertaintyFormat)
    notes = model.File("notes.tsv", format=SourceNotesFormat)
    assignments = model.File("assignments.npz", format=SourceAssignmentsFormat)
    partition = model.File("partition.json", format=SourcePartitionFormat)

    def _validate_(self, level: str) -> None:
        part = _read_folder(self.path)
        rows, assignments = part.tracking.uncertainty, part.assignments
        with reporting_damage(self.path / "assignments.npz"):
            if assignments.shape != (len(rows), len(part.features)):
                raise ValueError("it does not have the rows of uncertainty.tsv and every feature")
            assigned = rows.assign(assigned=assignments.sum(axis=1).A1).groupby("sink")["assigned"]
            if (assignments.data < 0).any() or (assigned.transform("sum") != rows["reads"]).any():
                raise ValueError("it does not add up to the reads of each sink")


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
        write_part(folder.path / "partition.json", part.part, features=part.features)
        return folder

    @plugin.register_transformer
    def _read(folder: SourceTrackingPartDirectoryFormat) -> TrackingPart:
        return _read_folder(folder.path)
