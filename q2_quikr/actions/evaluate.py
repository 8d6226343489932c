"""The `evaluate` action."""

from collections.abc import Sequence

import biom
import numpy as np
import pandas as pd

from .. import lineages
from ..defaults import evaluation as defaults
from ..evaluation.profiles import Profile, compare
from ..io.taxonomy import TaxonomyTable
from ..runtime.messages import first_few
from .report_tables import ids_of, rows_of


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
    from ..reports.accuracy import accuracy_page
    from ..reports.accuracy_tables import tabulate
    from ..reports.page import write_page

    if not 0 <= threshold < 1:
        raise ValueError(f"The threshold is {threshold}. Give a share from 0 to below 1.")
    tables = [observed, *(other_observed or [])]
    names = _names(names, len(tables))
    others = _one_each(other_taxonomies, len(tables) - 1, observed_taxonomy)  # type: ignore[arg-type]
    samples, notices = _shared_samples(expected, dict(zip(names, tables, strict=True)))

    truth = _profile("expected", expected, samples, expected_taxonomy, observed_taxonomy)
    results = [
        _profile(name, table, samples, taxonomy, expected_taxonomy)
        for name, table, taxonomy in zip(names, tables, [observed_taxonomy, *others], strict=True)
    ]
    for name, profile in zip(["expected", *names], [truth, *results], strict=True):
        empty = samples[np.asarray(profile.counts.sum(axis=1)).ravel() == 0]
        if len(empty):
            notices.append(
                f"The table “{name}” has nothing in {first_few(empty)}. An empty sample has no "
                "L1 error, and is left out of that mean."
            )
    accuracy = tabulate(samples, names, compare(truth, results), threshold)
    write_page(accuracy_page(accuracy, threshold, notices), output_dir)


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


def _profile(
    name: str,
    table: biom.Table,
    samples: pd.Index,
    taxonomy: TaxonomyTable | None,
    counterpart: TaxonomyTable | None,
) -> Profile:
    """Label a table by its taxonomy; or else by the other side's, or by its own ids."""
    counts, ids = rows_of(table, samples, f"The table “{name}”"), ids_of(table, "observation")
    if taxonomy is None and counterpart and ids.isin(_listed_in(counterpart)).any():
        taxonomy = counterpart
    if taxonomy is None:
        # Beside no taxonomy at all, plain ids such as sources' names are only compared as they are.
        are_taxa = counterpart or any(";" in feature for feature in ids)
        return Profile(counts, list(ids), [lineages.split(i) if are_taxa else () for i in ids])

    known = [*ids, *_listed_in(taxonomy).difference(ids)]
    try:
        labels = taxonomy.labels_of(known)
    except ValueError as error:
        raise ValueError(f"The table “{name}” needs a taxonomy of its own. {error}") from error
    # A reconstruction without a reference taxonomy labels each feature with its id.
    unlabelled = labels == known and not any(";" in label for label in labels)
    return Profile(counts, known, [() if unlabelled else lineages.split(text) for text in labels])


def _listed_in(taxonomy: TaxonomyTable) -> pd.Index:
    ids = pd.read_csv(taxonomy.path, sep="\t", usecols=[0], dtype=str, na_filter=False).iloc[:, 0]
    return pd.Index(ids[~ids.str.startswith("#")].str.strip())
