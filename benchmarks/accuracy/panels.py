"""Panels that read several regions of 16S: the joint solve, against each region alone."""

import argparse
import time
from collections import Counter
from functools import cache, lru_cache, partial

import numpy as np

from q2_quikr import composition
from q2_quikr.composition import Sequences
from q2_quikr.composition.regions import solve_regions
from q2_quikr.library.surveying import survey
from q2_quikr.naming.classification import Classifier
from q2_quikr.naming.settings import FitSettings
from q2_quikr.sequences.primers import cut_amplicons

from ..common import GENUS, l1, load_reference, print_table
from ..data.sequencing import one_molecule_of, other_strand, substituted
from . import names as of_names

# Constants were chosen on seeds below 100.
SEED = 2027
REGIONS = {
    "V4": ("GTGYCAGCMGCCGCGGTAA", "GGACTACNVGGGTWTCTAAT"),
    "V2": ("TGGCGAACGGGTGAGTAA", "CCGTGTCTCAGTCCCARTG"),
    "V3": ("CCTACGGGNGGCWGCAG", "ATTACCGCGGCTGCTGG"),
    "V5": ("AACMGGATTAGATACCCKG", "CCGTCAATTCMTTTRAGTTT"),
    "V6": ("GGAGCATGTGGWTTAATTCGA", "CGTTGCGGGACTTAACCC"),
    "V8": ("GGAGGAAGGTGGGGATGAC", "AAGGCCCGGGAACGTATT"),
}
MEMBERS, READS, SAMPLES, ERRORS, BIAS, DROPOUT = 100, 8000, 15, 0.002, 0.3, 0.05
FEW_MEMBERS = 25


known_genes = cache(partial(load_reference, "ref-rdp-trainset19"))


@cache
def regions_of_genes() -> dict[str, dict[int, np.ndarray]]:
    genes = known_genes().sequences
    cuts = {name: cut_amplicons(genes, *primers) for name, primers in REGIONS.items()}
    return {
        name: {int(gene): found[row] for row, gene in enumerate(np.arange(len(genes))[rows])}
        for name, (found, rows) in cuts.items()
    }


@lru_cache(maxsize=1)
def trained_without(held_out: tuple[int, ...]):
    kept = np.setdiff1d(np.arange(len(known_genes().ids)), np.array(held_out, int))
    training = known_genes().take(kept)
    return composition.train(list(map(str, kept)), training.sequences, training.labels)


def sequenced(rng, members: np.ndarray, shares: np.ndarray, names: list[str]) -> Sequences:
    """Primers miss the members that they do not match, and some others. Depths differ tenfold."""
    reads = []
    for name in names:
        inserts, (forward, reverse) = regions_of_genes()[name], REGIONS[name]
        own = shares * rng.lognormal(0, BIAS, len(shares)) * (rng.random(len(shares)) > DROPOUT)
        own *= np.isin(members, list(inserts))
        for member in rng.choice(
            members, int(READS * 10 ** rng.uniform(-0.5, 0.5)), p=own / own.sum()
        ):
            ends = one_molecule_of(rng, forward), other_strand(one_molecule_of(rng, reverse))
            reads.append(
                substituted(rng, np.concatenate([ends[0], inserts[member], ends[1]]), ERRORS)
            )
    return Sequences.from_codes(reads)


def trial(seed: int, count: int, held_out: int) -> dict[str, np.ndarray]:
    """Return for the panel and each region: L1 by reference, and the shares of reads that have the
    right and a wrong genus.
    """
    rng, known, names = (
        np.random.default_rng(seed),
        known_genes(),
        list(REGIONS)[:count],
    )
    amplified = Counter(gene for name in names for gene in regions_of_genes()[name])
    usable = [
        gene for gene, n in amplified.items() if n >= count - 1 and known.sequences[gene].max() < 4
    ]
    members = rng.choice(usable, MEMBERS, False)
    shares = rng.lognormal(0, 1.2, MEMBERS)
    trained = trained_without(tuple(members[:held_out]))

    def panel_of(gene: int) -> tuple:
        return tuple(regions_of_genes()[name].get(gene, np.zeros(0)).tobytes() for name in names)

    truth, genera = Counter(), {known.lineages[member][:6] for member in members}
    for member, share in zip(members, shares, strict=True):
        truth[panel_of(member)] += share
    sample = {"s": sequenced(rng, members, shares, names)}
    layout, scores = survey(sample), {}
    for amplicon in (None, *(each.name for each in layout.amplicons)):
        found = composition.reconstruct(trained, sample, layout=layout, amplicon=amplicon)
        table, named = Counter(), Counter()
        for gene, lineage, reads in zip(
            found.feature_ids, found.lineages, found.counts.toarray()[0], strict=True
        ):
            table[panel_of(int(gene))] += reads
            if len(lineage) >= 6:
                named[tuple(each.split("__")[-1] for each in lineage[:6])] += reads
        true = Counter()
        for member, share in zip(members, shares / shares.sum(), strict=True):
            true[known.lineages[member][:6]] += share
        right = sum(min(true[genus], reads / table.total()) for genus, reads in named.items())
        wrong = sum(reads for genus, reads in named.items() if genus not in genera) / table.total()
        scores[amplicon or "panel"] = np.array([l1(truth, table), right, wrong, len(table)])
    return scores


