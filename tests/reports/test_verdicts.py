"""Each verdict of `summarize`, on a sample whose reads were made to deserve it."""

import gzip

import numpy as np

from tests.synthetic import (
    GENES,
    WINDOW,
    amplicons,
    fastq,
    mutated,
    random_dna,
    reads_artifact,
    sequences_artifact,
    taxonomy_artifact,
)


def test_each_kind_of_trouble_is_told_from_the_others(quikr, export):
    rng = np.random.default_rng(0)
    samples = {
        "clean": amplicons(errors=0.003),
        "three": amplicons({"r0": 3}),
        "host": amplicons() + [random_dna(rng, 250) for _ in range(300)],
        "novel": [mutated(rng, GENES["r0"][WINDOW], 0.08)] * 200,
        # A slash is Q14, or 4% errors.
        "noisy": gzip.compress(fastq(amplicons(errors=0.04)).replace("I", "/").encode()),
        "noisy-at-q40": amplicons(errors=0.04),
        "very-noisy": amplicons(errors=0.08),
        "joined": [read[:120] + "N" * 10 + read[-100:] for read in amplicons()],
    }
    (matrix,) = quikr.train(sequences_artifact(), taxonomy_artifact())
    report = export(quikr.summarize(*quikr.reconstruct(reads_artifact(samples), matrix)))
    assert report.tsv("samples").set_index("sample")["verdict"].to_dict() == {
        "clean": "fits",
        "three": "too few reads",
        "host": "off-target reads",
        "novel": "fits",
        "noisy": "poor quality",
        "noisy-at-q40": "poor quality",
        "very-noisy": "poor quality",
        "joined": "fits",
    }
    assert "reference lacks close relatives for much of 1 sample" in report.notices[-1]
