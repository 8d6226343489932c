"""Usage examples of source tracking, on a study small enough to check by eye."""

from typing import Any

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata

from .composition_examples import run, visualize

# The door handle is 80% skin and 20% soil; a fifth of the floor is from neither.
_SAMPLES = {
    "hand-1": ("source", "skin", [620, 280, 100, 0, 0, 0]),
    "hand-2": ("source", "skin", [560, 330, 110, 0, 0, 0]),
    "garden-1": ("source", "soil", [0, 0, 40, 510, 450, 0]),
    "garden-2": ("source", "soil", [0, 0, 60, 480, 460, 0]),
    "door-handle": ("sink", "office", [470, 245, 95, 100, 90, 0]),
    "floor": ("sink", "office", [120, 60, 50, 300, 270, 200]),
}
_OUTPUTS = ("mixing_proportions", "uncertainty", "per_sink_assignments")


def table() -> Artifact:
    counts = np.array([counts for _, _, counts in _SAMPLES.values()]).T
    features = [f"feature-{number + 1}" for number in range(len(counts))]
    return Artifact.import_data(
        "FeatureTable[Frequency]", biom.Table(counts, features, list(_SAMPLES))
    )


def metadata() -> Metadata:
    roles = [sample[:2] for sample in _SAMPLES.values()]
    return Metadata(pd.DataFrame(roles, pd.Index(_SAMPLES, name="id"), ["SourceSink", "Env"]))


def _study(use: Any) -> dict[str, Any]:
    return {
        "feature_table": use.init_artifact("table", table),
        "sample_metadata": use.init_metadata("metadata", metadata),
    }


def _run(use: Any, action: str, **inputs: Any) -> None:
    proportions, uncertainty, assignments = run(use, action, _OUTPUTS, **inputs)
    proportions.assert_output_type("FeatureTable[RelativeFrequency]")
    uncertainty.assert_output_type("SourceUncertainty")
    uncertainty.assert_has_line_matching("uncertainty.tsv", r".*:Unknown\t.*")
    assignments.assert_output_type("FeatureTable[Frequency]")


def track_two_sinks(use: Any) -> None:
    _run(use, "gibbs", **_study(use))


def reproduce_sourcetracker2(use: Any) -> None:
    _run(use, "gibbs", **_study(use), preset="sourcetracker2", source_rarefaction_depth=0)


def leave_each_source_out(use: Any) -> None:
    _run(use, "gibbs", **_study(use), loo=True)


def first_half_of_the_sinks(use: Any) -> None:
    (part,) = run(use, "gibbs_partition", ("part",), **_study(use), partition=0, num_partitions=2)
    part.assert_output_type("SourceTrackingPart")


def join_two_halves(use: Any) -> None:
    def half(partition: int) -> Any:
        def make() -> Artifact:
            from ..actions.gibbs import gibbs_partition

            part = gibbs_partition(table().view(biom.Table), metadata(), partition, 2)
            return Artifact.import_data("SourceTrackingPart", part)

        return use.init_artifact(f"part{partition}", make)

    _run(use, "collate_gibbs", parts=[half(0), half(1)])


def plot_sources(use: Any) -> None:
    def output(name: str) -> Any:
        def make() -> Artifact:
            from qiime2.plugins import quikr

            return getattr(quikr.actions.gibbs(table(), metadata()), name)

        return use.init_artifact(name, make)

    report = visualize(
        use,
        "plot_sources",
        uncertainty=output("uncertainty"),
        per_sink_assignments=output("per_sink_assignments"),
        sample_metadata=use.init_metadata("metadata", metadata),
    )
    report.assert_has_line_matching("proportions.tsv", "door-handle\tskin\t.*")


def _with_blank() -> tuple[Artifact, Metadata]:
    """A fifth of the swab is the kit, and a little of the stool has leaked into the blank."""
    samples = {
        "stool": [5000, 3000, 2000, 0, 0, 0, 0],
        "swab": [0, 0, 0, 800, 100, 60, 40],
        "blank": [50, 30, 20, 0, 450, 270, 180],
    }
    features = [f"feature-{number + 1}" for number in range(7)]
    counts = biom.Table(np.array(list(samples.values())).T, features, list(samples))
    kinds = pd.DataFrame({"kind": ["sample", "sample", "blank"]}, pd.Index(samples, name="id"))
    return Artifact.import_data("FeatureTable[Frequency]", counts), Metadata(kinds)


def remove_what_a_blank_explains(use: Any) -> None:
    cleaned, _, stats = run(
        use,
        "decontaminate",
        ("table", "removed", "stats"),
        feature_table=use.init_artifact("counts", lambda: _with_blank()[0]),
        sample_metadata=use.init_metadata("metadata", lambda: _with_blank()[1]),
        control_column="kind",
        control_value="blank",
    )
    cleaned.assert_output_type("FeatureTable[Frequency]")
    stats.assert_has_line_matching("stats.tsv", "stool\tsample\tnone\t10000\t10000\t0\t.*")


def plot_contaminants(use: Any) -> None:
    def output(name: str) -> Any:
        def make() -> Artifact:
            from qiime2.plugins import quikr

            return getattr(quikr.actions.decontaminate(*_with_blank(), "kind", "blank"), name)

        return use.init_artifact(name, make)

    outputs = {name: output(name) for name in ("table", "removed", "stats")}
    report = visualize(use, "plot_contaminants", **outputs)
    report.assert_has_line_matching("contaminants.tsv", ".*feature-5.*")
