"""The cache of compiled code, on a copy of the runtime with one tiny kernel."""

import os
import resource
import shutil
import subprocess
import sys
from pathlib import Path

import numba
import numpy as np
import pytest

import q2_quikr
from q2_quikr.runtime.jit import step

FILES = {
    "constants.py": "STEP = 1\n",
    "report.py": "TITLE = 'a'\n",
    "slow.py": "def answer():\n    print('working')\n    return 42\n",
    "tiny.py": "from .constants import STEP\nfrom .runtime.jit import kernel\n\n\n"
    "@kernel\ndef after(number):\n    return number + STEP\n",
}
RUN = "from q2_quikr.tiny import after; print(after(1), after.stats.cache_hits.total())"


@pytest.fixture
def package(tmp_path):
    package = tmp_path / "q2_quikr"
    runtime = Path(q2_quikr.__file__).with_name("runtime")
    shutil.copytree(runtime, package / "runtime", ignore=shutil.ignore_patterns("__pycache__"))
    for name, text in {"__init__.py": "", **FILES}.items():
        (package / name).write_text(text)
    return package


def start(package, home=None, run=RUN, **options):
    environment = {name: value for name, value in os.environ.items() if "CACHE" not in name}
    environment |= {"PYTHONPATH": str(package.parent), "HOME": home or str(package.parent)}
    pipes = {"stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "start_new_session": True}
    command = [sys.executable, "-B", "-c", run]
    return subprocess.Popen(
        command, cwd=package.parent, env=environment, text=True, **pipes, **options
    )


def outcome(process):
    """Return the kernel's result, its hits in the cache, and whether compiling was announced."""
    output, errors = process.communicate()
    assert process.returncode == 0, errors
    return *map(int, output.split()), "is compiling" in errors


def test_the_cache_follows_what_a_kernel_imports_and_survives_damage(package):
    racing = [start(package) for _ in range(2)]
    assert [outcome(process)[0] for process in racing] == [2, 2]
    (package / "report.py").write_text("TITLE = 'b'\n")
    os.utime(package / "tiny.py", (0, 0))
    assert outcome(start(package)) == (2, 1, False)

    (package / "constants.py").write_text("STEP = 5\n")
    assert outcome(start(package)) == (6, 0, True)

    (entry,) = package.rglob("*.nbc")
    entry.write_bytes(entry.read_bytes()[:-99])
    assert outcome(start(package)) == (6, 0, True)
    assert outcome(start(package)) == (6, 1, False)


def test_a_full_disk_only_costs_time(package):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (100, 100))

    assert outcome(start(package, preexec_fn=no_room)) == (2, 0, True)
    assert not list(package.rglob("*.nbc"))


def test_it_runs_where_no_cache_or_home_can_be_written(package):
    # Permissions do not stop root, but a file where a folder is wanted stops anyone.
    (package / "__pycache__").touch()
    assert outcome(start(package, home=os.devnull)) == (2, 0, True)


def test_a_result_is_kept_while_its_stamp_holds_and_a_cache_can_be_written(package):
    def printed(stamp, **options):
        run = (
            "from q2_quikr import slow; from q2_quikr.runtime.numba_internals import *; "
            f"print(cached_result(slow.answer, {stamp!r}))"
        )
        return start(package, run=run, **options).communicate()[0].split()

    anew, kept = ["working", "42"], ["42"]
    assert [printed(stamp) for stamp in (b"1", b"1", b"2")] == [anew, kept, anew]
    shutil.rmtree(package / "__pycache__")
    (package / "__pycache__").touch()
    assert printed(b"2", home=os.devnull) == anew


def test_numba_still_lets_steps_go_without_reference_counts():
    allocating = step(lambda: np.zeros(3).size)
    with pytest.raises(Exception, match="NRT required but not enabled"):
        numba.njit(lambda: allocating())()
