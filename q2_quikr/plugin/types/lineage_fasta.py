"""LineageFASTAFormat: one download that imports as both the sequences and their taxonomy."""

import csv
from collections import deque
from itertools import islice

from q2_types.feature_data import DNAFASTAFormat, TSVTaxonomyFormat
from qiime2.plugin import Plugin, ValidationError, model

from ...io.lineage_fasta import read_lineage_fasta

_RECORDS_CHECKED = {"min": 100, "max": None}


class LineageFASTAFormat(model.BinaryFileFormat):
    """A FASTA file, gzipped or not, whose headers hold lineages.

    Reads SILVA, GTDB, UNITE, PR2 and RDP, and DADA2's and SINTAX's training files.
    """

    def _validate_(self, level: str) -> None:
        try:
            deque(islice(read_lineage_fasta(self.path), _RECORDS_CHECKED[level]), maxlen=0)
        except ValueError as error:
            raise ValidationError(str(error)) from error


def register(plugin: Plugin) -> None:
    plugin.register_formats(LineageFASTAFormat)
    plugin.register_transformer(_as_sequences)
    plugin.register_transformer(_as_taxonomy)


def _as_sequences(download: LineageFASTAFormat) -> DNAFASTAFormat:
    fasta = DNAFASTAFormat()
    with fasta.open() as text:
        text.writelines(f">{name}\n{dna}\n" for name, _, dna in read_lineage_fasta(download.path))
    return fasta


def _as_taxonomy(download: LineageFASTAFormat) -> TSVTaxonomyFormat:
    taxonomy = TSVTaxonomyFormat()
    with taxonomy.open() as text:
        rows = csv.writer(text, delimiter="\t", lineterminator="\n")
        rows.writerow(["Feature ID", "Taxon"])
        rows.writerows((name, label) for name, label, _ in read_lineage_fasta(download.path))
    return taxonomy
