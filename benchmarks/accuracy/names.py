"""Names given to held-out organisms, beside SINTAX, naive Bayes and kraken2, as in Edgar (2018)."""

import argparse
import re
from collections import Counter
from dataclasses import dataclass, replace
from functools import cache
from pathlib import Path

import dnaio
import joblib
import numpy as np

from q2_quikr import composition, lineages
from q2_quikr.defaults.composition import CONFIDENCE
from q2_quikr.lineages import Lineage
from q2_quikr.naming import classify
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.names import cut_lineage
from q2_quikr.naming.settings import FitSettings
from q2_quikr.sequences.codes import SPACER, Sequences
from q2_quikr.sequences.primers import cut_amplicons

from ..common import (
    BUILD,
    GENUS,
    GREENGENES,
    V3_V4,
    V4,
    PublicReference,
    load_reference,
    print_table,
)
from ..data.sequencing import substituted
from ..peers.classifiers import Kraken2, NaiveBayes, Sintax
from .variants import mouse_files, streams

FOLDER = BUILD / "naming"
# Constants were chosen on seeds below 100.
SEED = 2027
TRAINSET, SILVA, CURATED = "ref-rdp-trainset19", "ref-silva138.2-seed", "curated genes"
CURATED_FASTA = "/usr/share/microbiomeutil-data/RESOURCES/rRNA16S.gold.fasta"
PRIMERS = {"V4": V4, "V3-V4": V3_V4, "pairs": V3_V4}
REGIONS = ("V4", "V3-V4", "whole gene")
PEERS = {"SINTAX": Sintax, "naive Bayes": NaiveBayes, "kraken2": Kraken2}
BAYES_CASES = {(TRAINSET, region, GENUS) for region in REGIONS}
BAYES_CASES |= {(name, "V4", GENUS) for name in (SILVA, GREENGENES)}
# The shares of families, of genera, of species and of sequences that are held out.
HELD_OUT = {GENUS - 1: 0.04, GENUS: 0.1, GENUS + 1: 0.05, None: 0.1}
KNOWN, NOVEL, PER_TAXON, MATE = 600, 400, 3, 130
remember = joblib.Memory(FOLDER / "cache", verbose=0).cache


@dataclass(frozen=True)
class Trial:
    """Queries with their true lineages, and whether the training set has their taxon."""

    texts: list[str]
    truth: list[Lineage]
    known: np.ndarray
    depth: int


@cache
def reference_named(name: str) -> PublicReference:
    """Besides the usual references: curated genes with their species, or UNITE's file."""
    if name != CURATED and not Path(name).is_file():
        return load_reference(name)
    found = []
    with dnaio.open(CURATED_FASTA if name == CURATED else name) as records:
        for record in records:
            lineage = lineages.split(re.split(r"[\t|]|;(?=tax=)", record.name)[-1])
            if name == CURATED:
                genus, epithet = [*record.name.split(), ""][1:3]
                if lineage[-1] != genus or len(lineage) != GENUS or not epithet.isalpha():
                    continue
                lineage += (f"{genus} {epithet}",)
            found.append((record.sequence, lineage))
    texts, named = zip(*found, strict=True)
    return PublicReference(
        list(map(str, range(len(texts)))), Sequences.from_text(texts), list(named)
    )


@cache
def split(name: str, seed: int) -> tuple[PublicReference, PublicReference]:
    """Return the references to train on, and those that are held out."""
    reference, rng = reference_named(name), np.random.default_rng(seed)
    held = np.zeros(len(reference.ids), bool)
    for depth, share in HELD_OUT.items():
        taxa = reference.ids if depth is None else [each[:depth] for each in reference.lineages]
        whole = sorted({taxon for taxon in taxa if depth in (None, len(taxon))})
        chosen = {taxon for taxon in whole if rng.random() < share}
        held |= [taxon in chosen for taxon in taxa]
    return reference.take(np.flatnonzero(~held)), reference.take(np.flatnonzero(held))


def stretches_of(genes: PublicReference, region: str) -> tuple[list[str], np.ndarray]:
    """Return a region of each gene that has it, and the rows of those."""
    sequences, rows = genes.sequences, np.arange(len(genes.ids))
    if region in PRIMERS:
        sequences, rows = cut_amplicons(sequences, *PRIMERS[region])
    return sequences.to_text(), rows


