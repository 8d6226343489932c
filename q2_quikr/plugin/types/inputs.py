"""Transformers from q2-types' formats to the views that our actions take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from q2_types import feature_data
from q2_types.feature_data import (
    AlignedDNAFASTAFormat,
    AlignedRNAFASTAFormat,
    DNAFASTAFormat,
    FeatureData,
    RNAFASTAFormat,
    Sequence,
    TSVTaxonomyDirectoryFormat,
)
from q2_types.per_sample_sequences import (
    QIIME1DemuxDirFmt,
    SingleLanePerSamplePairedEndFastqDirFmt,
    SingleLanePerSampleSingleEndFastqDirFmt,
)
from qiime2.plugin import Plugin

from ...io.fasta import Fasta
from ...io.reads import DemultiplexedReads
from ...io.taxonomy import TaxonomyTable

# Each format, its view, and the file in it that the view stands on, if it is a folder.
_VIEWS = [
    (DNAFASTAFormat, Fasta, ""),
    (RNAFASTAFormat, Fasta, ""),
    (AlignedDNAFASTAFormat, Fasta, ""),
    (AlignedRNAFASTAFormat, Fasta, ""),
    (TSVTaxonomyDirectoryFormat, TaxonomyTable, "taxonomy.tsv"),
    (SingleLanePerSampleSingleEndFastqDirFmt, DemultiplexedReads, "MANIFEST"),
    (SingleLanePerSamplePairedEndFastqDirFmt, DemultiplexedReads, "MANIFEST"),
    (QIIME1DemuxDirFmt, DemultiplexedReads, "seqs.fna"),
]
Variants = FeatureData[Sequence]
# From 2026, q2-dada2 can keep mates that do not overlap, with a space between them.
if hasattr(feature_data, "LinkedSequence"):
    Variants = FeatureData[Sequence | feature_data.LinkedSequence]
    _VIEWS.append((feature_data.LinkedDNAFASTAFormat, Fasta, ""))


def register(plugin: Plugin) -> None:
    for stored_format, view, name in _VIEWS:
        plugin.register_transformer(_transformer(stored_format, view, name))


def _transformer(stored_format: type, view: type, name: str) -> Callable[[Any], Any]:
    def transform(stored: Any) -> Any:
        return view(Path(stored.path, name))

    # The framework learns what a transformer converts from its annotations.
    transform.__annotations__ = {"stored": stored_format, "return": view}
    return transform
