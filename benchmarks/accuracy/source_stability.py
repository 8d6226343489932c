"""How far source tracking moves with what should not matter: the seed, and unrelated sources."""

from collections.abc import Iterator
from itertools import islice

import numpy as np
import pandas as pd

from q2_quikr.sources import track_sources

from ..common import print_table
from ..data import source_studies as data
from ..data.source_designs import designs
from . import source_truths
from .source_mixtures import track

_ADDED = 9


def _seeds_in_mixtures(seed: int) -> Iterator[float]:
    for design in designs(np.random.default_rng(seed)):
        trial = next(design.trials)
        runs = (track(trial, trial.sinks, random_seed=each) for each in (1, 2))
        for one, other in zip(*runs, strict=True):
            yield np.abs(one.proportion - other.proportion).max()


def _moves(
    sources: np.ndarray, names: list[str], sinks: np.ndarray, added: np.ndarray
) -> Iterator[float]:
    """Yield the most that any share of each sink moves, the added sources' own included."""
    before = track_sources(sources, names, sinks)
    more = [*names, *(f"unrelated {number}" for number in range(len(added)))]
    after = track_sources(np.vstack([sources, added]), more, sinks)
    for runs in zip(before, after, strict=True):
        one, other = (pd.Series(each.proportion, each.sources) for each in runs)
        yield one.sub(other, fill_value=0).abs().max()


def _other_habitats(seed: int) -> Iterator[float]:
    """Soils beside mixtures of guts or mouths, and sediments beside dental calculus."""
    rng = np.random.default_rng(seed)
    counts, metadata = data.load("st-knights")
    soils = counts[metadata["Env"] == "Soil"].to_numpy()
    deep = counts.sum(axis=1) >= 1000
    for habitat in ("Gut", "Oral"):
        samples = counts[deep & (metadata["Env"] == habitat)]
        trials = data.second_samples(
            rng, samples.to_numpy(), samples.index.str[:2].to_numpy(), 3, 1000
        )
        for trial in islice(trials, 4):
            added = rng.choice(soils, _ADDED, replace=False)
            yield from _moves(trial.sources, trial.environments, trial.sinks, added)
    counts, metadata, _ = data.with_truth("st-calculus")
    kept = metadata["Env"].isin(["plaque", "gut"]) & (metadata["SourceSink"] == "source")
    sinks = counts[metadata["SourceSink"] == "sink"].to_numpy()
    added = counts[metadata["Env"] == "sediment"].to_numpy()[:_ADDED]
    yield from _moves(counts[kept].to_numpy(), list(metadata.loc[kept, "Env"]), sinks, added)


def report(real: pd.DataFrame, seed: int) -> None:
    """`real` is the rows of the real studies, at the default seed."""
    again = pd.concat(source_truths.run(name, random_seed=1) for name in source_truths.STUDIES)
    gaps = (again["proportion"] - real["proportion"]).abs().groupby(real["sink"]).max()
    moved = {
        "Another seed: real studies": gaps.to_numpy(),
        "Another seed: mixtures": np.array(list(_seeds_in_mixtures(seed))),
        "Nine sources from another habitat": np.array(list(_other_habitats(seed))),
    }
    print("The most that any share of a sink moves\n")
    table = (
        [name, len(each), *(f"{(each <= bound).mean():.0%}" for bound in (0.05, 0.02)), each.max()]
        for name, each in moved.items()
    )
    print_table(["Change", "Sinks", "Within 0.05", "Within 0.02", "Most"], table)
