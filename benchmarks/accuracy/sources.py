"""Accuracy of source tracking: real studies first, then mixtures of real samples.

FEAST runs beside it if FEAST_SOURCE names a checkout of that package, and R is installed.
"""

import argparse

from . import source_mixtures, source_stability, source_studies, source_truths


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=101, help="tuning used seeds up to 100")
    parser.add_argument("--trials", type=int, default=12, help="sets of six sinks for each design")
    parser.add_argument("--jobs", type=int, default=1)
    arguments = parser.parse_args()
    real = source_truths.report()
    source_studies.report()
    source_mixtures.report(arguments.seed, arguments.trials, arguments.jobs)
    source_stability.report(real, arguments.seed)


if __name__ == "__main__":
    main()
