"""Reads that do not cluster, on Greengenes: beside kraken2, and at more reads and references.

Loading and indexing the reference are timed apart, as loading is left out of kraken2's times.
"""

from collections import Counter
from functools import partial

import numpy as np

from q2_quikr import composition
from q2_quikr.composition.reconstruction import Reconstructor
from q2_quikr.composition.tables import combine
from q2_quikr.defaults.composition import CONFIDENCE
from q2_quikr.io import matrix
from q2_quikr.io.fastq import read_batches
from q2_quikr.library.fitting import with_layout
from q2_quikr.library.surveying import SurveySettings
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.settings import FitSettings
from q2_quikr.sequences.codes import Sequences, offsets_of

from ..common import (
    BUILD,
    GREENGENES,
    PublicReference,
    load_reference,
    tally,
    verdicts,
)
from ..data import loads
from ..peers.classifiers import Kraken2
from .measure import Row, compared, grown, in_seconds, timed

TITLE = "Hard loads on Greengenes: `reconstruct`, with its survey, on one thread"
# Constants were chosen on seeds below 100.
SEED = 2027
MUTATION_RATE = 0.03
SETTINGS = FitSettings()


def multiplied(reference: PublicReference, times: int) -> PublicReference:
    """Return a reference followed by mutated copies of it."""
    rng, genes = np.random.default_rng(0), reference.sequences
    codes = np.tile(genes.codes, times)
    for copy in range(1, times):
        places = copy * len(genes.codes) + rng.integers(
            len(genes.codes), size=int(MUTATION_RATE * len(genes.codes))
        )
        codes[places] = (codes[places] + rng.integers(1, 4, len(places), np.uint8)) % 4
    sequences = Sequences(codes, offsets_of(np.tile(genes.lengths, times)))
    return PublicReference(
        list(map(str, range(len(sequences)))), sequences, reference.lineages * times
    )


class Ours:
    """Our way from files to lineages. Nothing is remembered between runs."""

    def __init__(self, reference: PublicReference) -> None:
        trained = composition.train(reference.ids, reference.sequences, reference.labels)
        folder = BUILD / "loads" / "matrix"
        folder.mkdir(parents=True, exist_ok=True)
        matrix.write(trained, folder)
        del trained
        self.loading, self.reference = timed(partial(matrix.read, folder), 2)
        self.indexing, self.reconstructor = timed(
            partial(Reconstructor, self.reference, SETTINGS, 1), 2
        )
        self.classifier: Classifier = self.reconstructor.classifier

    def reconstruct(self, load: loads.Load) -> Counter:
        self.classifier.forget()
        sample = {"sample": partial(read_batches, "sample", tuple(load.files))}
        calls = with_layout(self.reconstructor.from_reads, sample, None, SurveySettings(), None, 1)
        found = combine(calls, self.reference, CONFIDENCE)
        return tally(found.lineages, found.counts.toarray()[0])


def accuracy(load: loads.Load, counts: Counter) -> str:
    """Host reads should be left out, so any that are named count against the rest."""
    named = Counter({lineage: count for lineage, count in counts.items() if lineage})
    if not load.truth:
        return f"{named.total() / load.reads:.0%} named"
    truth = Counter({lineage: count for lineage, count in load.truth.items() if lineage})
    return " / ".join(f"{100 * share:.0f}" for share in verdicts(truth, named))


def rows():
    greengenes = load_reference(GREENGENES)
    every = {name: loads.simulated(name, greengenes, SEED) for name in loads.SIMULATED} | loads.REAL
    kraken2, ours = Kraken2(BUILD / "loads" / "kraken2"), Ours(greengenes)
    kraken2.train(greengenes)

    def beside_kraken2(work: str, load: loads.Load) -> tuple[Row, float]:
        runs = (kraken2.classify_timed(load.files) for _ in range(3))
        theirs, their_seconds = min(runs, key=lambda run: run[1])
        seconds, counts = timed(partial(ours.reconstruct, load))
        note = f"{accuracy(load, counts)}, against {accuracy(load, theirs)}"
        return compared(work, seconds, "kraken2", their_seconds, note), seconds

    usual = {}
    for name, load in every.items():
        row, usual[name] = beside_kraken2(f"{name}: {load.reads:,} reads", load)
        yield row
        yield beside_kraken2("The same, with flat qualities", loads.with_flat_qualities(load))[0]
    for name in loads.SIMULATED:
        deeper = loads.simulated(name, greengenes, SEED, 10)
        yield grown(
            f"{name}, 10× the reads", usual[name], timed(partial(ours.reconstruct, deeper), 2)[0]
        )
    small, ours = ours, Ours(multiplied(greengenes, 5))
    for name in loads.SIMULATED:
        seconds, _ = timed(partial(ours.reconstruct, every[name]))
        yield grown(f"{name}, 5× the references", usual[name], seconds)
    for each in (small, ours):
        work = f"Loading and indexing {len(each.reference.ids):,} references, in every call"
        yield Row(work, in_seconds(each.loading + each.indexing))
