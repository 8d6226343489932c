"""DenoisingStats: where each sample's reads went. It views as a DataFrame and as Metadata.

docs/variants.md gives the meaning of each column.
"""

import pandas as pd
import qiime2
from qiime2.plugin import Plugin, SemanticType, model

from .sample_stats import StatsLayout

DenoisingStats = SemanticType("DenoisingStats")

FATES = ("kept", "too-short", "no-primer", "low-quality", "phix", "off-target", "chimeric", "rare")
LAYOUT = StatsLayout(
    fates=FATES,
    counts=("joined", "variants"),
    shares=("error-rate",),
    texts=("f-primer", "r-primer", "note"),
)


class DenoisingStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        LAYOUT.validate(self.path)


DenoisingStatsDirectoryFormat = model.SingleFileDirectoryFormat(
    "DenoisingStatsDirectoryFormat", "stats.tsv", DenoisingStatsFormat
)


def register(plugin: Plugin) -> None:
    plugin.register_formats(DenoisingStatsFormat, DenoisingStatsDirectoryFormat)
    plugin.register_semantic_types(DenoisingStats)
    plugin.register_artifact_class(
        DenoisingStats,
        directory_format=DenoisingStatsDirectoryFormat,
        description="How many reads of each sample were kept, and why the rest were not.",
    )
    for transformer in (_store, _load, _as_metadata):
        plugin.register_transformer(transformer)


def _store(stats: pd.DataFrame) -> DenoisingStatsFormat:
    file = DenoisingStatsFormat()
    stats.to_csv(file.path, sep="\t", index_label="id")
    return file


def _load(file: DenoisingStatsFormat) -> pd.DataFrame:
    return LAYOUT.read(file.path)


def _as_metadata(file: DenoisingStatsFormat) -> qiime2.Metadata:
    return qiime2.Metadata(_load(file))
