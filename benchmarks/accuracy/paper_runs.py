"""Running every method on the same simulated samples, and remembering the peers' answers."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from itertools import groupby

import joblib
import numpy as np

from q2_quikr import composition
from q2_quikr.defaults.composition import K
from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.io.fastq_writer import write_fastq
from q2_quikr.lineages import Lineage
from q2_quikr.sequences.codes import Sequences
from q2_quikr.sequences.primers import cut_amplicons

from ..common import BUILD, GENUS, PublicReference, l1, tally
from ..peers.classifiers import PEERS

FOLDER = BUILD / "paper"
REFERENCE = "ref-rdp-trainset7"

OURS = {
    "Quikr as published": {"method": "whole-sample", "fit_window": False},
    "`whole-sample`": {"method": "whole-sample"},
    "`clustered`": {"method": "clustered"},
}
METHODS = (*OURS, *PEERS)

Counts = Counter[Lineage]


@dataclass(frozen=True)
class Region:
    """Where reads start, and the primers that cut naive Bayes's training sequences."""

    f_primer: str
    training_primers: tuple[str | None, str | None]


# Many references begin after 27F's site: naive Bayes would lose them if it were cut there.
V1_V3 = Region("AGAGTTTGATCCTGGCTCAG", (None, "ATTACCGCGGCTGCTGG"))
V3_V5 = Region("CCTACGGGAGGCAGCAG", ("CCTACGGGAGGCAGCAG", "CCGTCAATTCMTTTRAGT"))
V6_V9 = Region("AACGCGAAGAACCTTAC", ("AACGCGAAGAACCTTAC", None))


@dataclass(frozen=True)
class Sample:
    reads: Sequences
    truth: Counts
    region: Region


def simulated(
    source: PublicReference, region: Region, designs: Sequence[tuple[str, SimulationPlan]]
) -> list[Sample]:
    """Sequence a community of `source` for each name and design."""
    templates, matched = cut_amplicons(source.sequences, region.f_primer, None)
    samples = []
    for name, design in designs:
        sample = simulate_sample(templates, design, name)
        members = (source.lineages[index] for index in matched[sample.members])
        samples.append(Sample(sample.reads(), tally(members, sample.counts), region))
    return samples


def classify(
    method: str, reference: PublicReference, samples: Sequence[Sample], k: int = K
) -> list[Counts]:
    if method in PEERS:
        return _by_peer(method, reference, samples)
    trained = composition.train(reference.ids, reference.sequences, reference.labels, k=k)
    # The result's rows are in order of name.
    reads = {f"{number:04}": sample.reads for number, sample in enumerate(samples)}
    result = composition.reconstruct(trained, reads, **OURS[method], confidence=0)
    answers = []
    for sample, counts in zip(samples, result.counts.toarray(), strict=True):
        answer = tally(result.lineages, counts)
        # The paper's filter drops short reads on purpose, so they are not held against it.
        if OURS[method].get("fit_window", True):
            answer[()] += len(sample.reads) - counts.sum()
        answers.append(answer)
    return answers


def errors(samples: Sequence[Sample], answers: Sequence[Counts], depth: int = GENUS) -> np.ndarray:
    pairs = zip(samples, answers, strict=True)
    return np.array([l1(sample.truth, answer, depth) for sample, answer in pairs])


def _by_peer(method: str, reference: PublicReference, samples: Sequence[Sample]) -> list[Counts]:
    def primers(sample: Sample) -> tuple[str | None, ...]:
        return sample.region.training_primers if method == "naive Bayes" else ()

    answers = []
    for cut, group in groupby(samples, primers):
        reads = [sample.reads.to_text() for sample in group]
        answers += _train_and_classify(method, reference, reference.ids, cut, reads)
    return answers


@joblib.Memory(FOLDER / "answers", verbose=0).cache(ignore=["reference"])
def _train_and_classify(
    method: str,
    reference: PublicReference,
    reference_ids: list[str],
    primers: tuple[str | None, ...],
    samples: list[list[str]],
) -> list[Counts]:
    """In the cache's key, the ids stand for the reference."""
    peer = PEERS[method](FOLDER / method)
    peer.train(reference, *primers)
    fastq, answers = FOLDER / "reads.fastq.gz", []
    for reads in samples:
        write_fastq(fastq, "read", [Sequences.from_text(reads)], error_rate=0)
        answers.append(peer.classify(fastq))
    return answers
