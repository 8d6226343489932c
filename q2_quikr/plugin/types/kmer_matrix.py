"""KmerMatrix: a trained reference.

It views as the paper's matrix A, either bare (`scipy.sparse.csc_matrix`) or with the k-mers and
reference ids (`biom.Table`); as a `Reference` for the plain-array functions; and as Metadata that
says what training kept.
"""

import biom
import pandas as pd
import qiime2
from qiime2.plugin import Plugin, SemanticType, ValidationError, model
from scipy import sparse

from ...io import matrix
from ...sequences.reference import Calibration, Reference

KmerMatrix = SemanticType("KmerMatrix")


class KmerMatrixPartFormat(model.BinaryFileFormat):
    """The parts mean nothing alone, so their folder validates them."""

    def _validate_(self, level: str) -> None:
        if not self.path.stat().st_size:
            raise ValidationError(f"{self.path.name} is empty.")


class KmerMatrixDirectoryFormat(model.DirectoryFormat):
    header = model.File(matrix.HEADER, format=KmerMatrixPartFormat)
    names = model.File(matrix.NAMES, format=KmerMatrixPartFormat)
    arrays = model.File(matrix.ARRAYS, format=KmerMatrixPartFormat)

    def _validate_(self, level: str) -> None:
        try:
            (matrix.read_header if level == "min" else matrix.read)(self.path)
        except ValueError as error:
            raise ValidationError(str(error)) from error


def register(plugin: Plugin) -> None:
    plugin.register_formats(KmerMatrixPartFormat, KmerMatrixDirectoryFormat)
    plugin.register_semantic_types(KmerMatrix)
    plugin.register_artifact_class(
        KmerMatrix,
        directory_format=KmerMatrixDirectoryFormat,
        description="Reference sequences, and their taxonomy, trained for `quikr reconstruct`.",
    )
    for transformer in (_store, _load, _as_matrix, _as_table, _as_metadata):
        plugin.register_transformer(transformer)


def _store(reference: Reference) -> KmerMatrixDirectoryFormat:
    folder = KmerMatrixDirectoryFormat()
    matrix.write(reference, folder.path)
    return folder


def _load(folder: KmerMatrixDirectoryFormat) -> Reference:
    return matrix.read(folder.path)


def _as_matrix(folder: KmerMatrixDirectoryFormat) -> sparse.csc_matrix:
    from ...composition import kmer_matrix

    return kmer_matrix(_load(folder))


def _as_table(folder: KmerMatrixDirectoryFormat) -> biom.Table:
    from ...composition import kmer_matrix, kmer_names

    reference = _load(folder)
    return biom.Table(kmer_matrix(reference), kmer_names(reference.k), reference.ids)


def _describe(calibration: Calibration | None) -> str:
    if calibration is None:
        return "made each time it is used; train again to store it"
    if not calibration.coefficients:
        return "none, since there is no taxonomy"
    return "fitted" if calibration.fitted else "cautious, since the reference is too small to fit"


def _as_metadata(folder: KmerMatrixDirectoryFormat) -> qiime2.Metadata:
    k, summary, calibration = matrix.read_header(folder.path)
    row = {
        "k": k,
        "given": summary.given,
        "kept": summary.given - summary.without_primers - summary.too_short,
        "too-short": summary.too_short,
        "without-primers": summary.without_primers,
        "share-matching-primers": 1 - summary.without_primers / summary.given,
        "f-primer": summary.f_primer or "none",
        "r-primer": summary.r_primer or "none",
        "calibration": _describe(calibration),
    }
    return qiime2.Metadata(pd.DataFrame(row, pd.Index(["references"], name="id")))
