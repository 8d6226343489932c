"""Whether the survey cuts public runs as their true primers would, and the same way every time."""

import argparse
import time
from collections import Counter
from dataclasses import replace
from functools import cache, partial
from itertools import cycle

import numpy as np

from q2_quikr.library.batches import batches_of
from q2_quikr.library.layout import Amplicon, Layout, Primer
from q2_quikr.library.matching import find_primers
from q2_quikr.library.surveying import SurveySettings, survey
from q2_quikr.sequences.codes import ScoredSequences
from q2_quikr.sequences.cutting import cut
from q2_quikr.variants import VariantTable, denoise
from q2_quikr.variants.accounts import account_for
from q2_quikr.variants.denoising import exact_recipe, judge_sample
from q2_quikr.variants.table import join_samples

from ..common import print_table
from ..data.runs import run_names, samples_of, stated_primers
from ..speed.measure import timed

# Written out here, so that the check does not rest on the list that the plugin cuts by.
ADAPTERS = (
    *("AGATCGGAAGAGC", "CTGTCTCTTATACAC", "ATCTCGTATGCCGTC", "ATCACCGACTGCCCAT"),
    *("CTTCGTTCAGTTACG", "TTGGGTGTTTAACC", "TCTGTTGGTGCTGAT", "CCTGTCGCTCTATCT", "G" * 20),
)
# A variant is common with this share of the reads, if they are too many to be missed by chance.
COMMON, LEAST_READS = 0.01, 12


def other_strand(text: str) -> str:
    return text[::-1].translate(str.maketrans("ACGT", "TGCA"))


def cut_by(samples: dict, layout: Layout) -> VariantTable:
    recipe = exact_recipe(layout, None)
    return join_samples(
        {
            name: account_for(*judge_sample(reads, recipe, 1), recipe)
            for name, reads in samples.items()
        }
    )


def totals(found: VariantTable, row: int | None = None) -> Counter[str]:
    counts = found.counts if row is None else found.counts[row]
    return +Counter(dict(zip(found.sequences, counts.sum(axis=0).A1.tolist(), strict=True)))


@cache
def by_default(run: str) -> tuple[Layout, VariantTable]:
    layout = survey(samples_of(run))
    return layout, cut_by(samples_of(run), layout)


def without_the_list(run: str) -> tuple[Layout, Counter[str]]:
    layout = survey(samples_of(run), SurveySettings(listed=()))
    return layout, totals(cut_by(samples_of(run), layout))


def with_true_primers(run: str) -> Counter[str]:
    """Put the stated primers in the survey's place. Only the facts of the instrument are kept."""
    layout = by_default(run)[0]
    rule = layout.amplicons[0]
    amplicons = tuple(
        Amplicon(Primer(f, f), Primer(r, r), length=rule.length, whole_up_to=rule.whole_up_to)
        for f, r in stated_primers(run)
    )
    return totals(cut_by(samples_of(run), replace(layout, amplicons=amplicons)))


def share_found(true: Counter[str], found: Counter[str], slack: int) -> float:
    """Return the share of reads whose variant is found, with each end moved by at most `slack`."""

    def middle(text: str) -> int:
        return text.find("N" * 10)

    def same(text: str, other: str) -> bool:
        if middle(text) >= 0 and slack:
            # Each mate has a fixed length, so it is moved as a whole.
            pairs = zip(text.split("N" * 10), other.split("N" * 10), strict=False)
            return middle(other) >= 0 and all(a[slack:-slack] in b for a, b in pairs)
        core = text[slack : len(text) - slack]
        start = other.find(core)
        return 0 <= start <= 2 * slack and len(other) - start - len(core) <= 2 * slack

    either = [*found, *map(other_strand, found)] if slack else found
    matched = (
        n for t, n in true.items() if t in found or (slack and any(same(t, o) for o in either))
    )
    return sum(matched) / true.total()


def split_by_primers(run: str) -> bool:
    """Say whether a run's primers have mixed bases, or anything before them that varies."""
    layout, leads = by_default(run)[0], Counter()
    for reads in samples_of(run).values():
        for mate in next(batches_of(reads)):
            hits = find_primers(mate, layout.primers, layout.lead, False)
            rows = np.flatnonzero(hits.primers == 0)
            leads.update(cut(mate, rows, 0, hits.ends[rows]).to_text())
    mixed = any(set(p.sequence) - set("ACGT") for p in layout.primers)
    return mixed or leads.most_common(1)[0][1] < 0.7 * leads.total()


