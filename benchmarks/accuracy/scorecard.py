"""A few seconds' figures for a package, on seeds that no reported figure uses. Prints JSON."""

import json
import sys
import time
from collections import Counter

import joblib
import numpy as np

from q2_quikr import composition
from q2_quikr.composition.reconstruction import Reconstructor
from q2_quikr.composition.tables import combine
from q2_quikr.library.surveying import survey
from q2_quikr.naming import classify
from q2_quikr.naming.settings import FitSettings
from q2_quikr.variants import denoise

from ..common import BUILD, DATA, l1, load_reference, tally, verdicts
from ..data import loads
from . import blanks, layouts, panels, source_scorecard
from . import mocks as real_mocks
from . import variants as variant_accuracy
from .deep_variants import ERRORS, deep_sample
from .variants import scores, streams

SEEDS = (1, 2)
remember = joblib.Memory(BUILD / "scorecard", verbose=0).cache


@remember
def naming_inputs() -> list:
    from . import names as naming

    return [
        (
            naming.split(name, seed)[0],
            [vars(naming.trial_of(name, region, seed)) for region in ("V4", "whole gene", "pairs")],
        )
        for name, seed in ((naming.TRAINSET, SEEDS[0]), (naming.SILVA, SEEDS[1]))
    ]


def names() -> dict[str, float]:
    """Means over training set 19 and SILVA. The last counts right names at 10% over-naming."""
    rows, seconds = [], 0.0
    for training, trials in naming_inputs():
        trained = composition.train(training.ids, training.sequences, training.labels)
        classify(trained, training.sequences.take([0]))
        for trial in trials:
            queries, known = composition.Sequences.from_text(trial["texts"]), trial["known"]
            started = time.process_time()
            found = classify(trained, queries)
            seconds += time.process_time() - started
            chances = found.confidences[:, trial["depth"] - 1]
            right = np.array(
                [a[: len(b)] == b for a, b in zip(found.nearest, trial["truth"], strict=True)]
            )
            named, even = chances >= 0.5, chances > np.quantile(chances[~known], 0.9)
            shares = right[known], (right & named)[known], named[~known], (right & even)[known]
            rows.append([*(100 * each.mean() for each in shares), np.mean((chances - right) ** 2)])
    columns = ("Nearest right, %", "Named right, %", "Over-named, %", "Right at 10%", "Brier score")
    return {**dict(zip(columns, np.mean(rows, axis=0), strict=True)), "Seconds": seconds}


@remember
def read_inputs() -> tuple:
    reference = load_reference("ref-rdp-trainset7")
    trained = composition.train(reference.ids, reference.sequences, reference.labels)
    hard = [loads.simulated(name, reference, SEEDS[0] + 10, 0.25) for name in loads.SIMULATED]
    samples = variant_accuracy.samples_of("Poor run", SEEDS[0])[:2]
    return trained, hard, [each.raw for each in samples], [each.truth for each in samples]


def reads() -> dict[str, float]:
    trained, hard, simulated, truths = read_inputs()
    mocks = [
        (real_mocks.samples_of(name)[0], real_mocks.true_genes(name))
        for name in ("HMP, MiSeq", "Zymo, Nanopore", "COI, MiSeq")
    ]
    deep = [deep_sample(design, 50_000, SEEDS[0]) for design in list(ERRORS)[1::3]]
    others = [
        *variant_accuracy.mouse_files()[:3],
        sorted(DATA.glob("mock-fungal*/mock1*.gz")),
        sorted(DATA.glob("study-v4*/*.gz")),
    ]
    others += [files[:1] for files in others[:3]]
    reconstructor = Reconstructor(trained, FitSettings(), 1)

    def called(files: list) -> dict:
        return reconstructor.from_reads(streams([files]), survey(streams([files])))

    def denoised(files: list) -> Counter[str]:
        return layouts.totals(denoise(streams([files])))

    called(mocks[0][0]), denoised(mocks[0][0])
    started = time.process_time()
    tables = list(map(denoised, [*simulated, *(files for files, _ in mocks), *others]))
    every = [*(load.files for load in hard), mocks[0][0], others[-1]]
    calls = {f"{row:03}": called(files)["000"] for row, files in enumerate(every)}
    seconds = time.process_time() - started

    recall, false, error = scores(truths, tables[: len(truths)])
    deep_recall, deep_false, _ = scores([t for _, t in deep], [denoised(f) for f, _ in deep])
    true = [
        [real_mocks.is_true(each, genes) for each in table]
        for table, (_, genes) in zip(tables[len(truths) :], mocks, strict=False)
    ]
    nearest, named = (combine(calls, trained, confidence) for confidence in (0, 0.5))
    errors, right = [], []
    for load, counts in zip(hard, named.counts.toarray(), strict=False):
        truth = Counter({lineage: count for lineage, count in load.truth.items() if lineage})
        errors.append(l1(truth, tally(nearest.lineages, counts)))
        right.append(verdicts(truth, tally(named.lineages, counts))[0])
    return {
        "Recall": recall,
        "False": false,
        "L1": error,
        "Deep: recall": deep_recall,
        "Deep: false": deep_false,
        "Mocks: true": sum(map(sum, true)),
        "Mocks: false": sum(map(len, true)) - sum(map(sum, true)),
        "Studies: variants": sum(map(len, tables[-len(others) :])),
        "Studies: reads kept": sum(table.total() for table in tables[-len(others) :]),
        "Loads: genus L1": np.mean(errors),
        "Loads: right": np.mean(right),
        "Features": named.counts[1:].nnz,
        "Seconds": seconds,
    }


# The card that scores each package's `tuning.py`.
CARDS = {
    "sources": source_scorecard.card,
    "contamination": blanks.card,
    "composition": panels.card,
    "library": layouts.card,
    "sequences": reads,
    "variants": reads,
    "naming": names,
}

if __name__ == "__main__":
    card = CARDS[sys.argv[1]]()
    print(json.dumps({name: round(float(value), 4) for name, value in card.items()}))
