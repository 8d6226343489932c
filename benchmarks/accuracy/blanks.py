"""`decontaminate` beside decontam: `python -m benchmarks.accuracy.blanks`.

decontam is run if R has it. Its prevalence method is used, since no study here measured DNA.
"""

import argparse
import shutil
import subprocess
from collections.abc import Iterator
from itertools import product
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import NamedTuple

import biom
import numpy as np
import pandas as pd
from qiime2 import Metadata

from q2_quikr.plugin.actions.decontaminate import decontaminate

from ..common import ROOT, print_table
from ..data import source_studies as data

# decontam's default threshold, and the one that its manual offers as more aggressive.
_THRESHOLDS = (0.1, 0.5)
_SPIKES = (0.0, 0.0, 0.05, 0.1, 0.2, 0.4, 0.6) * 2
_DEPTH = 5000


class Batch(NamedTuple):
    """`truth` is each sample's own reads."""

    samples: np.ndarray
    blanks: np.ndarray
    truth: np.ndarray


def spiked(
    rng: np.random.Generator, samples: np.ndarray, kits: np.ndarray, blanks: int, leak: float
) -> Batch:
    """Add reads of one of `kits` to each sample. Two samples leak into each blank."""

    def kit_reads(reads: float) -> np.ndarray:
        return data.draw(rng, kits[rng.integers(len(kits))], round(reads))

    chosen = samples[rng.choice(len(samples), len(_SPIKES), replace=False)]
    truth = np.array(
        [
            data.draw(rng, each, round((1 - spike) * _DEPTH))
            for each, spike in zip(chosen, _SPIKES, strict=True)
        ]
    )
    controls = [
        kit_reads((1 - leak) * _DEPTH)
        + sum(data.draw(rng, each, round(leak * _DEPTH / 2)) for each in rng.choice(chosen, 2))
        for _ in range(blanks)
    ]
    return Batch(truth + [kit_reads(each * _DEPTH) for each in _SPIKES], np.array(controls), truth)


def stools_and_kit(rng: np.random.Generator, study: str) -> tuple[np.ndarray, np.ndarray]:
    """Return stools, and one of Salter's blanks. A tenth of its features become the stools' own."""
    counts, metadata = data.load("st-blanks-salter")
    blanks = counts[(metadata["Env"] == "blank") & (counts.sum(axis=1) > _DEPTH)]
    blank = rng.choice(blanks.drop(columns=data.salmonella()).to_numpy())
    blank, stools = blank[blank > 0], data.load(study)[0].to_numpy()
    stools = stools[stools.sum(axis=1) >= 2500]
    places = stools.shape[1] + np.arange(len(blank))
    shared = rng.random(len(blank)) < 0.1
    prevalence = np.count_nonzero(stools, axis=0)
    places[shared] = rng.choice(len(prevalence), shared.sum(), False, prevalence / prevalence.sum())
    stools = np.pad(stools, ((0, 0), (0, len(blank))))
    return stools, np.bincount(places, blank, stools.shape[1]).astype(int)[None]


