"""DenoisingStats: where each sample's reads went. It views as a DataFrame and as Metadata.

docs/variants.md gives the meaning of each column.
"""

from qiime2.plugin import Plugin, SemanticType, model

from .sample_stats import StatsColumns

DenoisingStats = SemanticType("DenoisingStats")

FATES = ("kept", "too-short", "no-primer", "low-quality", "phix", "off-target", "chimeric", "rare")
COLUMNS = StatsColumns(
    fates=FATES,
    counts=("joined", "variants"),
    shares=("error-rate",),
    texts=("f-primer", "r-primer", "read-type", "note"),
    added=("read-type",),
)


class DenoisingStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        COLUMNS.validate(self.path)


DenoisingStatsDirectoryFormat = model.SingleFileDirectoryFormat(
    "DenoisingStatsDirectoryFormat", "stats.tsv", DenoisingStatsFormat
)


def register(plugin: Plugin) -> None:
    COLUMNS.register(
        plugin,
        DenoisingStats,
        (DenoisingStatsFormat, DenoisingStatsDirectoryFormat),
        "How many reads of each sample were kept, and why the rest were not.",
    )
