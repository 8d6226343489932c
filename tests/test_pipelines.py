"""The pipelines give what their actions give: serially, on Parsl workers, and after losing one."""

import gzip
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from pathlib import Path

import pandas as pd
import pytest
from qiime2 import Artifact, Metadata

from tests.synthetic import (
    amplicons,
    counts_of,
    fastq,
    labels_of,
    reads_artifact,
    sequences_artifact,
    taxonomy_artifact,
)

GUT, SKIN = {"r0": 200, "r4": 100}, {"r20": 150, "r35": 150}
SAMPLES = {
    "001": (GUT, "source", "gut"),
    "002": (SKIN, "source", "skin"),
    "door": ({"r0": 40, "r4": 20, "r20": 120, "r35": 120}, "sink", "home"),
    "empty": ({}, "sink", "home"),
    "floor": ({"r0": 100, "r4": 50, "r10": 150}, "sink", "home"),
}
READS = {name: amplicons(counts, errors=0.005) for name, (counts, *_) in SAMPLES.items()}
ROLES = pd.DataFrame(
    [roles for _, *roles in SAMPLES.values()], pd.Index(SAMPLES, name="id"), ["SourceSink", "Env"]
)


@pytest.fixture(scope="module")
def inputs(quikr):
    return reads_artifact(READS), quikr.train(sequences_artifact(), taxonomy_artifact()).kmer_matrix


def content(results):
    """Return the data of each artifact that an action or pipeline made."""
    read = {
        "table": counts_of,
        "taxonomy": labels_of,
        "stats": lambda stats: stats.view(pd.DataFrame).to_dict(),
        "mixing_proportions": counts_of,
        "uncertainty": lambda uncertainty: uncertainty.view(pd.DataFrame).to_csv(),
        "per_sink_assignments": counts_of,
    }
    return {name: read[name](getattr(results, name)) for name in read if hasattr(results, name)}


@pytest.fixture(scope="module")
def step_by_step(quikr, inputs):
    composition = quikr.reconstruct(*inputs)
    return content(composition) | content(quikr.gibbs(composition.table, Metadata(ROLES)))


@pytest.mark.parametrize("num_partitions", [1, 2, 99])
def test_track_sources_is_reconstruct_and_gibbs(quikr, inputs, step_by_step, num_partitions):
    results = quikr.track_sources(*inputs, Metadata(ROLES), num_partitions=num_partitions)
    assert content(results) == step_by_step
    assert step_by_step["mixing_proportions"]["door"]["skin"] == pytest.approx(0.8, abs=0.05)


def test_profile_passes_its_parameters_on(quikr, inputs, tmp_path):
    settings = {"method": "whole-sample", "regularization": 50, "min_similarity": 0.95}
    results = quikr.profile(*inputs, **settings, num_partitions=3)
    assert content(results) == content(quikr.reconstruct(*inputs, **settings))
    results.summary.export_data(str(tmp_path))
    assert "door" in (tmp_path / "index.html").read_text()


def test_a_metadata_mistake_is_found_before_the_reads_are_classified(quikr, inputs):
    unreadable = reads_artifact({name: ["ACGT" * 20_000] for name in SAMPLES})
    with pytest.raises(ValueError, match="no column 'Site'"):
        quikr.track_sources(unreadable, inputs[1], Metadata(ROLES), source_category_column="Site")


@pytest.mark.parametrize("num_partitions", [1, 3])
def test_profile_variants_is_denoise_and_classify(quikr, inputs, num_partitions):
    results = quikr.profile_variants(
        *inputs, trunc_len=200, confidence=0.9, num_partitions=num_partitions
    )
    denoised = quikr.denoise(*inputs, trunc_len=200)
    (named,) = quikr.classify(denoised.representative_sequences, inputs[1], 0.9)
    assert content(results) == content(denoised) | {"taxonomy": labels_of(named)}
    assert sorted(counts_of(results.table)["001"].values()) == [100, 200]


@pytest.mark.parametrize("variants", [False, True])
def test_a_missing_repeated_or_foreign_part_is_named(quikr, inputs, variants):
    def part(number, reads=inputs[0], **options):
        action = quikr.denoise_partition if variants else quikr.reconstruct_partition
        return action(reads, kmer_matrix=inputs[1], partition=number, num_partitions=3, **options)[
            0
        ]

    def collate(*parts):
        if variants:
            return quikr.collate_variants(list(parts))
        return quikr.collate_compositions(list(parts), inputs[1])

    first, second, third = map(part, range(3))
    assert list(counts_of(collate(third, first, second).table)) == list(SAMPLES)
    other_settings = part(1, **{"trunc_len": 99} if variants else {"confidence": 0.9})
    other_reads = part(1, reads_artifact(READS | {"door": READS["001"]}))
    for parts, fault in [
        ((first, third), "'1' of 3 is missing"),
        ((first, second, second, third), "'1' of 3 is given more than once"),
        ((first, other_settings, third), "'1 of 3' comes from another run"),
        ((first, other_reads, third), "'1 of 3' comes from another run"),
    ]:
        with pytest.raises(ValueError, match=fault):
            collate(*parts)


