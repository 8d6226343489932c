"""Demultiplexed reads, a stream for each sample."""

import csv
from collections import defaultdict
from collections.abc import Callable, Iterable, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from ..runtime.threads import jobs_for_each, map_in_threads, stop_if_abandoned
from ..sequences.codes import Sequences
from .fasta import records

Stream = Callable[[], Iterable[tuple[Sequences, ...]]]

_SPOOL_BYTES = 1 << 25
_BATCH_BYTES = 1 << 21


@dataclass(frozen=True)
class DemultiplexedReads:
    """The view that all four read types convert to: a MANIFEST, or QIIME 1's `seqs.fna`.

    `opened` are the streams of all its samples, where a caller has them already.
    """

    path: Path
    opened: Mapping[str, Stream] | None = None

    def sample_ids(self) -> list[str]:
        if self.path.name == "MANIFEST":
            return sorted(_files_in_manifest(self.path))
        return sorted({sample for sample, _ in _records(self.path)})

    def outline(self) -> list[tuple[str, list[int]]]:
        """Return enough to tell these reads from others without reading them: names and sizes."""
        files = (
            _files_in_manifest(self.path) if self.path.name == "MANIFEST" else {"": (self.path,)}
        )
        return sorted(
            (name, [path.stat().st_size for path in paths]) for name, paths in files.items()
        )

    @contextmanager
    def streams(self, wanted: list[str], jobs: int) -> Iterator[dict[str, Stream]]:
        """Offer some of the samples. No other FASTQ file is opened, unless one proves damaged.

        All are then checked, so that one error names every file that must be mended.
        """
        if self.opened is not None:
            yield {name: self.opened[name] for name in wanted}
        elif self.path.name == "MANIFEST":
            from .fastq import UnreadableSampleError, read_batches

            files, spare = _files_in_manifest(self.path), jobs_for_each(jobs, len(wanted))
            try:
                yield {name: partial(read_batches, name, files[name], spare) for name in wanted}
            except UnreadableSampleError as error:
                raise ValueError("\n".join(_faults_of(files, jobs)) or str(error)) from error
        else:
            with TemporaryDirectory() as folder:
                spools = {sample: Path(folder, str(number)) for number, sample in enumerate(wanted)}
                _sort_into(spools, self.path)
                yield {sample: partial(_read_spool, spool) for sample, spool in spools.items()}


def _files_in_manifest(manifest: Path) -> dict[str, tuple[Path, ...]]:
    """Read ids as text: the framework's own views turn the sample `001` into `1`."""
    with manifest.open(encoding="utf-8", newline="") as text:
        lines = [line for line in text if line.strip() and not line.lstrip().startswith("#")]
    files: dict[str, tuple[Path, ...]] = defaultdict(tuple)
    for row in sorted(csv.DictReader(lines), key=lambda row: row["direction"]):
        files[row["sample-id"]] += (manifest.parent / row["filename"],)
    return files


def _faults_of(files: dict[str, tuple[Path, ...]], jobs: int) -> list[str]:
    from .fastq import UnreadableSampleError, read_batches

    def fault_of(sample: str) -> str:
        try:
            for _ in read_batches(sample, files[sample]):
                stop_if_abandoned()
        except UnreadableSampleError as error:
            return str(error)
        return ""

    return [fault for fault in map_in_threads(fault_of, sorted(files), jobs) if fault]


def _records(fasta: Path) -> Iterator[tuple[str, bytes]]:
    for name, codes in records(fasta):
        sample = name.rpartition("_")[0]
        if not sample:
            raise ValueError(f"The read {name!r} names no sample. QIIME 1 ids are like sample_123.")
        yield sample, codes


def _sort_into(spools: dict[str, Path], fasta: Path) -> None:
    """Samples are interleaved in the one file, so each gets a file of its own, a read to a line."""
    held: dict[str, list[bytes]] = defaultdict(list)
    size = 0

    def flush() -> None:
        for sample, reads in held.items():
            with spools[sample].open("ab") as spool:
                spool.writelines(reads)
        held.clear()

    for sample, read in _records(fasta):
        if sample in spools:
            held[sample].append(read + b"\n")
            size += len(read)
            if size > _SPOOL_BYTES:
                flush()
                size = 0
    flush()


def _read_spool(spool: Path) -> Iterator[tuple[Sequences, ...]]:
    with spool.open("rb") as file:
        while lines := file.readlines(_BATCH_BYTES):
            yield (Sequences.from_codes(line[:-1] for line in lines),)