def trial_of(name: str, region: str, seed: int, depth: int = GENUS) -> Trial:
    training, held = split(name, seed)
    texts, rows = stretches_of(held, region)
    present, drawn = {each[:depth] for each in training.lineages}, Counter()
    chosen = {True: [], False: []}
    for place in np.random.default_rng(seed).permutation(len(rows)):
        taxon = held.lineages[rows[place]][:depth]
        drawn[taxon] += 1
        if len(taxon) == depth and drawn[taxon] <= PER_TAXON:
            chosen[taxon in present].append(place)
    # Where there are fewer, the two kinds keep their ratio.
    scale = min(1, len(chosen[True]) / KNOWN, len(chosen[False]) / NOVEL)
    known, novel = chosen[True][: int(scale * KNOWN)], chosen[False][: int(scale * NOVEL)]
    texts = [texts[place] for place in known + novel]
    if region == "pairs":
        texts = [text[:MATE] + "N" * SPACER + text[-MATE:] for text in texts]
    truth = [held.lineages[rows[place]][:depth] for place in known + novel]
    return Trial(texts, truth, np.arange(len(texts)) < len(known), depth)


def rates(trial: Trial, named: list[Lineage]) -> tuple[float, float, float]:
    """Return the % right and wrong where the taxon is known, and the % named where it is not."""
    given = np.array([len(lineage) >= trial.depth for lineage in named])
    right = np.array([a[: trial.depth] == b for a, b in zip(named, trial.truth, strict=True)])
    shares = right[trial.known], (given & ~right)[trial.known], given[~trial.known]
    return tuple(100 * each.mean() for each in shares)


def calibration_error(trial: Trial, nearest: list[Lineage], confidences: np.ndarray) -> float:
    """Return the mean gap, over tenths of confidence, between that and the share that are right."""
    named = np.array([len(lineage) >= trial.depth for lineage in nearest])
    right = np.array([a[: trial.depth] == b for a, b in zip(nearest, trial.truth, strict=True)])
    confidences = confidences[named, trial.depth - 1]
    bins = np.minimum(10 * confidences, 9).astype(int)
    return np.abs(np.bincount(bins, confidences - right[named])).sum() / named.sum()


def cell_of(trial: Trial, named: list[Lineage]) -> str:
    return "{:.1f} / {:.1f} / {:.1f}".format(*rates(trial, named))


@cache
def trained(name: str, seed: int):
    training, _ = split(name, seed)
    return composition.train(training.ids, training.sequences, training.labels)


@remember
def peer_names(peer: str, name: str, seed: int, cases: tuple[tuple[str, int], ...]) -> list:
    """Train once, and name the queries of each region and depth."""
    classifier, trials = (
        PEERS[peer](FOLDER / peer),
        [trial_of(name, region, seed, depth) for region, depth in cases],
    )
    classifier.train(
        split(name, seed)[0], *(PRIMERS.get(cases[0][0], ()) if peer == "naive Bayes" else ())
    )
    names = iter(classifier.name([text for trial in trials for text in trial.texts]))
    return [[next(names) for _ in trial.texts] for trial in trials]


def rows_of(name: str, seed: int, cases: tuple[tuple[str, int], ...], peers: list[str]):
    for place, (region, depth) in enumerate(cases):
        trial = trial_of(name, region, seed, depth)
        found = classify(trained(name, seed), Sequences.from_text(trial.texts))
        cells = [cell_of(trial, found.lineages)]
        for peer in peers:
            if peer != "naive Bayes":
                cells.append(cell_of(trial, peer_names(peer, name, seed, cases)[place]))
            # It is trained for each region, as its authors advise, which takes minutes.
            elif (name, region, depth) in BAYES_CASES:
                cells.append(cell_of(trial, peer_names(peer, name, seed, ((region, depth),))[0]))
            else:
                cells.append("")
        rank = "genus" if depth == GENUS else "species" if depth > GENUS else "family"
        yield (
            Path(name).name,
            region,
            rank,
            len(trial.texts),
            calibration_error(trial, found.nearest, found.confidences),
            *cells,
        )


