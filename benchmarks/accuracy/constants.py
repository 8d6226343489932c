"""What each constant and special case of the read path is worth.

Each is moved or switched off in a copy of the package, which `scorecard` then scores.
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
from tempfile import TemporaryDirectory
from typing import NamedTuple

from ..common import ROOT, print_table

PACKAGE = ROOT / "q2_quikr"
CONSTANT = re.compile(r"^(_?[A-Z_]+) = ([\d_.e-]+)$", re.MULTILINE)
# These size pieces of work or of memory, or are facts, and no result depends on them.
NOT_TUNED = re.compile(
    r"PER_TASK|AT_ONCE|PER_BATCH|LOOKAHEAD|BYTES|BITS|BUCKET|_BLOCK$|_TILE|_BAND|_DIGITS|REMEMBERED"
    r"|QUALITIES|STRIDE|_K$|NEWTON|_REGIONS|_SORTED|USUAL_LENGTH|^NO_|^UN[CAN]|STAYS|_END$|_NO_COL"
    r"|OCTAMER|GRADES|PRIMER|_TRACE|SPACER|AMBIGUOUS|NOT_AL|PER_NAT|_EVEN_ODDS|_CAUTIOUS|_COUNTED|_FLAT|_DEPEND|_WORKING|_PER_PASS|MIN_MATCHED|_FIRST_READS"
)
FOLDERS = ("reads", "composition", "sequences")
# Only these files bear on the names of error-free sequences.
NAMING = re.compile(
    r"composition/(search/(?!screen)|calibration|confidence|evidence|fitting|nnls|classif)"
)


class Change(NamedTuple):
    label: str
    file: str
    old: str
    new: str


SWITCHES = [
    Change(
        "No NNLS: votes instead", "composition/evidence.py", "np.empty(len(weights))", "weights"
    ),
    Change("No bound on ties", "composition/confidence.py", "ties / 2, ties**2)", "1, 1)"),
    Change(
        "No term for unnamed votes",
        "composition/confidence.py",
        '_log_odds(evidence["unnamed_votes"]) - _log_odds(0.0)',
        "0.0",
    ),
    Change(
        "No term for nearer references",
        "composition/confidence.py",
        'np.log1p(evidence["nearer"])',
        "0.0",
    ),
    Change(
        "No errors excused",
        "composition/reconstruction.py",
        "place(sequences, error_rates,",
        "place(sequences, 0 * error_rates,",
    ),
    Change("No junk screen", "composition/search/screening.py", ">= _LEAST_SCREENED", "< 0"),
    Change("No polishing", "reads/refinement.py", "range(_POLISHING_ROUNDS)", "range(0)"),
    Change(
        "No haplotypes", "reads/refinement.py", "np.flatnonzero(~consensus.changed)", "np.arange(0)"
    ),
    Change(
        "No linked differences",
        "reads/haplotypes.py",
        "if partner == _END:",
        "if partner != allele:",
    ),
    Change("No strays", "reads/refinement.py", "strays = pileup.strays &", "strays = False &"),
    Change("No chimeras", "reads/chimeras.py", "chimeras & ~copies", "chimeras & False"),
    Change(
        "No copies folded", "reads/chimeras.py", "np.where(copies, ", "np.where(copies & False, "
    ),
    Change(
        "No merging of a consensus",
        "reads/variants.py",
        "lengths != mates.NO_OVERLAP",
        "lengths < 0",
    ),
    Change(
        "No primers with gaps",
        "reads/layout.py",
        "for gaps in (False, True)",
        "for gaps in (False,)",
    ),
    Change(
        "No poor bases hidden", "reads/searchable.py", "poor <= _MOST_HIDDEN * bases", "poor < 0"
    ),
]


def moves() -> Iterator[Change]:
    """Halve and double each constant. A share is kept under 1."""
    for path in sorted(path for folder in FOLDERS for path in (PACKAGE / folder).rglob("*.py")):
        file = path.relative_to(PACKAGE).as_posix()
        for found in CONSTANT.finditer(path.read_text()):
            name, value = found[1], json.loads(found[2].replace("_", ""))
            halved = value // 2 if isinstance(value, int) else value / 2
            doubled = (1 + value) / 2 if 0.4 < value < 1 else 2 * value
            for way, moved in () if NOT_TUNED.search(name) else (("down", halved), ("up", doubled)):
                label = f"`{name}` {way} from {value:g} to {moved:g}"
                yield Change(label, file, f"\n{found[0]}\n", f"\n{name} = {moved}\n")


def score(card: str, change: Change | None = None) -> dict[str, float]:
    """The copy keeps the compiled kernels, so only those that the change reaches are compiled."""
    with TemporaryDirectory() as folder:
        copy = shutil.copytree(PACKAGE, Path(folder, PACKAGE.name))
        if change:
            text = (copy / change.file).read_text()
            if change.old not in text:
                raise ValueError(f"{change.label}: {change.file} no longer holds {change.old!r}")
            (copy / change.file).write_text(text.replace(change.old, change.new))
        done = subprocess.run(
            [sys.executable, "-m", "benchmarks.accuracy.scorecard", card],
            cwd=folder,
            env=os.environ | {"PYTHONPATH": os.pathsep.join([folder, str(ROOT)])},
            capture_output=True,
            text=True,
        )
    if done.returncode and not change:
        raise RuntimeError(done.stderr)
    return json.loads(done.stdout or "{}")


def rows(card: str, changes: list[Change], usual: dict[str, float]):
    yield "", "As it is", *(f"{value:.3g}" for value in usual.values())
    for change in changes:
        found = score(card, change)
        gaps = (found[name] - usual[name] for name in found)
        yield (
            change.file,
            change.label,
            *([f"{gap:+.2g}" if gap else "" for gap in gaps] or ["fails"]),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("pattern", nargs="?", default="", help="only the changes that match this")
    pattern = parser.parse_args().pattern
    changes = [each for each in (*SWITCHES, *moves()) if re.search(pattern, each.file + each.label)]
    for card in ("names", "reads"):
        some = [each for each in changes if bool(NAMING.search(each.file)) == (card == "names")]
        if some:
            usual = score(card)
            print_table(["File", "Change", *usual], rows(card, some, usual))


if __name__ == "__main__":
    main()