def two_workers(folder):
    import parsl
    from qiime2.sdk.parallel_config import ParallelConfig

    executor = parsl.HighThroughputExecutor(
        label="default",
        address="127.0.0.1",
        max_workers_per_node=2,
        cores_per_worker=0.5,
        heartbeat_period=1,
        provider=parsl.providers.LocalProvider(init_blocks=1, max_blocks=1),
    )
    return ParallelConfig(
        parsl.Config([executor], run_dir=str(folder), strategy="none", usage_tracking=0)
    )


def stored(cache, kind):
    """Return the ids of the artifacts of one type whose data lies in a cache."""
    return {
        folder.name
        for folder in Path(cache.data).iterdir()
        if f"type: {kind}" in (folder / "metadata.yaml").read_text()
    }


@pytest.mark.current_lane
def test_parsl_workers_give_the_serial_result(quikr, inputs, step_by_step, tmp_path):
    from qiime2 import Cache

    cache = Cache(tmp_path / "cache")
    with cache, cache.create_pool("run"), two_workers(tmp_path):
        reads, matrix = map(cache.save, inputs, ["reads", "matrix"])
        future = quikr.track_sources.parallel(reads, matrix, Metadata(ROLES), num_partitions=3)
        assert content(future._result()) == step_by_step
    assert len(stored(cache, "PartialComposition")) == 3
    assert stored(cache, "SampleData") == {str(reads.uuid)}


def kill_the_worker_that_reads(name, config):
    """Wait until one of a configuration's own workers is well into a file, and kill it."""
    import psutil

    (executor,) = config.parallel_config.executors
    deadline = time.monotonic() + 150
    while time.monotonic() < deadline:
        for block in list(executor.provider.resources.values()):
            with suppress(psutil.NoSuchProcess):
                for worker in psutil.Process(block["remote_pid"]).children(recursive=True):
                    if any(name in f.path and f.position > 1 << 20 for f in worker.open_files()):
                        return worker.kill()
        time.sleep(0.02)
    raise TimeoutError(f"no worker read {name}")


@pytest.mark.current_lane
def test_after_a_worker_is_killed_the_run_resumes_without_redoing_partitions(
    quikr, inputs, tmp_path
):
    from parsl.executors.high_throughput.errors import WorkerLost
    from qiime2 import Cache

    folder = tmp_path / "reads"
    folder.mkdir()
    for name, copies in {"a": 1, "b": 1, "c": 1, "large": 5000}.items():
        data = gzip.compress(fastq(READS["door"]).encode()) * copies
        (folder / f"{name}_S1_L001_R1_001.fastq.gz").write_bytes(data)
    view = "CasavaOneEightSingleLanePerSampleDirFmt"
    reads = Artifact.import_data(inputs[0].type, folder, view, validate_level="min")
    cache = Cache(tmp_path / "cache")
    reads, matrix = cache.save(reads, "reads"), cache.save(inputs[1], "matrix")

    # With no layout, a worker would first read the large file to survey it.
    layout = cache.save(quikr.survey(reads).layout, "layout")

    def run(config):
        with cache, cache.create_pool("run", reuse=True), config:
            future = quikr.profile_variants.parallel(reads, matrix, num_partitions=4, layout=layout)
            return future._result()

    doomed = two_workers(tmp_path)
    with ThreadPoolExecutor(1) as watcher, pytest.raises(WorkerLost):
        watcher.submit(kill_the_worker_that_reads, "large_S1", doomed)
        run(doomed)
    finished = stored(cache, "PartialVariants")
    # The other worker may still have been starting on its first partition.
    assert len(finished) in (2, 3)

    resumed = run(two_workers(tmp_path))
    assert len(stored(cache, "PartialVariants") - finished) == 4 - len(finished)
    assert content(resumed).items() >= content(quikr.denoise(reads, matrix)).items()


@pytest.mark.current_lane
def test_the_slurm_example_parses():
    from parsl.providers import SlurmProvider
    from qiime2.sdk.parallel_config import load_config_from_file

    config, _ = load_config_from_file(Path(__file__).parents[1] / "examples" / "slurm.toml")
    (executor,) = config.executors
    assert isinstance(executor.provider, SlurmProvider)
    assert (executor.label, executor.workers_per_node, config.retries) == ("default", 4, 2)
