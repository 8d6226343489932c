"""The error to expect from a reference, after section 3.5 of the Quikr paper."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace

import numpy as np
from scipy import sparse

from ..defaults import RANDOM_SEED
from ..defaults import evaluation as defaults
from ..lineages import Lineage
from ..runtime.seeds import generator
from ..sequences.codes import Sequences
from .design import Design
from .metrics import Comparison
from .simulation import SimulatedSample, simulate_sample
from .taxa import Rank, ranks

KNOWN, NOVEL = "known", "novel"
# Enough to outvote sequencing errors, in the samples that only ask what name an organism gets.
_READS_PER_STRANGER = 20

Classifier = Callable[
    [np.ndarray, Mapping[str, Sequences]], tuple[sparse.spmatrix, Sequence[Lineage]]
]
"""Trains on the templates at the given indices, and returns the given samples' read counts, a row
each, with the lineage of each column."""


@dataclass(frozen=True)
class Score:
    """The error at one rank for a community of `KNOWN` or `NOVEL` (held-out) organisms."""

    organisms: str
    rank: str
    l1: float
    precision: float
    sensitivity: float
    unresolved: float


@dataclass(frozen=True)
class Overreach:
    """What becomes of held-out organisms whose taxon at `rank` is not in the training set.

    Attributes
    ----------
    strangers
        How many such organisms were sequenced.
    too_specific
        The share of their reads that were given a name at that rank, which cannot be right.
    """

    rank: str
    strangers: int
    too_specific: float


@dataclass(frozen=True)
class Fold:
    repeat: int
    fold: int
    scores: list[Score]
    overreach: list[Overreach]


def held_out_folds(
    size: int, folds: int, repeat: int = 1, random_seed: int = RANDOM_SEED
) -> list[np.ndarray]:
    """Return a mask per fold, such that each of `size` references is held out once.

    >>> [int(mask.sum()) for mask in held_out_folds(7, folds=3)]
    [3, 2, 2]
    """
    if not 2 <= folds <= size:
        raise ValueError(
            f"{size:,} references cannot be split into {folds:,} folds. Give at least 2 folds, "
            "and at least one reference for each."
        )
    fold_of = generator(random_seed, "folds", repeat).permutation(size) % folds
    return [fold_of == fold for fold in range(folds)]


def cross_validate(
    templates: Sequences,
    lineages: Sequence[Lineage],
    classify: Classifier,
    design: Design,
    folds: int = defaults.FOLDS,
    repeats: int = defaults.REPEATS,
    random_seed: int = RANDOM_SEED,
) -> Iterator[Fold]:
    """Hold out each fold in turn, and score communities from inside and outside the rest.

    Reads that the classifier leaves out count as the taxon `Unassigned`.
    """
    reference_ranks = list(ranks(lineages))
    if not reference_ranks:
        raise ValueError("The taxonomy names no taxon, so there is nothing to score against.")
    for repeat in range(1, repeats + 1):
        masks = held_out_folds(len(templates), folds, repeat, random_seed)
        for fold, held_out in enumerate(masks, 1):
            pools = {KNOWN: ~held_out, NOVEL: held_out}
            pools |= {rank.name: _strangers(rank, held_out) for rank in reference_ranks}
            samples = {
                name: _draw(
                    templates,
                    np.flatnonzero(pool),
                    design if name in (KNOWN, NOVEL) else _census(design, int(pool.sum())),
                    f"{repeat} {fold} {name}",
                    random_seed,
                )
                for name, pool in pools.items()
                if pool.any()
            }
            reads = {name: sample.reads() for name, sample in samples.items()}
            counts, called = classify(np.flatnonzero(~held_out), reads)
            yield Fold(repeat, fold, *_score(samples, lineages, counts, called))


def _strangers(rank: Rank, held_out: np.ndarray) -> np.ndarray:
    """Mark the references with a name at this rank that no training reference shares."""
    absent = np.bincount(rank.taxon_of[~held_out], minlength=len(rank.taxa)) == 0
    return (absent & ~rank.unresolved)[rank.taxon_of]


def _census(design: Design, organisms: int) -> Design:
    reads = _READS_PER_STRANGER * min(organisms, design.diversity)
    reads = min(reads, design.reads_per_sample)
    return replace(design, reads_per_sample=reads, abundance_model="even", chimera_rate=0)


def _draw(
    templates: Sequences, pool: np.ndarray, design: Design, name: str, random_seed: int
) -> SimulatedSample:
    sample = simulate_sample(templates.take(pool), design, name, random_seed)
    return replace(sample, members=pool[sample.members])


def _score(
    samples: Mapping[str, SimulatedSample],
    lineages: Sequence[Lineage],
    counts: sparse.spmatrix,
    called: Sequence[Lineage],
) -> tuple[list[Score], list[Overreach]]:
    truth = sparse.lil_matrix((len(samples), len(lineages)))
    for row, sample in enumerate(samples.values()):
        truth[row, sample.members] = sample.counts
    counts = sparse.hstack([counts, sparse.coo_matrix(truth.sum(axis=1) - counts.sum(axis=1))])

    scores, overreach = [], []
    for rank in ranks([*lineages, *called, ()]):
        comparison = Comparison.of(rank.collapse(truth), rank.collapse(counts, len(lineages)))
        measures = comparison.scores()
        unresolved = comparison.per_sample(comparison.observed * rank.unresolved[comparison.taxon])
        for row, (name, sample) in enumerate(samples.items()):
            if name in (KNOWN, NOVEL):
                values = (measures[measure][row] for measure in ("l1", "precision", "sensitivity"))
                scores.append(Score(name, rank.name, *(*values, unresolved[row])))
            elif name == rank.name:
                strangers = int(np.count_nonzero(sample.counts))
                overreach.append(Overreach(name, strangers, max(0.0, 1 - unresolved[row])))
    return scores, overreach