def knights_and_water(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return gut and oral samples, and one lab's PCR waters, each of which is a kit of its own."""
    counts, metadata = data.load("st-knights")
    waters = counts[(metadata["Env"] == "Lab 1") & (counts.sum(axis=1) >= 200)]
    return counts[metadata["Env"].isin(["Gut", "Oral"])].to_numpy(), waters.to_numpy()


def salter_batches() -> Iterator[Batch]:
    counts, metadata = data.load("st-blanks-salter")
    for _, lab in metadata.groupby("lab"):
        samples, blanks = (
            counts.loc[lab.index[lab["SourceSink"] == role]].to_numpy()
            for role in ("sink", "source")
        )
        yield Batch(samples, blanks, samples * counts.columns.isin(data.salmonella()))


def ours(batch: Batch) -> np.ndarray:
    counts = np.vstack([batch.samples, batch.blanks])
    ids = pd.Index([f"{row:03}" for row in range(len(counts))], name="id")
    kinds = ["sample"] * len(batch.samples) + ["blank"] * len(batch.blanks)
    table = biom.Table(counts.T, list(map(str, range(counts.shape[1]))), list(ids))
    kept, *_ = decontaminate(table, Metadata(pd.DataFrame({"kind": kinds}, ids)), "kind", "blank")
    cleaned = np.zeros_like(batch.samples)
    cleaned[:, kept.ids("observation").astype(int)] = kept.matrix_data.T.toarray()
    return cleaned


def has_decontam() -> bool:
    command = ["Rscript", "-e", "library(decontam)"]
    return (
        bool(shutil.which("Rscript"))
        and not subprocess.run(command, capture_output=True).returncode
    )


def decontam(batch: Batch) -> list[np.ndarray]:
    counts = np.vstack([batch.samples, batch.blanks])
    held, scores = counts.any(axis=0), np.ones(counts.shape[1])
    is_control = np.arange(len(counts)) >= len(batch.samples)
    with TemporaryDirectory() as folder:
        path = Path(folder, "counts.csv")
        pd.DataFrame(np.column_stack([is_control, counts[:, held]])).to_csv(path, index=False)
        script = ROOT / "benchmarks" / "peers" / "decontam.R"
        scores[held] = subprocess.check_output(
            ["Rscript", script, path], stderr=subprocess.DEVNULL
        ).split()
    return [batch.samples * (scores >= threshold) for threshold in _THRESHOLDS]


def errors(batch: Batch, cleaned: np.ndarray) -> np.ndarray:
    """Return the mean L1 of the contaminated samples, and the share that the cleanest ones lose."""
    shares, truth = (
        each / each.sum(axis=1, keepdims=True).clip(1) for each in (cleaned, batch.truth)
    )
    contamination = 1 - batch.truth.sum(axis=1) / batch.samples.sum(axis=1)
    clean = contamination < 0.01
    lost = (batch.truth - cleaned).clip(0)[clean].sum() / batch.truth[clean].sum()
    return np.array([np.abs(shares - truth).sum(axis=1)[~clean].mean(), lost])


def report(seed: int, count: int = 6) -> None:
    rng, peer = np.random.default_rng(seed), has_decontam()
    makers = {
        "Crohn's stools, a Salter blank": lambda: stools_and_kit(rng, "series-crohns"),
        "Feeding study, a Salter blank": lambda: stools_and_kit(rng, "series-cafe"),
        "Knights, another water in each well": lambda: knights_and_water(rng),
    }
    designs = {
        (name, blanks, f"{leak:.0%}"): [spiked(rng, *make(), blanks, leak) for _ in range(count)]
        for (name, make), (blanks, leak) in product(makers.items(), [(1, 0), (1, 0.3), (4, 0.3)])
    } | {("Salter's dilutions", 1, "real"): list(salter_batches())}
    rows = []
    for labels, batches in designs.items():
        before, *after = np.mean(
            [
                [
                    errors(batch, each)
                    for each in (batch.samples, ours(batch), *(decontam(batch) if peer else ()))
                ]
                for batch in batches
            ],
            axis=0,
        )
        rows.append([*labels, before[0], *(f"{l1:.3f} ({lost:.1%})" for l1, lost in after)])
    print(
        "Mean L1 of contaminated samples (and the share of their own reads that clean ones lose)\n"
    )
    peers = [f"decontam, {threshold}" for threshold in _THRESHOLDS if peer]
    print_table(["Design", "Blanks", "Leakage", "Before", "`decontaminate`", *peers], rows)
    if not peer:
        print("R has no decontam, so it was not run. Install it from Bioconductor to compare.\n")
    stools = data.load("series-cafe")[0].to_numpy()
    worst = 0.0
    for size, leaking, depth in product((3, 16), (1, 2, 3), (100, 1000, 20_000)):
        samples = rng.choice(stools, size, replace=False)
        blank = data.draw(rng, 100 * samples[:leaking].sum(axis=0), depth)
        cleaned = ours(Batch(samples, blank[None], samples))
        worst = max(worst, 1 - (cleaned.sum(axis=1) / samples.sum(axis=1)).min())
    print(f"Given a blank that is all leakage, no clean stool loses more than {worst:.1%}.")
    lost = max(
        ((batch.truth - ours(batch)).clip(0).sum(axis=1) / batch.truth.sum(axis=1)).max()
        for batch in salter_batches()
    )
    print(f"No dilution of Salter's loses more than {lost:.1%} of its Salmonella.\n")


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=101, help="tuning used seeds up to 100")
    report(parser.parse_args().seed)
