"""Studies with blanks: public ones, and real samples with a kit added."""

from typing import NamedTuple

import numpy as np
import pandas as pd
from scipy.linalg import block_diag

from ..common import DATA
from . import source_studies as data

DILUTIONS = {
    "Karstens": "blanks-karstens",
    "Staggered": "blanks-staggered",
    "Salter": "st-blanks-salter",
}
_SPIKES = (0.0, 0.0, 0.05, 0.1, 0.2, 0.4, 0.6) * 2
_DEPTH = 5000


class BlankStudy(NamedTuple):
    """Arrays with a row per well. `truth` is each sample's own reads, where that is known."""

    counts: np.ndarray
    is_blank: np.ndarray
    truth: np.ndarray | None = None
    batches: np.ndarray | None = None
    concentrations: np.ndarray | None = None

    @classmethod
    def of(cls, samples: np.ndarray, blanks: np.ndarray, truth: np.ndarray) -> "BlankStudy":
        counts = np.vstack([samples, blanks])
        held, is_blank = counts.any(axis=0), np.arange(len(counts)) >= len(samples)
        return cls(counts[:, held], is_blank, np.vstack([truth, 0 * blanks])[:, held])

    @property
    def contamination(self) -> np.ndarray:
        return 1 - self.truth.sum(axis=1) / self.counts.sum(axis=1)


def public(name: str) -> BlankStudy:
    counts, metadata = data.load(name)
    metadata, genuine = metadata.rename(columns={"lab": "plate", "Env": "kind"}), None
    if name == DILUTIONS["Salter"]:
        genuine = counts.columns.isin(data.salmonella())
    elif name in DILUTIONS.values():
        marks = pd.read_csv(DATA / name / "truth.tsv", sep="\t", index_col=0)["genuine"]
        genuine = marks[counts.columns].to_numpy() == 1
    is_blank = (metadata["kind"] == "blank").to_numpy()
    return BlankStudy(
        counts.to_numpy(),
        is_blank,
        None if genuine is None else counts.to_numpy() * genuine * ~is_blank[:, None],
        *(
            metadata[column].to_numpy() if column in metadata else None
            for column in ("plate", "conc")
        ),
    )


def spiked(
    rng: np.random.Generator, samples: np.ndarray, kits: np.ndarray, blanks: int, leak: float
) -> BlankStudy:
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
    dirty = truth + [kit_reads(each * _DEPTH) for each in _SPIKES]
    return BlankStudy.of(dirty, np.array(controls), truth)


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


def stray_molecules(rng: np.random.Generator, blanks: int, molecules: int) -> BlankStudy:
    """Each blank holds a few molecules of three stools, unevenly amplified. There is no kit."""
    samples = rng.choice(data.load("series-crohns")[0].to_numpy(), 40, replace=False)
    strayed = [data.draw(rng, rng.choice(samples, 3).sum(axis=0), molecules) for _ in range(blanks)]
    return BlankStudy.of(samples, (60 * rng.gamma(strayed)).astype(int), samples)


def spilt_control(rng: np.random.Generator, part: float, reads: int) -> BlankStudy:
    """Put two wells of a mock beside 30 stools. It is this `part` of four blanks of so many reads.

    The stools hold 2 to 20% of what the blanks do, so the mock follows their kit.
    """
    stools, (kit,) = stools_and_kit(rng, "series-cafe")
    mock = rng.dirichlet(np.full(8, 5.0))
    own = [data.draw(rng, each, _DEPTH) for each in rng.choice(stools, 30, replace=False)]
    truth = block_diag(own, rng.multinomial(_DEPTH, mock, 2))
    dirt = np.append((1 - part) * kit / kit.sum(), part * mock)
    added = (_DEPTH * np.append(np.geomspace(0.02, 0.25, len(own)), [0, 0])).astype(int)
    return BlankStudy.of(
        truth + rng.multinomial(added, dirt), rng.multinomial(reads, dirt, 4), truth
    )


def knights_and_water(rng: np.random.Generator) -> tuple[np.ndarray, np.ndarray]:
    """Return gut and oral samples, and one lab's PCR waters, each of which is a kit of its own."""
    counts, metadata = data.load("st-knights")
    waters = counts[(metadata["Env"] == "Lab 1") & (counts.sum(axis=1) >= 200)]
    return counts[metadata["Env"].isin(["Gut", "Oral"])].to_numpy(), waters.to_numpy()


def skin_beside_stool(
    rng: np.random.Generator, shares: tuple[float, float], molecules: int, blanks: int
) -> BlankStudy:
    """Add a made-up kit to Knights's samples: these `shares` of skin, and a trace of stool.

    A well draws so many `molecules` of it. Every sample holds 0.2% of the others' reads.
    """
    counts, metadata = data.load("st-knights")
    own = np.vstack(
        [rng.choice(counts[metadata["Env"] == kind], 15, replace=False) for kind in ("Skin", "Gut")]
    )
    own = own / own.sum(axis=1, keepdims=True)
    own = 0.998 * own + 0.002 * own.mean(axis=0)
    kit = rng.dirichlet(rng.lognormal(0, 2, 150) * 1000)
    loads = np.exp([*rng.uniform(*np.log(shares), 15), *rng.uniform(-9, -6, 15)])

    def well(profile: np.ndarray, own_reads: float, kit_reads: float) -> np.ndarray:
        drawn = rng.gamma(molecules * kit) + 1e-12
        return np.append(
            rng.multinomial(own_reads, profile), rng.multinomial(kit_reads, drawn / drawn.sum())
        )

    samples = np.array(
        [
            well(each, 20_000 * (1 - load), 20_000 * load)
            for each, load in zip(own, loads, strict=True)
        ]
    )
    controls = np.array([well(own.mean(axis=0), 100, _DEPTH) for _ in range(blanks)])
    study = BlankStudy.of(samples, controls, samples * (np.arange(samples.shape[1]) < own.shape[1]))
    measured = rng.lognormal(0, 0.3, len(loads)) / loads
    return study._replace(concentrations=np.append(measured, np.full(blanks, np.nan)))
