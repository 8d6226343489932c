"""`reconstruct` and `train` beside their peers, on the same files in the same run."""

import os
import subprocess
import sys
from collections import Counter
from functools import partial
from itertools import islice
from pathlib import Path
from tempfile import TemporaryDirectory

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

from ..common import BUILD, GREENGENES, PublicReference, l1, load_reference, print_table
from ..data import loads, workloads
from ..data.sequencing import substituted, text_of
from ..data.workloads import REGIONS, TRAINSET, by_lineage, files_of, mean_error, named
from ..peers.classifiers import PEERS
from .measure import timed, with_peak_memory

FOLDER = BUILD / "speed"
# The slow classifiers get this many reads, less the time that they take for one.
SLOW_READS = 1000
ASVS = 10_000


def read_with_dnaio(paths) -> None:
    for path in paths:
        with dnaio.open(path) as records:
            for _ in records:
                pass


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
    """Return a row of the table, and our seconds. With no truth, the error is between the two."""
    files = files_of(reads)
    ours, result = timed(partial(quikr.actions.reconstruct, reads, matrix))
    theirs, counts = timed(
        lambda: {sample: kraken2.classify(path) for sample, path in files.items()},
        1 if truth else 3,
    )
    found = by_lineage(result.table, result.taxonomy)
    errors = (
        f"genus L1 {mean_error(truth, found):.3f} and {mean_error(truth, counts):.3f}"
        if truth
        else ""
    )
    named_reads = (sum(named(each).total() for each in tool.values()) for tool in (found, counts))
    accuracy = errors or "{:,.0f} and {:,} reads named".format(*named_reads)
    return (work, "kraken2", ours, theirs, theirs / ours, accuracy), ours


def classifier_rows(reference, taxonomy, matrix):
    known = load_reference(TRAINSET)
    peers = {name: peer(FOLDER / name) for name, peer in PEERS.items()}
    for peer in peers.values():
        peer.train(known, *REGIONS["V3-V4"])
    reads, expected = workloads.simulated(reference, 4, 250_000)
    truth, files = by_lineage(expected, taxonomy), files_of(reads)
    sample, first = next(iter(files.items()))
    work = f"4 x 250,000 V3-V4 reads, {distinct_share(first):.0%} distinct"
    row, ours = against_kraken2(work, reads, matrix, peers.pop("kraken2"), truth)
    yield row
    for name, peer in peers.items():
        start_up, _ = timed(partial(peer.classify, head(first, 1)), 1)
        seconds, counts = timed(partial(peer.classify, head(first, SLOW_READS)), 1)
        theirs = (seconds - start_up) * 1e6 / SLOW_READS
        error = f"its genus L1 {l1(truth[sample], named(counts)):.3f}, on {SLOW_READS:,} reads"
        yield "The same", f"{name}, scaled up", ours, theirs, theirs / ours, error
    theirs, _ = timed(partial(read_with_dnaio, files.values()))
    yield "The same", "only reading, with dnaio", ours, theirs, theirs / ours, ""
    kraken2 = PEERS["kraken2"](FOLDER / "kraken2")
    yield against_kraken2("Mouse study, 69,621 reads", workloads.mouse(), matrix, kraken2)[0]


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
    return work, "SciPy's nnls", ours, theirs, theirs / ours, f"objectives differ by {gap:.0e}"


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
    return work, "kraken2-build", ours, theirs, theirs / ours, ""


def classify_row():
    """`classify-sklearn` is given a model of the region, and timed on a share of the sequences."""
    reference = load_reference(GREENGENES)
    rng = np.random.default_rng(0)
    genes, _ = loads.community(rng, reference, REGIONS["V4"], ASVS)
    texts = [text_of(substituted(rng, gene, rng.uniform(0, 0.05))) for gene in genes]
    bayes = PEERS["naive Bayes"](FOLDER / "bayes-greengenes")
    if not any(bayes.folder.iterdir()):
        bayes.train(reference, *REGIONS["V4"])
    start_up, _ = timed(partial(bayes.name, texts[:1]), 1)
    seconds, _ = timed(partial(bayes.name, texts[:SLOW_READS]), 1)
    theirs = start_up + (seconds - start_up) * len(texts) / SLOW_READS
    (FOLDER / "asvs.fasta").write_text(
        "".join(f">{row}\n{text}\n" for row, text in enumerate(texts))
    )
    ours, peak = with_peak_memory(classify_saved, FOLDER / "asvs.fasta", FOLDER / "gg.qza")
    work = f"`classify`, {len(texts):,} ASVs on Greengenes"
    return work, "classify-sklearn, scaled up", ours, theirs, theirs / ours, f"peak {peak:.2f} GB"


def classify_saved(fasta: Path, matrix: Path) -> float:
    inputs = Artifact.import_data("FeatureData[Sequence]", fasta), Artifact.load(matrix)
    return timed(partial(quikr.actions.classify, *inputs), 2)[0]


def jobs_rows(reference, matrix):
    for samples, size in ((40, 25_000), (1, 1_000_000), (1, 4_000_000)):
        reads, _ = workloads.simulated(reference, samples, size)
        one, two = (
            timed(partial(quikr.actions.reconstruct, reads, matrix, jobs=j))[0] for j in (1, 2)
        )
        yield f"{samples} x {size:,} reads", one, two, one / two


def command_rows(matrix):
    def run(*words, **environment):
        subprocess.run(
            words, env=os.environ | environment, cwd=FOLDER, capture_output=True, check=True
        )

    with TemporaryDirectory() as folder:
        inputs = ["--i-reads", workloads.mouse().save(f"{folder}/reads.qza")]
        inputs += ["--i-kmer-matrix", matrix.save(f"{folder}/matrix.qza")]
        outputs = [f"--o-{name}={folder}/{name}.qza" for name in ("table", "taxonomy", "stats")]
        command = partial(run, "qiime", "quikr", "reconstruct", *inputs, *outputs)
        cached, _ = timed(command)
        first, _ = timed(partial(command, NUMBA_CACHE_DIR=f"{folder}/numba"), 1)
        pipeline = partial(run, "qiime", "quikr", "profile-variants", *inputs, "--output-dir")
        variants = [
            timed(partial(pipeline, f"{folder}/{name}", NUMBA_CACHE_DIR=f"{folder}/other"), 1)[0]
            for name in ("first", "second")
        ]
        helps = [
            timed(partial(run, python, "-m", "q2cli", "--help", XDG_CONFIG_HOME=config), 4)[0]
            for python, config in (
                (sys.executable, f"{folder}/a"),
                (sys._base_executable, f"{folder}/b"),
            )
        ]
    yield "`qiime quikr reconstruct` on the mouse study", cached
    yield "Compiling, on its first run", first - cached
    yield "Compiling, on the first `profile-variants`", variants[0] - variants[1]
    yield "Added to `qiime --help`", helps[0] - helps[1]


def main() -> None:
    FOLDER.mkdir(parents=True, exist_ok=True)
    reference, taxonomy = workloads.trainset()
    (matrix,) = quikr.actions.train(reference, taxonomy)
    rows = [*classifier_rows(reference, taxonomy, matrix), solver_row(), training_row()]
    rows.append(classify_row())
    print_table(["Work", "Peer", "Ours, s", "Peer, s", "Ratio", "Accuracy"], rows, digits=2)
    print_table(["Work", "One job, s", "Two, s", "Ratio"], list(jobs_rows(reference, matrix)), 2)
    print_table(["Command", "Seconds"], list(command_rows(matrix)), digits=2)


if __name__ == "__main__":
    main()
