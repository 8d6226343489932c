"""Whether the survey cuts where the gene starts, in libraries made up from real genes.

Each listed pair of 16S and 18S primers cuts a reference, so the reads start at every kind of place
in the gene: conserved, wildly variable, or at the site of some other listed primer.
"""

import argparse
from collections import Counter
from functools import cache
from typing import NamedTuple

import numpy as np

from q2_quikr.library.layout import Primer
from q2_quikr.library.matching import find_primers
from q2_quikr.library.primer_list import PrimerPair, published_pairs
from q2_quikr.library.surveying import SurveySettings, survey
from q2_quikr.sequences.codes import Sequences
from q2_quikr.sequences.cutting import cut
from q2_quikr.sequences.primer_sites import NO_SITE, find_sites
from q2_quikr.sequences.primers import cut_amplicons

from ..common import load_reference, print_table
from ..data.sequencing import Rng, other_strand, substituted

REFERENCES = {"16S": "ref-rdp-trainset19", "18S": "ref-silva138.2-seed"}
READS, CYCLES, LONGEST_TAG, LEAST_GENES, MOST_WRONG = 6000, 251, 8, 100, 0.01
# The rules were chosen on seeds below this one.
SEED = 200_000


class Design(NamedTuple):
    """What lies before the gene, and by how many bases a cut may miss the gene's start."""

    primers: bool = True
    listed: bool = True
    barcodes: bool = False
    spacers: bool = False
    slack: int = 0


DESIGNS = {
    "Primers already off": Design(primers=False),
    "Listed primers": Design(slack=4),
    "Listed, behind barcodes": Design(barcodes=True, slack=4),
    "Unlisted, behind barcodes": Design(listed=False, barcodes=True, slack=8),
    "Unlisted, behind spacers": Design(listed=False, spacers=True, slack=8),
}


@cache
def genes_by_pair() -> list[tuple[PrimerPair, list[np.ndarray]]]:
    references, found = {m: load_reference(name).sequences for m, name in REFERENCES.items()}, []
    for pair in (each for each in published_pairs() if each.marker in references and not each.kit):
        try:
            genes, _ = cut_amplicons(references[pair.marker], *(p.sequence for p in pair.primers))
        except ValueError:
            # The pair is for a clade of which the reference has too few.
            continue
        # A few references start with a copy of their own end, and so hold the primer twice.
        once = find_sites(genes, pair.forward.allowed, 0, 60)["end"] == NO_SITE
        whole = [genes[row] for row in np.flatnonzero(once) if genes[row].max() < 4]
        found += [(pair, whole)] * (len(whole) >= LEAST_GENES)
    return found


def _members(rng: Rng, genes: int, count: int, related: bool) -> np.ndarray:
    """Neighbours in a reference are relatives."""
    firsts = rng.choice(genes, count // 5).repeat(5) if related else rng.choice(genes, count)
    return (firsts + rng.integers(8, size=count)) % genes


def _flanks(rng: Rng, design: Design, primer: Primer, count: int) -> list[np.ndarray]:
    """Return what comes before the gene, at one end of each of a sample's molecules."""
    if not design.primers:
        return [np.zeros(0, np.uint8)] * count
    allowed = np.vstack([np.ones((LONGEST_TAG, 4), bool), primer.allowed[:, :4]])
    bases = (allowed * rng.random((count, *allowed.shape))).argmax(axis=2).astype(np.uint8)
    tags = rng.integers(LONGEST_TAG, size=count) * design.spacers
    if design.barcodes:
        bases[:, :LONGEST_TAG], tags[:] = bases[0, :LONGEST_TAG], LONGEST_TAG
    return [own[LONGEST_TAG - tag :] for own, tag in zip(bases, tags, strict=True)]


def made_run(design: Design, seed: int) -> tuple[dict, Sequences, np.ndarray]:
    """Return the samples, the ends that were read but with no errors, and their genes' starts."""
    rng, pairs = np.random.default_rng(seed), genes_by_pair()
    pair, genes = pairs[rng.integers(len(pairs))]
    count, errors = rng.choice([5, 20, 100, 400]), rng.choice([0.001, 0.003, 0.006])
    samples = rng.choice([4, 24] if design.barcodes else [1, 4, 24])
    kind, related = rng.choice(["merged", "pairs", "single"]), rng.random() < 0.5
    usual, reads, ends, leads = _members(rng, len(genes), count, related), {}, [], []
    for sample in range(samples):
        members = usual if rng.random() < 0.5 else _members(rng, len(genes), count, related)
        shares = rng.lognormal(0, 1.5, count)
        drawn = rng.choice(members, READS // samples, p=shares / shares.sum())
        flanks = [_flanks(rng, design, primer, len(drawn)) for primer in pair.primers]
        whole = Sequences.from_codes(
            [
                np.concatenate([before, genes[member], other_strand(after)])
                for member, before, after in zip(drawn, *flanks, strict=True)
            ]
        )
        strands = [whole, cut(whole, flipped=True)][: 1 if kind == "single" else 2]
        ends += strands
        leads += [list(map(len, each)) for each in flanks[: len(strands)]]
        cycles = CYCLES - (not design.primers) * len(pair.forward)
        mates = [cut(each, ends=np.minimum(each.lengths, cycles)) for each in strands]
        reads[str(sample)] = tuple(
            Sequences(substituted(rng, each.codes, errors), each.offsets)
            for each in ([whole] if kind == "merged" else mates)
        )
    return reads, Sequences.concatenate(ends), np.concatenate(leads)


def outcome(design: Design, seed: int) -> str:
    samples, ends, leads = made_run(design, seed)
    layout = survey(samples, SurveySettings(listed=None if design.listed else ()))
    if layout.fault:
        return "Stopped"
    beyond = find_primers(ends, layout.primers, layout.lead, layout.noisy).ends - leads
    if np.mean(beyond > design.slack) > MOST_WRONG:
        return "Gene cut"
    return "Left on" if np.mean(beyond < -design.slack) > MOST_WRONG else "Right"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--runs", type=int, default=500)
    seeds = range(SEED, SEED + parser.parse_args().runs)
    kinds = ["Right", "Gene cut", "Left on", "Stopped"]

    def row(name: str) -> list:
        counts = Counter(outcome(DESIGNS[name], seed) for seed in seeds)
        return [name, *(counts[kind] for kind in kinds)]

    print_table(["Library", *kinds], map(row, DESIGNS))


if __name__ == "__main__":
    main()
