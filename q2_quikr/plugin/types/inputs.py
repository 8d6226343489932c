"""Transformers from q2-types' formats to the views that our actions take."""

from collections.abc import Callable
from pathlib import Path
from typing import Any

from q2_types.feature_data import (
    AlignedDNASequencesDirectoryFormat,
    AlignedRNASequencesDirectoryFormat,
    DNASequencesDirectoryFormat,
    RNASequencesDirectoryFormat,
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

# The file in each format's folder that a view stands on.
_VIEWS = [
    (DNASequencesDirectoryFormat, "dna-sequences.fasta", Fasta),
    (RNASequencesDirectoryFormat, "rna-sequences.fasta", Fasta),
    (AlignedDNASequencesDirectoryFormat, "aligned-dna-sequences.fasta", Fasta),
    (AlignedRNASequencesDirectoryFormat, "aligned-rna-sequences.fasta", Fasta),
    (TSVTaxonomyDirectoryFormat, "taxonomy.tsv", TaxonomyTable),
    (SingleLanePerSampleSingleEndFastqDirFmt, "MANIFEST", DemultiplexedReads),
    (SingleLanePerSamplePairedEndFastqDirFmt, "MANIFEST", DemultiplexedReads),
    (QIIME1DemuxDirFmt, "seqs.fna", DemultiplexedReads),
]


def register(plugin: Plugin) -> None:
    for folder_format, name, view in _VIEWS:
        plugin.register_transformer(_transformer(folder_format, name, view))


def _transformer(folder_format: type, name: str, view: type) -> Callable[[Any], Any]:
    def transform(folder: Any) -> Any:
        return view(Path(folder.path, name))

    # The framework learns what a transformer converts from its annotations.
    transform.__annotations__ = {"folder": folder_format, "return": view}
    return transform
