"""The `evaluate` action."""

import re
from collections.abc import Callable, Sequence

import biom
import numpy as np
import pandas as pd
from q2_types.feature_data import FeatureData, Taxonomy
from q2_types.feature_table import FeatureTable, Frequency, RelativeFrequency
from qiime2 import Artifact
from qiime2.plugin import Float, List, Plugin, Range, Str
from qiime2.sdk.usage import Usage

from ... import lineages
from ...defaults import evaluation as defaults
from ...evaluation.accuracy import score_tables
from ...evaluation.common_terms import CommonTerms, common_terms
from ...evaluation.labelled_tables import LabelledTable
from ...evaluation.renamed_genera import with_genera_paired
from ...evaluation.spelling import TOTALS, folded
from ...io.taxonomy import TaxonomyTable
from ...runtime.messages import first_few
from .. import example_data
from ..described import (
    CITATIONS,
    signature,
)
from ..examples import artifacts, visualize
from ..report_tables import ids_of, rows_of


# The framework annotates an optional artifact, or a list of them, with the view of one.
def evaluate(
    output_dir: str,
    expected: biom.Table,
    observed: biom.Table,
    expected_taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    observed_taxonomy: TaxonomyTable = None,  # type: ignore[assignment]
    other_observed: biom.Table = None,
    other_taxonomies: TaxonomyTable = None,  # type: ignore[assignment]
    names: list[str] | None = None,
    threshold: float = defaults.THRESHOLD,
) -> None:
    from ...reports.accuracy import accuracy_page
    from ...reports.page import write_page

    if not 0 <= threshold < 1:
        raise ValueError(f"The threshold is {threshold}. Give a share from 0 to below 1.")
    tables = [observed, *(other_observed or [])]
    names = _names(names, len(tables))
    others = _one_each(other_taxonomies, len(tables) - 1, observed_taxonomy)  # type: ignore[arg-type]
    if expected.is_empty():
        raise ValueError(
            "The expected table has no taxa or no samples: was its file only a header? Give a row "
            "for each member, and a column for each sample."
        )
    samples, notices = _shared_samples(expected, dict(zip(names, tables, strict=True)))
    totals = [i for i in expected.ids("observation") if folded(i) in TOTALS]
    if totals:
        expected = expected.filter(totals, "observation", invert=True, inplace=False)
        notices.append(
            f"The expected table's row {first_few(totals)} is no taxon, and is left out."
        )

    every_name, every_table = ["expected", *names], [expected, *tables]
    taxonomies = [expected_taxonomy, observed_taxonomy, *others]
    stand_ins = [observed_taxonomy, *[expected_taxonomy] * len(tables)]
    # Where nothing has a lineage, plain ids such as sources' names are compared as they are.
    are_taxa = any(taxonomies) or any(map(_is_keyed_by_lineage, every_table))
    chosen = map(_taxonomy_for, every_table, taxonomies, stand_ins)
    labelled = [
        _labelled(name, table, samples, taxonomy, are_taxa)
        for name, table, taxonomy in zip(every_name, every_table, chosen, strict=True)
    ]
    for name, each in zip(every_name, labelled, strict=True):
        empty = samples[np.asarray(each.counts.sum(axis=1)).ravel() == 0]
        if len(empty):
            notices.append(
                f"The table “{name}” has nothing in {first_few(empty)}. An empty sample has no "
                "L1 error, and is left out of that mean."
            )
    terms = common_terms([each.lineages for each in labelled])
    terms = with_genera_paired(terms, [each.counts for each in labelled])
    results = dict(zip(names, labelled[1:], strict=True))
    accuracy = score_tables(samples, labelled[0], results, terms, threshold)
    page = accuracy_page(accuracy, threshold, [*_spelling(terms), *notices], terms.renamed)
    write_page(page, output_dir)


def _spelling(terms: CommonTerms) -> list[str]:
    notices = []
    if terms.equated:
        pairs = ", ".join(f"{typed!r} as {found!r}" for typed, found in terms.equated[:5])
        more = f", and {len(terms.equated) - 5:,} more" if len(terms.equated) > 5 else ""
        notices.append(
            f"Expected names were read as the observed taxonomy has them: {pairs}{more}."
        )
    if terms.unmet:
        guesses = "".join(f" Is {a!r} meant to be {b!r}?" for a, b in terms.unmet.items() if b)
        notices.append(
            f"Nothing observed is called {first_few(terms.unmet)}, so those count as missed. "
            f"If the reference has another name for one, use that in the design.{guesses}"
        )
    return notices


def _names(given: list[str] | None, tables: int) -> list[str]:
    if tables > defaults.MAX_OBSERVED_TABLES:
        raise ValueError(
            f"There are {tables} observed tables; the limit is {defaults.MAX_OBSERVED_TABLES}. "
            "Compare them in several reports."
        )
    if not given:
        return ["observed", *(f"other {number}" for number in range(1, tables))]
    if len(given) != tables or len(set(filter(str.strip, given))) != tables:
        raise ValueError(
            f"The names are {first_few(given)}, for {tables} observed tables. Give a different "
            "name to `observed` and to each of `other_observed`, in that order."
        )
    return given


