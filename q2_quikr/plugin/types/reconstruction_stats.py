"""ReconstructionStats: where each sample's reads went. It views as a DataFrame and as Metadata.

docs/actions.md gives the meaning of each column.
"""

from qiime2.plugin import Plugin, SemanticType, model

from .sample_stats import StatsColumns

ReconstructionStats = SemanticType("ReconstructionStats")

COLUMNS = StatsColumns(
    fates=("assigned", "unassigned", "too-short"),
    counts=("flipped", "novel"),
    shares=("misfit", "overhang", "error-rate"),
    texts=("f-primer", "r-primer", "read-type"),
    added=("novel", "error-rate", "f-primer", "r-primer", "read-type"),
)


class ReconstructionStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        COLUMNS.validate(self.path)


ReconstructionStatsDirectoryFormat = model.SingleFileDirectoryFormat(
    "ReconstructionStatsDirectoryFormat", "stats.tsv", ReconstructionStatsFormat
)


def register(plugin: Plugin) -> None:
    COLUMNS.register(
        plugin,
        ReconstructionStats,
        (ReconstructionStatsFormat, ReconstructionStatsDirectoryFormat),
        "How many reads of each sample were assigned, and how well they fit.",
    )
