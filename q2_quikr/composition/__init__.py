"""What is in a sample: Quikr on plain arrays."""

from ..sequences.codes import Sequences
from .calls import Composition
from .kmers import kmer_matrix, kmer_names
from .reconstruction import reconstruct
from .training import train

__all__ = ["Composition", "Sequences", "kmer_matrix", "kmer_names", "reconstruct", "train"]
