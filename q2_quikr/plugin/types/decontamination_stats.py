"""DecontaminationStats: what became of each sample's reads, controls included.

It views as a DataFrame or Metadata.

reads
    `kept` + `removed` + `set-aside`. A control's reads are all set aside.
role, batch
    `sample` or `control`; its batch, or `none`.
controls
    How many usable controls a sample's batch has. 0 for a control.
contamination, contamination-low, contamination-high
    The estimated share of a sample that is contamination, and its interval.
share-removed, leakage
    The share of a sample that was removed; the share of a control that came from the samples.
note
    A code of `defaults.contamination.DECONTAMINATION_NOTES`, or `none`.

Stats stored by 0.2.0 lack the interval and `share-removed`. Their `contamination` is that share.
"""

import pandas as pd
from qiime2.plugin import Plugin, SemanticType, model

from ...defaults.contamination import DECONTAMINATION_NOTES, ROLES, STORED_NOTES
from .sample_stats import StatsColumns

DecontaminationStats = SemanticType("DecontaminationStats")
_ADDED = ("contamination-low", "contamination-high", "share-removed")


class _Layout(StatsColumns):
    def check(self, stats: pd.DataFrame) -> None:
        super().check(stats)
        notes = ["none", *DECONTAMINATION_NOTES, *STORED_NOTES]
        for column, allowed in (("role", ROLES), ("note", notes)):
            if len(wrong := stats.index[~stats[column].isin(allowed)]):
                raise ValueError(f"sample {wrong[0]!r} has an unknown {column}")
        if 0 < len(stats.filter(_ADDED).columns) < len(_ADDED):
            raise ValueError(f"it has only some of the columns {', '.join(_ADDED)}")


LAYOUT = _Layout(
    fates=("kept", "removed", "set-aside"),
    counts=("controls",),
    shares=("contamination", "leakage", *_ADDED),
    added=_ADDED,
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