def accuracy_rows(seed: int, samples: int = SAMPLES):
    for count, held_out in ((4, 0), (6, 0), (4, MEMBERS // 3), (6, MEMBERS // 3)):
        trials = [trial(seed + number, count, held_out) for number in range(samples)]
        means = {name: np.mean([each[name] for each in trials], axis=0) for name in trials[0]}
        singles = [name for name in means if name != "panel"]
        chosen = {"Panel": "panel", "V4": "515F-806R"}
        chosen["Best region"] = max(singles, key=lambda name: means[name][1])
        for label, name in chosen.items():
            error, right, wrong, features = means[name]
            yield count, held_out, label, error, f"{right:.1%}", f"{wrong:.2%}", f"{features:.0f}"


def error_free(rng, genes: Sequences, count: int) -> tuple[Sequences, np.ndarray, np.ndarray]:
    """Return the genes' variants in the first regions, with the reads and the region of each."""
    reads, shares = Counter(), rng.lognormal(0, 1.2, len(genes))
    for region, primers in enumerate(list(REGIONS.values())[:count]):
        inserts, rows = cut_amplicons(genes, *primers)
        for text, share in zip(inserts.to_text(), shares[rows], strict=True):
            reads[region, text] += 1 + int(100 * share * rng.lognormal(0, BIAS))
    regions, texts = zip(*reads, strict=True)
    return Sequences.from_text(texts), np.array(list(reads.values())), np.array(regions)


def calibration_rows(seed: int):
    """On the held-out organisms of the benchmark of names, of which 40% have a novel genus.

    A genus is right if one of the sample's few members has it. Each feature counts once.
    """
    rng, held = (
        np.random.default_rng(seed),
        of_names.trial_of(of_names.TRAINSET, "whole gene", seed),
    )
    classifier = Classifier(of_names.trained(of_names.TRAINSET, seed), FitSettings(), 1)
    table = classifier.indexed.names
    for count in (4, 6):
        right, chances = [], []
        for members in rng.permutation(len(held.texts)).reshape(-1, FEW_MEMBERS):
            genes = Sequences.from_text(held.texts[member] for member in members)
            variants, reads, regions = error_free(rng, genes, count)
            placed = classifier.place(variants, np.zeros(len(variants)), 1)
            found, reads = solve_regions(classifier, variants, placed, reads, regions)
            found, genera = found[reads > 0], {held.truth[member] for member in members}
            right += [
                table.lineages[each] in genera for each in table.lineage_of[found["reference"]]
            ]
            chances += found["confidences"][:, GENUS - 1].tolist()
        right, chances = np.array(right), np.array(chances)
        gaps = np.bincount(np.minimum(10 * chances, 9).astype(int), chances - right)
        yield count, len(right), chances.mean(), right.mean(), np.abs(gaps).sum() / len(right)


def time_rows(seed: int):
    rng, known = np.random.default_rng(seed), known_genes()
    classifier = Classifier(trained_without(()), FitSettings(), 1)
    members = rng.choice(len(known.ids), 3 * MEMBERS, False)
    found = [
        (region, inserts[member])
        for region, inserts in enumerate(regions_of_genes().values())
        for member in members
        if member in inserts
    ]
    regions, variants = np.array([r for r, _ in found]), Sequences.from_codes(v for _, v in found)
    seconds = []
    for _ in range(9):
        classifier.forget()
        started = time.process_time()
        placed = classifier.place(variants, np.zeros(len(variants)), 1)
        named = time.process_time()
        solve_regions(classifier, variants, placed, np.full(len(variants), 100), regions)
        seconds.append((named - started, time.process_time() - named))
    yield len(variants), *np.min(seconds, axis=0)


def card() -> dict[str, float]:
    known, novel = (trial(1, 6, held_out)["panel"] for held_out in (0, MEMBERS // 3))
    return {"L1": known[0], "Right": novel[1], "Wrong": novel[2], "Features": novel[3]}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=SEED)
    seed = parser.parse_args().seed
    header = ["Regions", "Held out", "From", "L1", "Right genus", "Absent genus", "Features"]
    print_table(header, accuracy_rows(seed), digits=2)
    header = ["Regions", "Features", "Mean confidence", "Right genus", "Calibration error"]
    print_table(header, calibration_rows(seed))
    print_table(["Variants", "Naming, s", "Joint solve, s"], time_rows(seed))


if __name__ == "__main__":
    main()