def _one_each(
    taxonomies: Sequence[TaxonomyTable] | None, tables: int, otherwise: TaxonomyTable | None
) -> Sequence[TaxonomyTable | None]:
    if taxonomies and len(taxonomies) != tables:
        raise ValueError(
            f"There are {len(taxonomies)} other_taxonomies for {tables} other_observed tables. "
            "Give one for each, in the same order, or none to use observed_taxonomy for all."
        )
    return taxonomies or [otherwise] * tables


def _shared_samples(
    expected: biom.Table, observed: dict[str, biom.Table]
) -> tuple[pd.Index, list[str]]:
    """Return the samples that every table has, and a notice if there are others."""
    shared = every = ids_of(expected, "sample")
    for name, table in observed.items():
        samples = ids_of(table, "sample")
        if not shared.isin(samples).any():
            raise ValueError(
                f"The tables share no sample: “{name}” has {first_few(samples) or 'none'}, where "
                f"{first_few(shared) or 'none'} are expected. Give the samples the same ids, and "
                "check that no table is transposed."
            )
        shared, every = shared[shared.isin(samples)], every.union(samples)
    rest = every.difference(shared)
    notice = f"Samples that are not in every table are left out: {first_few(rest)}."
    return shared, [notice] if len(rest) else []


def _is_keyed_by_lineage(table: biom.Table) -> bool:
    return any(";" in i or lineages.prefix_of(i) for i in table.ids("observation"))


def _taxonomy_for(
    table: biom.Table, own: TaxonomyTable | None, stand_in: TaxonomyTable | None
) -> TaxonomyTable | None:
    """Pick a table's own taxonomy, or else the other side's. A collapsed table needs neither."""
    ids = ids_of(table, "observation")
    for taxonomy in filter(None, (own, stand_in)):
        if ids.isin(taxonomy.ids()).any() or (taxonomy is own and not _is_keyed_by_lineage(table)):
            return taxonomy
    return None


def _labelled(
    name: str, table: biom.Table, samples: pd.Index, taxonomy: TaxonomyTable | None, are_taxa: bool
) -> LabelledTable:
    counts, ids = rows_of(table, samples, f"The table “{name}”"), ids_of(table, "observation")
    if taxonomy is None:
        # A design typed in capitals has its prefixes in capitals too.
        typed = (re.sub(r"\b[A-Z]__", lambda prefix: prefix[0].lower(), i) for i in ids)
        return LabelledTable(
            counts, list(ids), [lineages.split(i) if are_taxa else () for i in typed]
        )

    known = [*ids, *pd.Index(taxonomy.ids()).difference(ids)]
    try:
        labels = taxonomy.labels_of(known)
    except ValueError as error:
        raise ValueError(f"The table “{name}” needs a taxonomy of its own. {error}") from error
    # A reconstruction without a reference taxonomy labels each feature with its id.
    unlabelled = labels == known and not any(";" in label for label in labels)
    lineage_of = {label: () if unlabelled else lineages.split(label) for label in set(labels)}
    return LabelledTable(counts, known, [lineage_of[label] for label in labels])


_AnyTable = FeatureTable[Frequency | RelativeFrequency]


def register(plugin: Plugin) -> None:
    plugin.visualizers.register_function(
        function=evaluate,
        name="Compare results with the truth",
        description=(
            "Scores a table against what should be in it: a mock community, the output of "
            "`simulate`, or known source proportions. Reports the right, unresolved and wrong "
            "shares, and L1 error, precision, sensitivity, "
            "specificity and accuracy for each sample and rank, and names the taxa that are "
            "wrong. Tables from several tools or settings can be compared side by side."
        ),
        citations=[CITATIONS["koslicki2013quikr"]],
        examples={"evaluate": _evaluate_example},
        **signature(
            inputs={
                "expected": (_AnyTable, "The truth, as counts or proportions."),
                "observed": (_AnyTable, "The result to score, with the same sample ids."),
                "expected_taxonomy": (
                    FeatureData[Taxonomy],
                    "Lineages of the expected features; after `simulate`, the reference's "
                    "taxonomy. Not needed if their ids are lineages or bare names.",
                ),
                "observed_taxonomy": (
                    FeatureData[Taxonomy],
                    "Lineages of the observed features. Without it, the expected taxonomy is used.",
                ),
                "other_observed": (List[_AnyTable], "More results to score beside `observed`."),
                "other_taxonomies": (
                    List[FeatureData[Taxonomy]],
                    "A taxonomy for each of `other_observed`, in the same order. Without them, "
                    "they are labelled as `observed` is.",
                ),
            },
            parameters={
                "names": (List[Str], "What to call `observed` and each of `other_observed`."),
                "threshold": (
                    Float % Range(0, 1),
                    "A taxon counts as present if its share of a sample is above this. L1 error "
                    "does not depend on it.",
                ),
            },
        ),
    )


def _evaluate_example(use: Usage) -> None:
    inputs = artifacts(
        use,
        expected=_mock_community(ref0=50, ref3=25, ref6=25),
        observed=_mock_community(ref1=50, ref3=25, ref9=25),
        expected_taxonomy=example_data.reference_taxonomy,
    )
    report = visualize(use, "evaluate", **inputs)
    report.assert_has_line_matching("metrics.tsv", r"mock\tgenus\t0\.5\t.*")


def _mock_community(**counts: int) -> Callable[[], Artifact]:
    return lambda: Artifact.import_data("FeatureTable[Frequency]", pd.DataFrame(counts, ["mock"]))