def artefacts(run: str) -> int:
    """Count the variants that hold an adapter or a primer, or are as short as a dimer."""
    layout, found = by_default(run)
    own = [p.sequence[-14:] for p in layout.primers if not set(p.sequence[-14:]) - set("ACGT")]
    words = [*ADAPTERS, *own * (len(layout.amplicons) == 1)]
    words += map(other_strand, list(words))
    return sum(len(text) <= 10 or any(word in text for word in words) for text in found.sequences)


def surveyed(samples: dict) -> Counter[str]:
    try:
        return totals(cut_by(samples, survey(samples)))
    except ValueError as error:
        if "No sample has a variant" not in str(error):
            raise
        return Counter()


def disagreeing(first: Counter[str], second: Counter[str]) -> tuple[int, int]:
    """Return how many of either's common variants the other lacks, and how many there are."""
    common = {
        t
        for each in (first, second)
        for t, n in each.items()
        if n > max(COMMON * each.total(), LEAST_READS)
    }
    return sum(text not in first or text not in second for text in common), len(common)


def stability(run: str) -> tuple[str, str]:
    """Compare the halves of the deepest sample, and up to four samples with and without the run."""
    samples, found = samples_of(run), by_default(run)[1]
    depths = found.stats["kept"].sort_values(ascending=False)
    mates = [
        *map(ScoredSequences.concatenate, zip(*batches_of(samples[depths.index[0]]), strict=True))
    ]
    halves = [
        {"half": tuple(cut(mate, np.arange(first, len(mate), 2)) for mate in mates)}
        for first in (0, 1)
    ]
    apart = disagreeing(*map(surveyed, halves))
    alone = np.zeros(2, int)
    for name in depths.index[depths > 0][:4]:
        own = {name: samples[name]}
        within = totals(found, found.stats.index.get_loc(name))
        alone += disagreeing(surveyed(own), within)
    return "{} of {}".format(*apart), "{} of {}".format(*alone)


def rows(runs: list[str]):
    for run in runs:
        layout, found = by_default(run)
        reads, scores = found.stats["reads"].sum(), ["", "", ""]
        if stated_primers(run):
            true = with_true_primers(run)
            unlisted, blind = without_the_list(run)
            scores = [f"{share_found(true, totals(found), 0):.1%}"]
            scores += [f"{share_found(true, blind, slack):.0%}" for slack in (8, 2)]
            if not (unlisted.primers or split_by_primers(run)):
                scores[1:] = ["splits nobody", ""]
        yield (
            run,
            len(layout.amplicons),
            len(found.sequences),
            f"{found.stats['kept'].sum() / reads:.0%}",
            f"{found.stats['no-primer'].sum() / reads:.1%}",
            *scores,
            artefacts(run),
            *stability(run),
        )


def card() -> dict[str, float]:
    """What the survey finds in every run, with the list of primers and without."""
    started, layouts = time.process_time(), [by_default(run) for run in run_names()]
    blind = [
        share_found(totals(by_default(run)[1]), without_the_list(run)[1], 8)
        for run in filter(stated_primers, run_names())
    ]
    return {
        "Amplicons": sum(len(layout.amplicons) for layout, _ in layouts),
        "Variants": sum(len(found.sequences) for _, found in layouts),
        "Reads kept": sum(found.counts.sum() for _, found in layouts),
        "Artefacts": sum(map(artefacts, run_names())),
        "No list: within 8": np.mean(blind),
        "Seconds": time.process_time() - started,
    }


def time_rows():
    """Each study is 96 samples, made by repeating a run's."""
    for run in ("its1-dadaist", "coi-eif3l-mock", "12s-wolf", "multi-region"):
        samples = dict(zip(map(str, range(96)), cycle(samples_of(run).values())))
        surveying, _ = timed(partial(survey, samples), 2)
        denoising, found = timed(partial(denoise, samples), 1)
        depth = f"{found.stats['reads'].mean():,.0f}"
        yield run, depth, surveying, denoising, f"{surveying / denoising:.1%}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runs", nargs="*")
    header = [
        *("Run", "Amplicons", "Variants", "Kept", "`no-primer`", "As with true primers"),
        *("No list: within 8", "Within 2", "Artefacts", "Halves differ", "Alone differs"),
    ]
    chosen = parser.parse_args().runs
    print_table(header, rows(chosen or run_names()))
    if not chosen:
        header = ["96 samples of", "Reads in each", "`survey`, s", "`denoise`, s", "Share"]
        print_table(header, time_rows(), digits=2)


if __name__ == "__main__":
    main()
