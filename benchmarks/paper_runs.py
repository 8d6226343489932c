"""Running every method on the same simulated samples, and remembering the peers' answers."""

import hashlib
import json
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from q2_quikr import composition
from q2_quikr.defaults.composition import K
from q2_quikr.evaluation.design import Design
from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.io.fastq_writer import write_fastq
from q2_quikr.lineages import Lineage
from q2_quikr.sequences.codes import Sequences
from q2_quikr.sequences.primers import cut_amplicons

from .common import BUILD, GENUS, Reference, l1, tally
from .peers import PEERS

FOLDER = BUILD / "paper"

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
    source: Reference, region: Region, designs: Sequence[tuple[str, Design]]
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
    method: str, reference: Reference, samples: Sequence[Sample], k: int = K
) -> list[Counts]:
    if method in PEERS:
        return [_by_peer(method, reference, sample) for sample in samples]
    trained = composition.train(reference.ids, reference.sequences, reference.labels, k=k)
    # The result's rows are in order of name.
    reads = {f"{number:04}": sample.reads for number, sample in enumerate(samples)}
    result = composition.reconstruct(trained, reads, **OURS[method])
    answers = []
    for sample, counts in zip(samples, result.counts.toarray(), strict=True):
        answer = tally(result.lineages, counts)
        # The paper's filter drops short reads on purpose, so they are not held against it.
        if OURS[method]["method"] == "clustered":
            answer[()] += len(sample.reads) - counts.sum()
        answers.append(answer)
    return answers


def errors(samples: Sequence[Sample], answers: Sequence[Counts], depth: int = GENUS) -> np.ndarray:
    pairs = zip(samples, answers, strict=True)
    return np.array([l1(sample.truth, answer, depth) for sample, answer in pairs])


def _by_peer(method: str, reference: Reference, sample: Sample) -> Counts:
    """Answers are kept under a digest of all that they depend on, so none can go stale."""
    primers = sample.region.training_primers if method == "naive Bayes" else ()
    model = _digest(method, primers, reference.ids)
    path = FOLDER / "answers" / f"{_digest(model, sample.reads.to_text())}.json"
    if not path.exists():
        peer = PEERS[method](FOLDER / method)
        stamp = peer.folder / "trained-on"
        if not stamp.exists() or stamp.read_text() != model:
            stamp.unlink(missing_ok=True)
            peer.train(reference, *primers)
            stamp.write_text(model)
        fastq = FOLDER / "reads.fastq.gz"
        write_fastq(fastq, "read", [sample.reads], error_rate=0)
        path.parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(list(peer.classify(fastq).items())))
    return Counter({tuple(lineage): count for lineage, count in json.loads(path.read_text())})


def _digest(*values: object) -> str:
    return hashlib.sha256(json.dumps(values).encode()).hexdigest()[:24]
