"""Fitting the model of confidence to a reference, by searching it for pieces of itself."""

from dataclasses import dataclass

import numpy as np
from scipy.special import expit

from ..runtime.seeds import generator
from ..runtime.threads import map_in_threads, slices
from ..sequences.codes import AMBIGUOUS, SPACER, Sequences
from ..sequences.cutting import cut
from ..sequences.reference import Calibration
from .confidence import TERMS, cautious_coefficients, terms_of
from .evidence import IndexedReference
from .names import UNNAMED, NameTable
from .search.candidates import queries_per_task
from .tuning import (
    COPY_DISTANCE,
    EXACT_QUERIES,
    MOST_TRIAL_WEIGHT,
    PAIRED_TRIALS,
    RIDGE,
    TRIALS,
    TRIALS_EACH,
)

_LEAST_REFERENCES, _LEAST_LINEAGES = 200, 30
_LENGTHS = (80, 1600)
# How often a trial's search has nothing hidden from it, its own reference, or its whole taxon.
_HIDDEN = {
    "nothing": 0.2,
    "itself": 0.3,
    "species": 0.1,
    "genus": 0.2,
    "family": 0.1,
    "order": 0.05,
    "class": 0.03,
    "phylum": 0.02,
}
# The shares of users' queries that are taken to lack their taxon in the reference. Trials are
# weighed to match, however sparse the reference is.
_NOVEL = {
    "species": 0.35,
    "genus": 0.35,
    "family": 0.18,
    "order": 0.08,
    "class": 0.03,
    "phylum": 0.01,
}
_NEWTON_STEPS = 25


@dataclass(frozen=True)
class Trials:
    """Pieces of references: each one's lineage, and the range of slots hidden from it."""

    queries: Sequences
    lineages: np.ndarray
    hidden: np.ndarray


def calibrate(indexed: IndexedReference, jobs: int = 1) -> Calibration:
    """The result depends on the references alone, not on their order or on any seed of a run."""
    names = indexed.names
    coefficients = cautious_coefficients(names.ranks)
    if len(names.order) < _LEAST_REFERENCES or len(names.lineages) < _LEAST_LINEAGES:
        return Calibration(coefficients.tolist(), fitted=False)
    trials = draw_trials(indexed.reference.sequences, names)
    references = indexed.searchable[0].references

    def judge(part: slice) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        findings = indexed.find_evidence(
            cut(trials.queries, np.arange(part.start, part.stop)), trials.hidden[part]
        )
        chosen = findings.of_chosen(findings.candidates.comparisons.references, references[0])
        given, true = names.names[names.lineage_of[chosen]], names.names[trials.lineages[part]]
        wrong_above = np.logical_or.accumulate(
            (given != true) & (given != UNNAMED) & (true != UNNAMED), 1
        )
        return terms_of(findings), findings.evidence["ties"] > 0, (given == true) & ~wrong_above

    tasks = slices(len(trials.hidden), queries_per_task(trials.queries))
    terms, named, right = map(np.concatenate, zip(*map_in_threads(judge, tasks, jobs), strict=True))
    for level, prior in enumerate(coefficients):
        near = terms[:, level, TERMS.index("distance")] <= 3 * np.sqrt(COPY_DISTANCE)
        weights = weigh_trials(trials, names, level)
        weights += weigh_unnamed(trials, names, level, near & named[:, level])
        weights *= named[:, level]
        coefficients[level] = fit_logistic(terms[:, level], right[:, level], weights, prior)
    # Rounded, so that the last digits of another machine's linear algebra change no name.
    return Calibration(coefficients.round(4).tolist(), fitted=True)


