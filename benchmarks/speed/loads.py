"""Reads that do not cluster, on Greengenes: beside kraken2, and at more reads and references.

Fixed costs are timed apart. They are left out of the rates, as loading is from kraken2's.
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
from q2_quikr.library.surveying import survey
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.names import cut_lineage
from q2_quikr.naming.on_target import denoise_on_target
from q2_quikr.naming.settings import FitSettings
from q2_quikr.sequences.codes import Sequences, offsets_of
from q2_quikr.variants.denoising import exact_recipe

from ..common import (
    BUILD,
    GREENGENES,
    PublicReference,
    load_reference,
    print_table,
    tally,
    verdicts,
)
from ..data import loads
from ..peers.classifiers import Kraken2
from .measure import timed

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
    """Both of our ways from files to lineages. Nothing is remembered between runs."""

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
        calls = self.reconstructor.from_reads(_sample(load), survey(_sample(load)))
        found = combine(calls, self.reference, CONFIDENCE)
        return tally(found.lineages, found.counts.toarray()[0])

    def denoise_and_classify(self, load: loads.Load) -> Counter:
        self.classifier.forget()
        recipe = exact_recipe(survey(_sample(load)), None)
        (found,) = denoise_on_target(_sample(load), recipe, self.classifier, 1).values()
        placed = self.classifier.place_either_strand(Sequences.from_text(found.sequences), 1)
        names = self.classifier.indexed.names
        whole = (names.lineages[lineage] for lineage in names.lineage_of[placed["reference"]])
        named = (
            cut_lineage(*each, CONFIDENCE)[0]
            for each in zip(whole, placed["confidences"], strict=True)
        )
        return tally(named, found.reads)


def _sample(load: loads.Load) -> dict:
    return {"sample": partial(read_batches, "sample", tuple(load.files))}


def accuracy(load: loads.Load, counts: Counter) -> str:
    """Host reads should be left out, so any that are named count against the rest."""
    named = Counter({lineage: count for lineage, count in counts.items() if lineage})
    if not load.truth:
        return f"{named.total() / load.reads:.0%} named"
    truth = Counter({lineage: count for lineage, count in load.truth.items() if lineage})
    return " / ".join(f"{100 * share:.0f}" for share in verdicts(truth, named))


def main() -> None:
    greengenes = load_reference(GREENGENES)
    every = loads.REAL | {name: loads.simulated(name, greengenes, SEED) for name in loads.SIMULATED}
    kraken2, ours = Kraken2(BUILD / "loads" / "kraken2"), Ours(greengenes)
    kraken2.train(greengenes)
    fixed = [(f"{len(greengenes.ids):,}", ours.loading, ours.indexing)]
    rows, usual, more_reads = [], {}, {}
    for name, load in every.items():
        theirs, seconds = min(
            (kraken2.classify_timed(load.files) for _ in range(3)), key=lambda run: run[1]
        )
        row = [name, f"{load.reads / seconds:,.0f}", accuracy(load, theirs)]
        for way in (ours.reconstruct, ours.denoise_and_classify):
            usual[name, way.__name__], counts = timed(partial(way, load))
            row += [f"{seconds / usual[name, way.__name__]:.1f}x", accuracy(load, counts)]
        rows.append(row)
        deeper = (
            loads.simulated(name, greengenes, SEED, 10) if load.truth else loads.repeated(load, 10)
        )
        more_reads[name] = [
            timed(partial(way, deeper), 2)[0]
            for way in (ours.reconstruct, ours.denoise_and_classify)
        ]
    print("Accuracy is % right / unresolved / wrong at genus.\n")
    print_table(
        ["Load", "kraken2, reads/s", "", "`reconstruct`", "", "`denoise`, `classify`", ""], rows
    )

    ours = Ours(multiplied(greengenes, 5))
    fixed.append((f"{len(ours.reference.ids):,}", ours.loading, ours.indexing))
    rows = []
    for name, load in every.items():
        ways = (ours.reconstruct, ours.denoise_and_classify)
        before = [usual[name, way.__name__] for way in ways]
        more_references = [timed(partial(way, load))[0] for way in ways]
        growth = (np.divide(after, before) for after in (more_reads[name], more_references))
        rows.append([name, *(" and ".join(f"{ratio:.1f}x" for ratio in each) for each in growth)])
    print_table(["Time of the two ways", "At 10x the reads", "At 5x the references"], rows)
    print_table(["References", "Loading, s", "Indexing, s"], fixed, digits=2)


if __name__ == "__main__":
    main()
