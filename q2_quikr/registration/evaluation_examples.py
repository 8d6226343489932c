"""Usage examples of simulation, cross-validation and the reports."""

from collections.abc import Callable

import pandas as pd
from qiime2 import Artifact
from qiime2.sdk.usage import Usage

from . import example_data
from .composition_examples import artifacts, run, visualize

_PRIMERS = {"f_primer": example_data.F_PRIMER, "r_primer": example_data.R_PRIMER}


def simulate(use: Usage) -> None:
    inputs = artifacts(use, reference_reads=example_data.reference_reads)
    design = {"samples": 2, "reads_per_sample": 500, "diversity": 10}
    reads, expected = run(use, "simulate", ("reads", "expected"), **inputs, **_PRIMERS, **design)
    reads.assert_has_line_matching("MANIFEST", "sample-2,.*")
    expected.assert_output_type("FeatureTable[Frequency]")


def cross_validate(use: Usage) -> None:
    inputs = artifacts(
        use,
        reference_reads=example_data.reference_reads,
        reference_taxonomy=example_data.reference_taxonomy,
    )
    design = {"folds": 3, "reads_per_sample": 500}
    report = visualize(use, "cross_validate", **inputs, **_PRIMERS, **design)
    report.assert_has_line_matching("means.tsv", "genus\tnovel\t.*")


def evaluate(use: Usage) -> None:
    inputs = artifacts(
        use,
        expected=_mock_community(ref0=50, ref3=25, ref6=25),
        observed=_mock_community(ref1=50, ref3=25, ref9=25),
        expected_taxonomy=example_data.reference_taxonomy,
    )
    report = visualize(use, "evaluate", **inputs)
    report.assert_has_line_matching("metrics.tsv", r"mock\tgenus\t0\.5\t.*")


def summarize(use: Usage) -> None:
    inputs = artifacts(
        use, **{name: _reconstructed(name) for name in ("table", "taxonomy", "stats")}
    )
    report = visualize(use, "summarize", **inputs)
    report.assert_has_line_matching("samples.tsv", "keyboard\t.*fits.*")


def _mock_community(**counts: int) -> Callable[[], Artifact]:
    return lambda: Artifact.import_data("FeatureTable[Frequency]", pd.DataFrame(counts, ["mock"]))


def _reconstructed(output: str) -> Callable[[], Artifact]:
    def make() -> Artifact:
        from qiime2.plugins import quikr

        results = quikr.actions.reconstruct(example_data.reads(), example_data.kmer_matrix())
        return getattr(results, output)

    return make