def draw_trials(sequences: Sequences, names: NameTable) -> Trials:
    rng, count = generator(0, "calibration"), min(TRIALS, TRIALS_EACH * len(names.order))
    lineage_of_slot = names.lineage_of[names.order]
    odds = 1 / _passed_over(names)[lineage_of_slot]
    slots = rng.choice(len(odds), count, p=odds / odds.sum())
    lineages, references = lineage_of_slot[slots], names.order[slots]

    cases = rng.choice(len(_HIDDEN), count, p=list(_HIDDEN.values()))
    hidden = np.column_stack([slots, slots + (cases > 0)])
    for case, rank in enumerate(_HIDDEN):
        if rank in names.ranks:
            level = names.ranks.index(rank)
            taxa = names.taxa[lineage_of_slot, level]
            rows = (cases == case) & (names.names[lineages, level] != UNNAMED)
            hidden[rows] = np.searchsorted(taxa, taxa[slots[rows], None] + [0, 1])

    room = sequences.lengths[references]
    lengths = np.minimum(rng.choice(np.geomspace(*_LENGTHS, 99), count).astype(np.int64), room)
    starts = rng.integers(room - lengths + 1)
    queries = cut(sequences, references, starts, starts + lengths)
    for pair in np.flatnonzero((rng.random(count) < PAIRED_TRIALS) & (lengths > 30 * SPACER)):
        queries[pair][lengths[pair] // 3 : -lengths[pair] // 3] = AMBIGUOUS
    return Trials(queries, lineages, hidden)


def _passed_over(names: NameTable) -> np.ndarray:
    """Return how many times less often each lineage's references are drawn than a lone one.

    Users' organisms are neither as lopsided as references, nor spread evenly over the taxa.
    """
    return np.sqrt(np.bincount(names.lineage_of))


def weigh_trials(trials: Trials, names: NameTable, level: int) -> np.ndarray:
    """Weigh the trials so that, at one level, they are exact and novel as often as users' are."""
    taxa, own = names.taxa[names.lineage_of[names.order], level], names.taxa[trials.lineages, level]
    first, last = np.searchsorted(taxa, [own, own + 1])
    novel = (trials.hidden[:, 0] <= first) & (trials.hidden[:, 1] >= last)
    cases = np.where(novel, 2, trials.hidden[:, 1] > trials.hidden[:, 0])
    named = names.names[trials.lineages, level] != UNNAMED
    drawn = np.bincount(cases[named], minlength=3) / max(named.sum(), 1)
    expected = _NOVEL.get(names.ranks[level], drawn[2])
    shares = np.array([EXACT_QUERIES, max(1 - EXACT_QUERIES - expected, 0), expected])
    return named * np.minimum(shares / np.maximum(drawn, 1e-9), MOST_TRIAL_WEIGHT)[cases]


def weigh_unnamed(trials: Trials, names: NameTable, level: int, copies: np.ndarray) -> np.ndarray:
    """Any name is wrong for an organism that the reference leaves unnamed, but for `copies`.

    Where one reference in three has a name, such a trial counts three times.
    """
    named = names.names[trials.lineages, level] != UNNAMED
    unnamed, references = ~named & ~copies, _passed_over(names)[trials.lineages]
    return unnamed * min(1 + references @ unnamed / max(references @ named, 1), MOST_TRIAL_WEIGHT)


def fit_logistic(
    terms: np.ndarray, right: np.ndarray, weights: np.ndarray, prior: np.ndarray
) -> np.ndarray:
    """Maximise the weighted likelihood less a ridge about `prior`, by damped Newton steps."""

    def loss(coefficients: np.ndarray) -> float:
        scores = terms @ coefficients
        misfit = weights @ (np.logaddexp(0, scores) - right * scores)
        return float(misfit + RIDGE / 2 * np.sum((coefficients - prior) ** 2))

    coefficients = prior.copy()
    for _ in range(_NEWTON_STEPS):
        chances = expit(terms @ coefficients)
        slope = terms.T @ (weights * (chances - right)) + RIDGE * (coefficients - prior)
        curvature = terms.T * (weights * chances * (1 - chances)) @ terms + RIDGE * np.eye(
            len(prior)
        )
        stride, before = np.linalg.solve(curvature, slope), loss(coefficients)
        while loss(coefficients - stride) > before:
            stride /= 2
        coefficients -= stride
        if np.abs(stride).max() < 1e-7:
            break
    return coefficients
