"""Two jobs against one, and the share of the work that more cores could not speed up.

That share is the larger of two: the samples in which py-spy finds Python's lock held, and the time
of the calling thread and of unzipping, which no other thread can take over.
"""

import subprocess
import sys
import time
from functools import partial
from hashlib import sha512
from pathlib import Path
from tempfile import TemporaryDirectory

from isal import igzip

from q2_quikr import composition
from q2_quikr.runtime.threads import map_in_threads
from q2_quikr.variants import denoise

from ..accuracy.variants import mouse_files, streams
from ..common import load_reference
from ..data import workloads
from ..data.studies import novaseq_study
from .measure import Row, in_seconds, timed

TITLE = "Many cores: two jobs against one. The figures for 16 and 64 cores are projections"
SPIED_SECONDS = 3


def work_of(action: str, folder: Path):
    """Return a call that takes `jobs`, and the files of its samples."""
    firsts = sorted(folder.glob("*_R1_*.gz"))
    files = [sorted(folder.glob(first.name.replace("_R1_", "_R?_"))) for first in firsts]
    if action == "denoise":
        return lambda jobs: denoise(streams(files, jobs), jobs=jobs), files
    known = load_reference(workloads.TRAINSET)
    trained = composition.train(known.ids, known.sequences, known.labels)
    return lambda jobs: composition.reconstruct(trained, streams(files, jobs), jobs=jobs), files


def spied(call) -> None:
    started = time.perf_counter()
    while time.perf_counter() < started + SPIED_SECONDS:
        call(1)


def lock_share(action: str, folder: Path) -> float:
    def samples_a_second(*options: str) -> float:
        with TemporaryDirectory() as name:
            spy = [
                "py-spy",
                "record",
                "--nonblocking",
                "-r",
                "500",
                "-f",
                "raw",
                "-o",
                f"{name}/spy",
            ]
            program = [sys.executable, "-m", __spec__.name, action, folder]
            done = subprocess.run([*spy, *options, "--", *program], capture_output=True, text=True)
            stacks = Path(name, "spy").read_text().splitlines()
        (seconds,) = (line[7:] for line in done.stdout.splitlines() if line.startswith("spied: "))
        return sum(int(each.split()[-1]) for each in stacks if "spied (" in each) / float(seconds)

    return samples_a_second("--gil") / samples_a_second()


def serial_share(call, files: list[list[Path]]) -> float:
    own, every = time.thread_time(), time.process_time()
    call(2)
    own, every = time.thread_time() - own, time.process_time() - every
    unzipping = time.thread_time()
    with igzip.open(files[0][0]) as file:
        while file.read(1 << 22):
            pass
    return (own + time.thread_time() - unzipping) / every


def two_against_one(work: str, call) -> Row:
    one, two = (timed(partial(call, jobs), 2)[0] for jobs in (1, 2))
    return Row(work, in_seconds(two), in_seconds(one), f"{one / two:.2f}× as fast")


def row_of(work: str, action: str, folder: Path) -> Row:
    call, files = work_of(action, folder)
    row = two_against_one(f"`{action}`, {work}", call)
    lock, serial = lock_share(action, folder), serial_share(call, files)
    share = max(lock, serial)
    gains = " and ".join(f"{1 / (share + (1 - share) / cores):.0f}×" for cores in (16, 64))
    return row._replace(note=f"Lock {lock:.0%}, serial {serial:.0%}: {gains}")


def machine_row() -> Row:
    """Hashing holds no lock and waits for no memory, so it shows the most that two cores give."""
    block = bytes(1 << 20)

    def hash_all(jobs: int) -> None:
        list(map_in_threads(lambda _: sha512(block).digest(), range(1000), jobs))

    return two_against_one("Hashing, which shows what this machine's two cores can give", hash_all)


def rows():
    yield machine_row()
    study, mouse = novaseq_study(16, 50_000), mouse_files()[0][0].parent
    reads, _ = workloads.simulated(workloads.trainset()[0], 1, 1_000_000)
    deep = next(iter(workloads.files_of(reads).values())).parent
    for action in ("denoise", "reconstruct"):
        yield row_of("16 samples of 50,000 real pairs", action, study)
        yield row_of("the mouse study", action, mouse)
        yield row_of("one sample of a million reads", action, deep)


if __name__ == "__main__":
    to_spy_on, _ = work_of(sys.argv[1], Path(sys.argv[2]))
    to_spy_on(1)
    print(f"spied: {timed(partial(spied, to_spy_on), 1)[0]}")
