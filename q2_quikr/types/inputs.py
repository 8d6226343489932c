"""Transformers from q2-types' formats to the views that our actions take."""

from q2_types.feature_data import (
    AlignedDNASequencesDirectoryFormat,
    AlignedRNASequencesDirectoryFormat,
    DNASequencesDirectoryFormat,
    RNASequencesDirectoryFormat,
    TSVTaxonomyDirectoryFormat,
)
from qiime2.plugin import Plugin

from ..io.fasta import Fasta
from ..io.taxonomy import TaxonomyTable


def register(plugin: Plugin) -> None:
    for folder_format in (
        DNASequencesDirectoryFormat,
        RNASequencesDirectoryFormat,
        AlignedDNASequencesDirectoryFormat,
        AlignedRNASequencesDirectoryFormat,
    ):

        @plugin.register_transformer
        def _fasta(folder: folder_format) -> Fasta:  # type: ignore[valid-type]
            return Fasta(next(folder.path.glob("*.fasta")))  # type: ignore[attr-defined]

    @plugin.register_transformer
    def _taxonomy(folder: TSVTaxonomyDirectoryFormat) -> TaxonomyTable:
        return TaxonomyTable(folder.path / "taxonomy.tsv")
