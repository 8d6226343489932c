"""Print the table of docs/performance.md, or some of its parts."""

import argparse
from importlib import import_module

from .measure import Row, print_rows

PARTS = ("variants", "composition", "loads", "sources", "cores", "growth", "actions")


def rows(parts: list[str]):
    for part in parts:
        module = import_module(f".{part}", __package__)
        yield Row(f"**{module.TITLE}**", "")
        yield from module.rows()


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("parts", nargs="*", help=f"any of {', '.join(PARTS)}")
    chosen = parser.parse_args().parts or PARTS
    print_rows(rows(chosen))