def unnamed_rows(seed: int):
    """Most organisms of Greengenes have no genus there, and any that they are given is wrong."""
    (training, held), matrix = split(GREENGENES, seed), trained(GREENGENES, seed)
    share = np.mean([len(lineage) < GENUS for lineage in training.lineages])
    rows = [row for row, lineage in enumerate(held.lineages) if len(lineage) < GENUS]
    for region in REGIONS:
        trial = trial_of(GREENGENES, region, seed)
        texts = stretches_of(held.take(np.random.default_rng(seed).permutation(rows)), region)[0]
        texts = texts[: round(len(trial.texts) * share / (1 - share))]
        found = classify(matrix, Sequences.from_text(trial.texts + texts))
        trial = replace(trial, truth=trial.truth + [()] * len(texts))
        over = np.mean([len(lineage) >= GENUS for lineage in found.lineages[-len(texts) :]])
        gap = calibration_error(trial, found.nearest, found.confidences)
        yield region, len(texts), f"{over:.1%}", gap


def noisy_rows(seed: int):
    """Lone reads, whose errors `reconstruct` knows of from their qualities."""
    trial, rng = trial_of(TRAINSET, "V4", seed), np.random.default_rng(seed)
    classifier = Classifier(trained(TRAINSET, seed), FitSettings(), 1)
    names, clean = classifier.indexed.names, Sequences.from_text(trial.texts)
    for errors, known in ((0.01, True), (0.04, True), (0.04, False)):
        reads = Sequences(substituted(rng, clean.codes, errors), clean.offsets)
        placed = classifier.place(reads, np.full(len(reads), errors * known), 1)
        nearest = [names.lineages[each] for each in names.lineage_of[placed["reference"]]]
        named = [
            cut_lineage(*each, CONFIDENCE)[0]
            for each in zip(nearest, placed["confidences"], strict=True)
        ]
        gap = calibration_error(trial, nearest, placed["confidences"])
        yield f"{errors:.0%}", "yes" if known else "no", gap, cell_of(trial, named)


def mouse_rows():
    """Of the mouse study's reads, the shares with a genus, by their feature's identity."""
    reference = reference_named(TRAINSET)
    matrix = composition.train(reference.ids, reference.sequences, reference.labels)
    for confidence in (0, CONFIDENCE):
        found = composition.reconstruct(
            matrix, streams([files[:1] for files in mouse_files()]), confidence=confidence
        )
        shares = np.ravel(found.counts.sum(axis=0)) / found.counts.sum()
        depths, far = np.array(list(map(len, found.lineages))), found.identities < 0.945
        yield (
            confidence,
            shares @ far,
            shares @ (far & (depths >= GENUS)),
            shares @ (depths >= GENUS),
            shares @ (depths >= GENUS - 1),
        )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    parser.add_argument("--peers", nargs="*", choices=PEERS, default=list(PEERS))
    parser.add_argument("--references", nargs="*", default=[TRAINSET, SILVA, GREENGENES, CURATED])
    parser.add_argument(
        "--unite", help="UNITE, as its general release or for SINTAX, to measure ITS too"
    )
    options = parser.parse_args()
    at_genus = tuple((region, GENUS) for region in REGIONS)
    special = {
        TRAINSET: (*at_genus, ("pairs", GENUS), ("V4", GENUS - 1)),
        CURATED: (("V4", GENUS + 1), ("whole gene", GENUS + 1)),
        options.unite: (("whole gene", GENUS), ("whole gene", GENUS + 1)),
    }
    names = [*options.references, *filter(None, [options.unite])]
    print("Each cell is % right / % wrong where the taxon is known / % named where it is not.\n")
    print_table(
        [
            "Reference",
            "Region",
            "Rank",
            "Queries",
            "Calibration error",
            "Ours",
            *options.peers,
        ],
        (
            row
            for name in names
            for row in rows_of(name, options.seed, special.get(name, at_genus), options.peers)
        ),
    )
    header = ["Greengenes", "Queries added that have no genus", "Those given one"]
    print_table([*header, "Calibration error"], unnamed_rows(options.seed))
    print_table(
        ["Errors in V4 reads", "Known of", "Calibration error", "Ours"], noisy_rows(options.seed)
    )
    header = ["Mouse study, confidence", "Under 94.5% identity", "Those with a genus"]
    print_table([*header, "All with a genus", "All with a family"], mouse_rows())


if __name__ == "__main__":
    main()
