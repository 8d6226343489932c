"""ReconstructionStats: where each sample's reads went. It views as a DataFrame and as Metadata.

reads, assigned, unassigned, too-short
    The first is the sum of the other three. A pair counts once.
flipped
    Assigned reads that came from the other strand than the reference.
misfit
    One minus the mean share of a read's 8-mers that its best window holds; 0 with no reads.
overhang
    The share of assigned bases, at the ends of reads, that match no reference.
"""

from pathlib import Path

import numpy as np
import pandas as pd
import qiime2
from qiime2.plugin import Plugin, SemanticType, ValidationError, model

ReconstructionStats = SemanticType("ReconstructionStats")

_COLUMNS = {
    "id": str,
    **dict.fromkeys(["reads", "assigned", "unassigned", "too-short", "flipped"], np.int64),
    **dict.fromkeys(["misfit", "overhang"], float),
}


def read_stats(path: Path) -> pd.DataFrame:
    table = pd.read_csv(path, sep="\t", dtype=_COLUMNS, usecols=list(_COLUMNS), na_filter=False)
    return table.set_index("id")


class ReconstructionStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        try:
            stats = read_stats(self.path)
        except ValueError as error:
            raise ValidationError(
                f"The stats need the columns {list(_COLUMNS)}: {error}"
            ) from error
        wrong = stats["reads"] != stats["assigned"] + stats["unassigned"] + stats["too-short"]
        if wrong.any():
            raise ValidationError(f"The reads of sample {wrong.idxmax()!r} do not add up.")


ReconstructionStatsDirectoryFormat = model.SingleFileDirectoryFormat(
    "ReconstructionStatsDirectoryFormat", "stats.tsv", ReconstructionStatsFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(ReconstructionStatsFormat, ReconstructionStatsDirectoryFormat)
    plugin.register_semantic_types(ReconstructionStats)
    plugin.register_artifact_class(
        ReconstructionStats,
        directory_format=ReconstructionStatsDirectoryFormat,
        description="How many reads of each sample were assigned, and how well they fit.",
    )
    for transformer in (_store, _load, _as_metadata):
        plugin.register_transformer(transformer)


def _store(stats: pd.DataFrame) -> ReconstructionStatsFormat:
    file = ReconstructionStatsFormat()
    stats.to_csv(file.path, sep="\t", index_label="id")
    return file


def _load(file: ReconstructionStatsFormat) -> pd.DataFrame:
    return read_stats(file.path)


def _as_metadata(file: ReconstructionStatsFormat) -> qiime2.Metadata:
    return qiime2.Metadata(_load(file))
