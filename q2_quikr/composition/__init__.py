"""What is in a sample, on plain arrays: its references, its exact variants, and their names."""

from ..sequences.codes import ScoredSequences, Sequences
from .classification import Classification, classify
from .columns import kmer_matrix, kmer_names
from .denoising import denoise
from .reconstruction import reconstruct
from .tables import Composition
from .training import train
from .variant_tables import VariantTable

__all__ = [
    "Classification",
    "Composition",
    "ScoredSequences",
    "Sequences",
    "VariantTable",
    "classify",
    "denoise",
    "kmer_matrix",
    "kmer_names",
    "reconstruct",
    "train",
]
