"""How far observed tables are from the truth, and which taxa are to blame."""

from collections.abc import Mapping
from dataclasses import dataclass

import numpy as np
import pandas as pd

from ..runtime.messages import first_few
from .common_terms import CommonTerms
from .labelled_tables import LabelledTable, compare
from .metrics import DETAILS, OUTCOMES, Comparison
from .taxa import Rank

MEASURES = ("l1", "precision", "sensitivity", "specificity", "accuracy")
ALL_SAMPLES = "all samples"
FALSE_POSITIVE, FALSE_NEGATIVE = "False positives", "False negatives"
PLOTTED_POINTS = 1000
PLOTTED_SAMPLES = 40

_THRESHOLDS = [factor * 10.0**power for power in range(-6, -1) for factor in (1, 2, 5)] + [0.1]


@dataclass(frozen=True)
class Accuracy:
    """Each frame has the columns `table` and `rank`.

    Attributes
    ----------
    metrics
        A row per sample.
    means
        Their means, the middle 80% of L1, and how many `taxa` were compared.
    points
        Expected and observed shares of all samples together, and of some singly.
    sweep
        Mean precision and sensitivity at each threshold.
    mistakes
        Each taxon that was wrongly found or missed.
    mismatches
        The ranks at which labels look differently written, with the likely `cause` and its `kind`.
    """

    metrics: pd.DataFrame
    means: pd.DataFrame
    points: pd.DataFrame
    sweep: pd.DataFrame
    mistakes: pd.DataFrame
    mismatches: pd.DataFrame


def score_tables(
    samples: pd.Index,
    expected: LabelledTable,
    observed: Mapping[str, LabelledTable],
    terms: CommonTerms,
    threshold: float,
) -> Accuracy:
    """`terms` has the lineages of the expected table, and then of each observed one."""
    truth, *results = map(
        LabelledTable.with_lineages, [expected, *observed.values()], terms.lineages
    )
    parts = []
    for rank, comparisons in compare(terms.ranks, truth, results):
        taxa = pd.DataFrame({"taxon": rank.labels(), "lineage": rank.lineages()})
        unresolved = rank.unresolved
        for name, comparison in zip(observed, comparisons, strict=True):
            metrics = pd.DataFrame({"sample": samples, **comparison.scores(threshold)})
            frames = (
                metrics.assign(**comparison.outcomes(unresolved)),
                _points(comparison, samples, taxa),
                _sweep(comparison, threshold),
                _mistakes(comparison, threshold, taxa.assign(named=~unresolved)),
                pd.DataFrame(_mismatch(comparison, rank), columns=["kind", "cause"]),
            )
            parts.append([frame.assign(table=name, rank=rank.name) for frame in frames])
    metrics, *rest = (pd.concat(kind, ignore_index=True) for kind in zip(*parts, strict=True))
    return Accuracy(metrics, _means(metrics), *rest)


def _means(metrics: pd.DataFrame) -> pd.DataFrame:
    taxa = metrics["tp"] + metrics["fp"] + metrics["fn"] + metrics["tn"]
    groups = metrics.assign(taxa=taxa).groupby(["rank", "table"], sort=False)
    means = groups[[*MEASURES, *OUTCOMES, *DETAILS]].mean()
    low, high = groups["l1"].quantile(0.1), groups["l1"].quantile(0.9)
    return means.assign(l1_low=low, l1_high=high, taxa=groups["taxa"].first()).reset_index()


def singly_plotted(samples: pd.Index) -> np.ndarray:
    """Return the rows of the samples that can be plotted alone: an even spread of them."""
    count = min(len(samples), PLOTTED_SAMPLES) if len(samples) > 1 else 0
    return np.linspace(0, len(samples) - 1, count).astype(np.int64)


def _points(comparison: Comparison, samples: pd.Index, taxa: pd.DataFrame) -> pd.DataFrame:
    selections = [(ALL_SAMPLES, np.arange(len(comparison.sample)))]
    for row in singly_plotted(samples):
        selections.append((samples[row], np.flatnonzero(comparison.sample == row)))
    error = np.abs(comparison.expected - comparison.observed)
    frames = []
    for shown, cells in selections:
        cells = _thinned(cells[np.argsort(-error[cells], kind="stable")])
        frames.append(
            taxa.iloc[comparison.taxon[cells]].assign(
                shown=shown,
                sample=samples[comparison.sample[cells]],
                expected=comparison.expected[cells],
                observed=comparison.observed[cells],
            )
        )
    return pd.concat(frames)


def _thinned(worst_first: np.ndarray) -> np.ndarray:
    """Keep the very worst, and an even spread of the rest."""
    if len(worst_first) <= PLOTTED_POINTS:
        return worst_first
    worst, rest = np.split(worst_first, [PLOTTED_POINTS // 20])
    spread = np.linspace(0, len(rest) - 1, PLOTTED_POINTS - len(worst)).astype(np.int64)
    return np.concatenate([worst, rest[spread]])


def _sweep(comparison: Comparison, threshold: float) -> pd.DataFrame:
    rows = []
    for level in sorted({*np.round(_THRESHOLDS, 12), threshold} - {0}):
        means = pd.DataFrame(comparison.detection(level)).mean()
        rows.append((level, means["precision"], means["sensitivity"]))
    return pd.DataFrame(rows, columns=["threshold", "precision", "sensitivity"])


def _mistakes(comparison: Comparison, threshold: float, taxa: pd.DataFrame) -> pd.DataFrame:
    present, found = comparison.supports(threshold)
    frames = []
    for kind, cells, shares in (
        (FALSE_POSITIVE, found & ~present, comparison.observed),
        (FALSE_NEGATIVE, present & ~found, comparison.expected),
    ):
        wrong = comparison.taxon[cells]
        frame = taxa.assign(
            kind=kind,
            share=np.bincount(wrong, shares[cells], len(taxa)) / comparison.shape[0],
            samples=np.bincount(wrong, minlength=len(taxa)),
        )
        frames.append(frame[frame["samples"] > 0])
    return pd.concat(frames)


def _mismatch(comparison: Comparison, rank: Rank) -> list[tuple[str, str]]:
    """Say why labels may fail to meet, if none do or if the same name has different parents."""
    expected, observed = (
        {rank.taxa[taxon] for taxon in np.unique(comparison.taxon[shares > 0])}
        for shares in (comparison.expected, comparison.observed)
    )
    expected, observed = (
        {t for t in side if len(t) == rank.depth} for side in (expected, observed)
    )
    if not observed:
        return [("unnamed", "no observed taxon has a name")]
    # Epithets and codes such as "UCG-001" recur under many parents by design.
    only_expected, only_observed = (
        {taxon[-1] for taxon in side if taxon[-1].isalpha() and taxon[-1].istitle()}
        for side in (expected - observed, observed - expected)
    )
    if moved := sorted(only_expected & only_observed):
        cause = (
            f"the tables place {first_few(moved, 3)} under different parents, so they count as "
            "errors; label both tables from one taxonomy"
        )
        return [("moved", cause)]
    if expected and expected.isdisjoint(observed):
        examples = [first_few(sorted(t[-1] for t in side), 2) for side in (expected, observed)]
        cause = (
            f"the tables share no label (expected {examples[0]}; observed {examples[1]}); give "
            "both a taxonomy from the same database"
        )
        return [("disjoint", cause)]
    return []
