"""The whole method trained on part of a reference, as cross-validation asks for it."""

from collections.abc import Mapping
from typing import Any

import numpy as np
from scipy import sparse

from ..lineages import Lineage
from ..naming import classify
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from ..sequences.reference import Reference
from .reconstruction import reconstruct
from .training import train


class TrainedOnPart:
    """Trains on the `kept` ones of `whole`. `settings` are parameters of `reconstruct`."""

    def __init__(
        self, whole: Reference, settings: Mapping[str, Any], jobs: int, kept: np.ndarray
    ) -> None:
        ids, labels = [whole.ids[i] for i in kept], whole.labels and [whole.labels[i] for i in kept]
        self._reference = train(ids, cut(whole.sequences, kept), labels, whole.k, jobs=jobs)
        self._settings, self._jobs = settings, jobs

    def reconstruct(
        self, samples: Mapping[str, Sequences]
    ) -> tuple[sparse.csr_matrix, list[Lineage]]:
        result = reconstruct(self._reference, samples, **self._settings, jobs=self._jobs)
        return result.counts[result.stats.index.get_indexer(list(samples))], result.lineages

    def nearest(self, sequences: Sequences) -> tuple[list[Lineage], np.ndarray]:
        result = classify(self._reference, sequences, jobs=self._jobs)
        return result.nearest, result.confidences
