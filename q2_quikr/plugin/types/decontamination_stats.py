"""DecontaminationStats: what became of each sample's reads, controls included.

It views as a DataFrame or Metadata.

reads
    `kept` + `removed` + `set-aside`. A control's reads are all set aside.
role, batch
    `sample` or `control`; its batch, or `none`.
controls
    How many controls a sample was cleaned by. 0 for a control.
contamination, leakage
    The share of a sample that was removed; the share of a control that came from the samples.
note
    A code of `defaults.contamination.DECONTAMINATION_NOTES`, or `none`.
"""

import pandas as pd
from qiime2.plugin import Plugin, SemanticType, model

from ...defaults.contamination import DECONTAMINATION_NOTES, ROLES
from .sample_stats import StatsLayout

DecontaminationStats = SemanticType("DecontaminationStats")


class _Layout(StatsLayout):
    def check(self, stats: pd.DataFrame) -> None:
        super().check(stats)
        for column, allowed in (("role", ROLES), ("note", ["none", *DECONTAMINATION_NOTES])):
            if len(wrong := stats.index[~stats[column].isin(allowed)]):
                raise ValueError(f"sample {wrong[0]!r} has an unknown {column}")


LAYOUT = _Layout(
    fates=("kept", "removed", "set-aside"),
    counts=("controls",),
    shares=("contamination", "leakage"),
    texts=("role", "batch", "note"),
)


class DecontaminationStatsFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        LAYOUT.validate(self.path)


DecontaminationStatsDirectoryFormat = model.SingleFileDirectoryFormat(
    "DecontaminationStatsDirectoryFormat", "stats.tsv", DecontaminationStatsFormat
)


def register(plugin: Plugin) -> None:
    LAYOUT.register(
        plugin,
        DecontaminationStats,
        (DecontaminationStatsFormat, DecontaminationStatsDirectoryFormat),
        "Each sample's reads that were kept, removed as contamination or set aside.",
    )
