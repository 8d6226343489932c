"""What is in a sample, by reference: Quikr on plain arrays."""

from ..naming.columns import kmer_matrix, kmer_names
from ..sequences.codes import ScoredSequences, Sequences
from .reconstruction import reconstruct
from .tables import Composition
from .training import train

__all__ = [
    "Composition",
    "ScoredSequences",
    "Sequences",
    "kmer_matrix",
    "kmer_names",
    "reconstruct",
    "train",
]
