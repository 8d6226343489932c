"""The error to expect from a reference, after section 3.5 of the Quikr paper."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from dataclasses import dataclass, replace
from typing import Protocol

import numpy as np
import pandas as pd
from scipy import sparse

from ..defaults import RANDOM_SEED
from ..defaults import evaluation as defaults
from ..lineages import Lineage, rank_names
from ..runtime.seeds import generator
from ..sequences.codes import Sequences
from ..sequences.cutting import cut
from .metrics import Comparison
from .reliability import judged_names
from .simulation import SimulatedSample, simulate_sample
from .simulation_plan import SimulationPlan
from .taxa import Rank, ranks

KNOWN, NOVEL = "known", "novel"
# Enough to outvote sequencing errors, in the samples that only ask what name an organism gets.
_READS_PER_STRANGER = 20
# How many held-out references of each fold have their confidence checked.
_CHECKED_NAMES = 1000
_SCORED = ("l1", "precision", "sensitivity", "right", "unresolved", "wrong", "unnamed-truth")


class Trained(Protocol):
    """The method under test, trained on some of the templates."""

    def reconstruct(
        self, samples: Mapping[str, Sequences]
    ) -> tuple[sparse.spmatrix, Sequence[Lineage]]:
        """Return the samples' read counts, a row each, and the lineage of each column."""

    def nearest(self, sequences: Sequences) -> tuple[Sequence[Lineage], np.ndarray]:
        """Return each sequence's likeliest lineage, uncut, and the confidence of each level."""


@dataclass(frozen=True)
class Score:
    """The error at one rank for a community of `KNOWN` or `NOVEL` (held-out) organisms."""

    organisms: str
    rank: str
    l1: float
    precision: float
    sensitivity: float
    right: float
    unresolved: float
    wrong: float
    unnamed_truth: float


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
    """`names` are those of held-out references, as `judged_names` gives them."""

    repeat: int
    fold: int
    scores: list[Score]
    overreach: list[Overreach]
    names: pd.DataFrame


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
    train: Callable[[np.ndarray], Trained],
    design: SimulationPlan,
    folds: int = defaults.FOLDS,
    repeats: int = defaults.REPEATS,
    random_seed: int = RANDOM_SEED,
) -> Iterator[Fold]:
    """Hold out each fold in turn, and score communities from inside and outside the rest.

    `train` is given the indices of the templates to train on. Reads that it leaves out count
    as the taxon `Unassigned`.
    """
    reference_ranks = list(ranks(lineages))
    if not reference_ranks:
        raise ValueError("The taxonomy names no taxon, so there is nothing to score against.")
    level_names = rank_names(lineages)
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
            trained = train(np.flatnonzero(~held_out))
            scores, overreach = _score(samples, lineages, *trained.reconstruct(reads))

            draws = generator(random_seed, "checked", repeat, fold)
            checked = draws.permutation(np.flatnonzero(held_out))[:_CHECKED_NAMES]
            nearest = trained.nearest(_as_variants(templates.take(checked), design))
            names = judged_names([lineages[i] for i in checked], *nearest, level_names)
            yield Fold(repeat, fold, scores, overreach, names)


def _as_variants(templates: Sequences, design: SimulationPlan) -> Sequences:
    """Return what a read of each template would be without errors."""
    return Sequences.from_text([text[: design.read_length or None] for text in templates.to_text()])


def _strangers(rank: Rank, held_out: np.ndarray) -> np.ndarray:
    """Mark the references with a name at this rank that no training reference shares."""
    absent = np.bincount(rank.taxon_of[~held_out], minlength=len(rank.taxa)) == 0
    return (absent & ~rank.unresolved)[rank.taxon_of]


def _census(design: SimulationPlan, organisms: int) -> SimulationPlan:
    reads = _READS_PER_STRANGER * min(organisms, design.diversity)
    reads = min(reads, design.reads_per_sample)
    return replace(design, reads_per_sample=reads, abundance_model="even", chimera_rate=0)


def _draw(
    templates: Sequences, pool: np.ndarray, design: SimulationPlan, name: str, random_seed: int
) -> SimulatedSample:
    sample = simulate_sample(cut(templates, pool), design, name, random_seed)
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
        measures = comparison.scores() | comparison.outcomes(rank.unresolved)
        for row, (name, sample) in enumerate(samples.items()):
            of_sample = {measure: float(values[row]) for measure, values in measures.items()}
            if name in (KNOWN, NOVEL):
                scores.append(Score(name, rank.name, *(of_sample[key] for key in _SCORED)))
            elif name == rank.name:
                strangers = int(np.count_nonzero(sample.counts))
                named = of_sample["right"] + of_sample["wrong"]
                overreach.append(Overreach(name, strangers, named))
    return scores, overreach
