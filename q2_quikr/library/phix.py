"""Recognising PhiX, the phage that is spiked into Illumina runs."""

import numpy as np

from ..sequences.codes import Sequences
from ..sequences.word_set import WordSet

_K = 15
# One word could match by chance.
_LEAST_WORDS = 2
# The 15-mer at every 32nd base of its genome, NC_001422 (Sanger et al. 1977), as `kmers_of` has it.
_SKETCH = """
    22ff367d 11fda33f 337e3024 3f183c0d 200e200f 276209df 1341c18f 2fa38a20 246f6d0a 344ffbd3
    384ff008 0b58e7bd 00d38b42 1bf52167 13d29f79 0238fd8f 2fe8f9c7 3679be29 3a1feea3 17be2fcf
    3cef4d5b 2dd34e82 013cf0e9 096783ef 31992804 2482006e 2828b8ec 06f7a676 1be62b1c 276dfeb3
    3c3e4aa7 2303cedc 226ce593 1f5f9eb4 14fd071d 35f623a1 37f753e6 0771ec84 174db46f 30bd3828
    1dd587bc 214e59ff 38c50c03 0abcfe0c 00996e8e 30570e27 2f3afd6f 0fe879d6 27f76503 1cf84f3a
    270fe4c7 1f4e49bc 13fa2b00 016d7f1f 1ea4de9c 0501b6f2 2f412173 3f7fbd78 1df99fbd 070223d2
    39fe1f31 1effb3a4 0fdce0a3 3db7082f 0bacdbce 179f345f 13d28165 019b1f3d 12efd4b5 20cb4af0
    0d90de58 0e1f6e30 33065826 39678aaf 32bfde7c 121ff3f7 3ff78c27 1d49f7da 17027136 32fe1af0
    3df4f93d 019670d2 38cf9ff8 3e5efebd 2f58715d 3cd7f83a 0f316d0a 2d7d56c6 3bebf4eb 1c703966
    12bcf022 07c2e2b8 39e9acf9 2653b703 00965d6b 27e71630 2e39eb3c 370ef5c1 32ffbf7a 2c0a1f7e
    291f796f 3fafa1fa 0c0a028c 2793f5e2 39eb9e39 3e1968fe 0700e41e 39623900 3e7a4f4b 03180852
    239f9f34 1d9be6dc 1fd42412 265039f1 2d2cff14 0e1d90af 0bd34901 277dd33e 0fdc3b6d 3baf8cff
    1ef9631f 21ac09e3 2dca0305 150fb3bf 28a7ffce 3de0ed19 09b3629d 27ee93f7 039fa7d4 24d09dfa
    1b392a6f 33b3be1a 06f6e38b 02f0e8e0 3b9d5507 32145956 3ff22062 3e5909e9 0a33d98e 0202b3c2
    27a29751 27f9cf49 184a74e7 3fe11dd1 3229bfce 1b873fdb 37e7962a 111961e7 178b3ac4 3f539ae4
    1c4ac9be 1ab190d9 24031ba5 14d92f67 346f7afa 302b8967 3a7bebf7 01002d23 0adca270 3001427b
    1ef48348 238039d1 1a2e7c35 31866196 24819002 3a802f1e 26417b86 33999f63
"""
_WORDS = np.array([int(word, 16) for word in _SKETCH.split()])
_BASES = _WORDS[:, None] >> 2 * np.arange(_K) & 3
_EITHER_STRAND = WordSet(np.append(_WORDS, (3 - _BASES) @ (1 << 2 * np.arange(_K)[::-1])), _K)


def is_phix(sequences: Sequences) -> np.ndarray:
    """Mark the sequences that hold words of PhiX, on either strand."""
    return _EITHER_STRAND.count_in(sequences) >= _LEAST_WORDS
