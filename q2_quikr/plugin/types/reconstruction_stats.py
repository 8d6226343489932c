"""ReconstructionStats: where each sample's reads went. It views as a DataFrame and as Metadata.

docs/actions.md gives the meaning of each column.
"""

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
    LAYOUT.register(
        plugin,
        ReconstructionStats,
        (ReconstructionStatsFormat, ReconstructionStatsDirectoryFormat),
        "How many reads of each sample were assigned, and how well they fit.",
    )
