"""The `summarize` action."""

from collections.abc import Callable

import biom
import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency
from qiime2 import Artifact
from qiime2.plugin import Plugin
from qiime2.sdk.usage import Usage

from ...evaluation import verdicts
from ...evaluation.contents import Contents
from ...io.taxonomy import TaxonomyTable
from ...runtime.messages import first_few
from .. import example_data
from ..described import (
    CITATIONS,
    signature,
)
from ..examples import artifacts, visualize
from ..report_tables import ids_of, ranks_of, rows_of
from ..taxonomy_table import METHOD_COLUMNS
from ..types.denoising_stats import DenoisingStats
from ..types.reconstruction_stats import ReconstructionStats


def summarize(
    output_dir: str, table: biom.Table, taxonomy: TaxonomyTable, stats: pd.DataFrame
) -> None:
    from ...reports.composition import ContentsView
    from ...reports.page import write_page
    from ...reports.summary import summary_page

    samples = ids_of(table, "sample")
    if samples.empty:
        raise ValueError("The table has no samples. Check how it was filtered.")
    if not samples.isin(stats.index).all():
        raise ValueError(
            f"The stats lack samples {first_few(samples.difference(stats.index))}. Give the "
            "table and stats of one run together."
        )
    counts = rows_of(table, samples, "The table")
    features = ids_of(table, "observation")
    scores = {
        name.lower(): taxonomy.shares_of(features, name) for name in ("Confidence", "Identity")
    }
    known = pd.DataFrame({name: values for name, values in scores.items() if values})
    contents = Contents(samples, counts, ranks_of(table, taxonomy), known)
    stats = stats.loc[samples]
    measures = verdicts.measures_of(stats, contents.novel_shares())
    candidates = taxonomy.texts_of(features, "Candidates")
    view = ContentsView(contents, contents.left_open(candidates) if candidates else None)
    size, confidence = map(taxonomy.common_number, METHOD_COLUMNS)
    naming = None if size is None or confidence is None else (size, confidence)
    page = summary_page(stats, view, measures, verdicts.problems_of(measures), naming)
    write_page(page, output_dir)


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=summarize,
        name="Summarize what the samples hold",
        description=(
            "Shows what each sample holds at the rank you pick and where its reads went, and "
            "offers the table at every rank. Look at it before using the table: it names the "
            "samples to drop, and those with off-target reads or poor quality."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"summarize": _summarize_example},
        **signature(
            inputs={
                "table": (FeatureTable[Frequency], "The table made by `reconstruct` or `denoise`."),
                "taxonomy": (FeatureData[Taxonomy], "The taxonomy made with it, or by `classify`."),
                "stats": (ReconstructionStats | DenoisingStats, "The stats made with it."),
            },
            parameters={},
        ),
    )


def _summarize_example(use: Usage) -> None:
    inputs = artifacts(
        use, **{name: _reconstructed(name) for name in ("table", "taxonomy", "stats")}
    )
    report = visualize(use, "summarize", **inputs)
    report.assert_has_line_matching("samples.tsv", "keyboard\t.*fits.*")


def _reconstructed(output: str) -> Callable[[], Artifact]:
    def make() -> Artifact:
        from qiime2.plugins import quikr

        results = quikr.actions.reconstruct(example_data.reads(), example_data.kmer_matrix())
        return getattr(results, output)

    return make
