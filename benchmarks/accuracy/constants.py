"""What each number in the packages' `tuning.py` is worth.

Each is halved and doubled in a copy of the package, which `scorecard` then scores.
"""

import argparse
import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from pathlib import Path
from runpy import run_path
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..common import ROOT, print_table

PACKAGE = ROOT / "q2_quikr"


class Change(NamedTuple):
    name: str
    usual: float
    moved: float


def changes_in(table: Path) -> Iterator[Change]:
    """Halve and double each number. A share is kept under 1."""
    for name, value in run_path(str(table)).items():
        if name.isupper():
            yield Change(name, value, value // 2 if isinstance(value, int) else value / 2)
            yield Change(name, value, (1 + value) / 2 if 0.4 < value < 1 else 2 * value)


def score(package: str, change: Change | None = None) -> dict[str, float]:
    """The copy keeps the compiled kernels, so only those that the change reaches are compiled."""
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(PACKAGE, Path(folder, PACKAGE.name))
        if change:
            with (copy / package / "tuning.py").open("a") as table:
                print(f"{change.name} = {change.moved}", file=table)
        done = subprocess.run(
            [sys.executable, "-m", "benchmarks.accuracy.scorecard", package],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(ROOT)])},
            capture_output=True,
            text=True,
        )
    if done.returncode and not change:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout or "{}")


def rows(package: str, changes: list[Change], usual: dict[str, float]):
    yield "As it is", *(f"{value:.3g}" for value in usual.values())
    for change in changes:
        gaps = [value - usual[name] for name, value in score(package, change).items()]
        label = f"`{change.name}` from {change.usual:g} to {change.moved:g}"
        yield label, *([f"{gap:+.2g}" if gap else "" for gap in gaps] or ["fails"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="such as variants.RADIUS")
    pattern = parser.parse_args().pattern
    for table in sorted(PACKAGE.glob("*/tuning.py")):
        package = table.parent.name
        if some := [c for c in changes_in(table) if re.search(pattern, f"{package}.{c.name}")]:
            usual = score(package)
            print_table([f"`{package}`", *usual], rows(package, some, usual))


if __name__ == "__main__":
    main()
