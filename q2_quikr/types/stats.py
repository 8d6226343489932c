"""ReconstructionStats: where each sample's reads went. It views as a DataFrame and as Metadata.

docs/actions.md gives the meaning of each column.
"""

import pandas as pd
import qiime2
from qiime2.plugin import Plugin, SemanticType, model

from .sample_stats import StatsLayout

ReconstructionStats = SemanticType("ReconstructionStats")

LAYOUT = StatsLayout(
    fates=("assigned", "unassigned", "too-short"),
    counts=("flipped", "novel"),
    shares=("misfit", "overhang", "error-rate"),
    added=("novel", "error-rate"),
)


class ReconstructionStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        LAYOUT.validate(self.path)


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
    return LAYOUT.read(file.path)


def _as_metadata(file: ReconstructionStatsFormat) -> qiime2.Metadata:
    return qiime2.Metadata(_load(file))
