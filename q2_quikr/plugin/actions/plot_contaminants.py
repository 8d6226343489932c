"""The `plot-contaminants` action."""

from typing import Any

import biom
import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from qiime2 import Artifact
from qiime2.plugin import Plugin

from ...defaults.contamination import SAMPLE
from ...io.taxonomy import TaxonomyTable
from ...runtime.messages import first_few
from .. import example_study
from ..described import (
    CITATIONS,
    signature,
)
from ..examples import visualize
from ..report_tables import ids_of, ranks_of, rows_of
from . import decontaminate

_ONE_RUN = "Give the three outputs of one run of `decontaminate`, unfiltered."


def plot_contaminants(
    output_dir: str,
    table: biom.Table,
    removed: biom.Table,
    stats: pd.DataFrame,
    taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
) -> None:
    from ...reports.contaminants import contaminants_page
    from ...reports.page import write_page

    samples = stats[stats["role"] == SAMPLE]
    kept, taken = rows_of(table, samples.index, "table"), rows_of(removed, samples.index, "removed")
    if not ids_of(table, "observation").equals(ids_of(removed, "observation")):
        raise ValueError(f"table and removed have different features. {_ONE_RUN}")
    differs = (samples["kept"] != kept.sum(axis=1).A1) | (
        samples["removed"] != taken.sum(axis=1).A1
    )
    if differs.any():
        raise ValueError(
            f"The reads of {first_few(samples.index[differs])} in table and removed are not those "
            f"in stats. {_ONE_RUN}"
        )
    write_page(contaminants_page(stats, kept, taken, ranks_of(table, taxonomy)), output_dir)


def register(plugin: Plugin) -> None:
    citations = [CITATIONS["austin2023scrub"]]
    plugin.visualizers.register_function(
        function=plot_contaminants,
        name="Plot what decontaminate removed",
        description=(
            "Shows how much each sample lost and how much contamination is left, which taxa left "
            "the study, each batch and any one sample, and how much leaked into each control."
        ),
        citations=citations,
        examples={"plot_contaminants": _plot_contaminants_example},
        **signature(
            inputs={
                name: (qiime_type, f"The output of `decontaminate` that is called {name}.")
                for name, (qiime_type, _) in decontaminate.OUTPUTS.items()
            }
            | {"taxonomy": (FeatureData[Taxonomy], "Lineages of the features.")},
            parameters={},
        ),
    )


def _plot_contaminants_example(use: Any) -> None:
    def output(name: str) -> Any:
        def make() -> Artifact:
            from qiime2.plugins import quikr

            return getattr(
                quikr.actions.decontaminate(*example_study.with_blank(), "kind", "blank"), name
            )

        return use.init_artifact(name, make)

    outputs = {name: output(name) for name in ("table", "removed", "stats")}
    report = visualize(use, "plot_contaminants", **outputs)
    report.assert_has_line_matching("contaminants.tsv", ".*feature-5.*")
