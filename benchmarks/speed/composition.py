"""`reconstruct` and `train` beside their peers, on the same files in the same run."""

from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path

import dnaio
import numpy as np
import scipy.optimize
from qiime2 import Artifact
from qiime2.plugins import quikr

from q2_quikr import lineages
from q2_quikr.composition import kmer_matrix, train
from q2_quikr.defaults.composition import REGULARIZATION, K
from q2_quikr.evaluation.simulation import simulate_sample
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.naming import nnls
from q2_quikr.naming.columns import count_columns
from q2_quikr.sequences.reference import Reference

from ..common import BUILD, GREENGENES, PublicReference, l1, load_reference
from ..data import loads, workloads
from ..data.sequencing import substituted, text_of
from ..data.workloads import REGIONS, TRAINSET, by_lineage, files_of, mean_error, named
from ..peers.classifiers import PEERS
from .measure import compared, timed

TITLE = "Names and composition: whole calls of the API, on one thread"
FOLDER = BUILD / "speed"
# The slow classifiers get this many reads, less the time that they take for one.
SLOW_READS = 1000
ASVS = 10_000


def distinct_share(path: Path) -> float:
    with dnaio.open(path) as records:
        copies = Counter(hash(record.sequence) for record in records)
    return len(copies) / copies.total()


def head(path: Path, reads: int) -> Path:
    with dnaio.open(path) as records, dnaio.open(FOLDER / "head.fastq", mode="w") as writer:
        for record in islice(records, reads):
            writer.write(record)
    return FOLDER / "head.fastq"


def against_kraken2(work, reads, matrix, kraken2, truth=None):
    """Return a row of the table, and our seconds."""
    files = files_of(reads)
    ours, result = timed(partial(quikr.actions.reconstruct, reads, matrix))
    theirs, counts = timed(
        lambda: {sample: kraken2.classify(path) for sample, path in files.items()},
        1 if truth else 3,
    )
    tools = by_lineage(result.table, result.taxonomy), counts
    if truth:
        note = "Genus L1 {:.3f}, against {:.3f}".format(*(mean_error(truth, t) for t in tools))
    else:
        named_reads = (sum(named(each).total() for each in tool.values()) for tool in tools)
        note = "{:,.0f} reads named, against {:,}".format(*named_reads)
    return compared(work, ours, "kraken2", theirs, note), ours


def scaled_up(call, count: int):
    """Time a slow peer on `SLOW_READS`. Return its seconds for `count`, and its answer."""
    start_up, _ = timed(partial(call, 1), 1)
    seconds, answer = timed(partial(call, SLOW_READS), 1)
    return start_up + (seconds - start_up) * count / SLOW_READS, answer


def classifier_rows(reference, matrix, peers):
    reads, expected = workloads.simulated(reference[0], 4, 250_000)
    truth = by_lineage(expected, reference[1])
    sample, first = next(iter(files_of(reads).items()))
    work = f"`reconstruct`, 4 × 250,000 clean V3-V4 reads, {distinct_share(first):.0%} distinct"
    row, ours = against_kraken2(work, reads, matrix, peers["kraken2"], truth)
    yield row
    for name, peer in peers.items():
        if name != "kraken2":
            theirs, counts = scaled_up(lambda n, peer=peer: peer.classify(head(first, n)), 10**6)
            note = f"Its genus L1 {l1(truth[sample], named(counts)):.3f}, on {SLOW_READS:,} reads"
            yield compared("The same", ours, f"{name}, scaled up", theirs, note)
    work = "`reconstruct`, the mouse study: 13 samples, 69,621 real reads"
    yield against_kraken2(work, workloads.mouse(), matrix, peers["kraken2"])[0]


def solver_row():
    known = load_reference(TRAINSET)
    cut = train(known.ids, known.sequences, None, K, *REGIONS["V4"])
    reads = simulate_sample(cut.sequences, SimulationPlan(read_length=0)).reads()
    profile = np.asarray(kmer_matrix(train(list(map(str, range(len(reads)))), reads)).mean(axis=1))
    profile, columns = profile.ravel(), count_columns(cut.sequences, K)
    system = np.vstack([np.ones(len(cut.ids)), REGULARIZATION * kmer_matrix(cut).toarray()])
    wanted = np.append(0, REGULARIZATION * profile)
    ours, weights = timed(partial(nnls.solve, columns, profile, REGULARIZATION))
    theirs, (_, residual) = timed(partial(scipy.optimize.nnls, system, wanted), 1)
    gap = abs(np.sum((system @ weights - wanted) ** 2) / residual**2 - 1)
    work = f"`whole-sample` solve, {len(cut.ids):,} V4 references"
    return compared(work, ours, "SciPy's `nnls`", theirs, f"Objectives differ by {gap:.0e}")


def training_row():
    artifacts = workloads.greengenes()
    ours, _ = timed(lambda: quikr.actions.train(*artifacts).kmer_matrix.save(f"{FOLDER}/gg.qza"), 2)
    trained = quikr.actions.train(*artifacts).kmer_matrix.view(Reference)
    kraken2 = PEERS["kraken2"](FOLDER / "kraken2-greengenes")
    kraken2.prepare(
        PublicReference(trained.ids, trained.sequences, [*map(lineages.split, trained.labels)])
    )
    theirs, _ = timed(kraken2.build, 1)
    work = f"`train` and save, {len(trained.ids):,} references"
    return compared(work, ours, "`kraken2-build`", theirs)


def classify_row(matrix, bayes):
    """`classify-sklearn` is given a model of the region."""
    rng = np.random.default_rng(0)
    genes, _ = loads.community(rng, load_reference(GREENGENES), REGIONS["V3-V4"], ASVS)
    texts = [text_of(substituted(rng, gene, rng.uniform(0, 0.05))) for gene in genes]
    theirs, _ = scaled_up(lambda count: bayes.name(texts[:count]), len(texts))
    (FOLDER / "asvs.fasta").write_text("".join(f">{n}\n{text}\n" for n, text in enumerate(texts)))
    asvs = Artifact.import_data("FeatureData[Sequence]", FOLDER / "asvs.fasta")
    ours, _ = timed(partial(quikr.actions.classify, asvs, matrix), 2)
    return compared(
        f"`classify`, {len(texts):,} ASVs", ours, "`classify-sklearn`, scaled up", theirs
    )


def rows():
    FOLDER.mkdir(parents=True, exist_ok=True)
    reference = workloads.trainset()
    (matrix,) = quikr.actions.train(*reference)
    peers = {name: peer(FOLDER / name) for name, peer in PEERS.items()}
    for peer in peers.values():
        peer.train(load_reference(TRAINSET), *REGIONS["V3-V4"])
    yield from classifier_rows(reference, matrix, peers)
    yield classify_row(matrix, peers["naive Bayes"])
    yield solver_row()
    yield training_row()
