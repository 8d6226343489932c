"""Print the table of docs/performance.md, or some of its parts."""

import argparse
import sys
from contextlib import redirect_stdout
from importlib import import_module

from ..common import print_table

PARTS = ("variants", "composition", "loads", "sources", "cores", "growth", "actions")


def rows(parts: list[str]):
    for part in parts:
        module = import_module(f".{part}", __package__)
        yield f"**{module.TITLE}**", "", "", "", ""
        measured = module.rows()
        while True:
            # What the actions print is no part of the table.
            with redirect_stdout(sys.stderr):
                row = next(measured, None)
            if not row:
                break
            yield row


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    chosen = parser.parse_args().parts or PARTS
    print_table(["Work", "Ours", "Against", "Ratio", "Accuracy, or memory"], rows(chosen))
