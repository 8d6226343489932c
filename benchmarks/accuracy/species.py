"""Species on the cross-validation of Bokulich et al. (2018), beside its authors' naive Bayes.

The ITS1 fold is among the public data. If `TAX_CREDIT_DATA` points to a checkout of
caporaso-lab/tax-credit-data, its V4 fold and the answers of naive Bayes are read too.
"""

import os
from collections.abc import Iterator
from io import BytesIO
from pathlib import Path
from zipfile import ZipFile

import dnaio
import numpy as np
import pandas as pd

from q2_quikr import lineages
from q2_quikr.composition import Sequences, train
from q2_quikr.lineages import Lineage
from q2_quikr.naming import classify
from q2_quikr.naming.names import cut_lineage

from ..common import DATA, GENUS, print_table

SPECIES = GENUS + 1
# The model was chosen on the folds numbered 1.
FOLDS = {"ITS1": "F1-REF-iter0", "V4": "B1-REF-iter0"}
# The share of known species at which calibration is judged, as in the benchmark of names.
KNOWN = 0.6
BOLDER = 0.35


def texts_in(file) -> dict[str, str]:
    with dnaio.open(file) as records:
        return {record.id: record.sequence for record in records}


def labels_in(path: Path) -> pd.Series:
    return pd.read_csv(path, sep="\t", header=None, usecols=[0, 1], dtype=str).set_index(0)[1]


def folds() -> Iterator[tuple]:
    """Yield the region, the references and their labels, the queries and theirs, and the peer's."""
    if "TAX_CREDIT_DATA" not in os.environ:
        folder = DATA / "ref-unite-its1"
        references = texts_in(folder / "sequences.fasta.gz"), labels_in(folder / "taxonomy.tsv.gz")
        queries = texts_in(folder / "queries.fasta.gz"), labels_in(folder / "query-truth.tsv.gz")
        yield "ITS1", *references, *queries, None
        return
    data = Path(os.environ["TAX_CREDIT_DATA"], "data")
    for region, fold in FOLDS.items():
        folder = data / "cross-validated" / fold
        with ZipFile(folder / "ref_seqs.qza") as archive:
            (name,) = (name for name in archive.namelist() if name.endswith(".fasta"))
            references = texts_in(BytesIO(archive.read(name))), labels_in(folder / "ref_taxa.tsv")
        queries = texts_in(folder / "query.fasta"), labels_in(folder / "query_taxa.tsv")
        answers = data / "precomputed-results" / "cross-validated" / fold / fold / "naive-bayes"
        peer = labels_in(answers / "0.001:[7,7]:0.7" / "query_tax_assignments.txt")
        yield region, *references, *queries, peer


def rates(truth: list[Lineage], named: list[Lineage]) -> str:
    known, given = (np.array([len(each) == SPECIES for each in side]) for side in (truth, named))
    right = np.array([a == b for a, b in zip(truth, named, strict=True)])
    shares = right[known], (given & ~right)[known], given[~known]
    return " / ".join(f"{100 * each.mean():.1f}" for each in shares)


def row(region: str, references: dict, labels, queries: dict, truths, peer) -> list[object]:
    texts = Sequences.from_text(references.values())
    matrix = train(list(references), texts, list(labels[list(references)]))
    found = classify(matrix, Sequences.from_text(queries.values()))
    truth = list(map(lineages.split, truths[list(queries)]))
    known = np.array([len(each) == SPECIES for each in truth])
    open_ = [
        (true, named, tied)
        for true, named, tied in zip(truth, found.lineages, found.candidates, strict=True)
        if len(true) == SPECIES
    ]
    listed = [
        named == true[: len(named)]
        and (named == true or lineages.name_of(true[len(named)]) in tied.names)
        for true, named, tied in open_
    ]
    sizes = [len(tied.names) + tied.left_out for _, named, tied in open_ if len(named) < SPECIES]
    right = known & [a == b for a, b in zip(found.nearest, truth, strict=True)]
    chances = found.confidences[:, SPECIES - 1]
    tenths = np.minimum(10 * chances, 9).astype(int)
    gaps = [
        np.abs(np.bincount(tenths, weights * (chances - right))).sum() / weights.sum()
        for weights in (
            np.ones(len(known)),
            np.where(known, KNOWN / known.sum(), (1 - KNOWN) / (~known).sum()),
        )
    ]
    theirs = "" if peer is None else rates(truth, list(map(lineages.split, peer[list(queries)])))
    ours = rates(truth, found.lineages)
    return [
        region,
        f"{known.sum():,} of {len(known):,}",
        ours,
        rates(
            truth,
            [
                cut_lineage(*each, BOLDER)[0]
                for each in zip(found.nearest, found.confidences, strict=True)
            ],
        ),
        rates(truth, found.nearest),
        theirs,
        f"{np.mean(listed):.0%}",
        f"{np.median(sizes):g}",
        *gaps,
    ]


if __name__ == "__main__":
    print("% right / % wrong where the species is known / % named where it is not.\n")
    columns = [
        "Region",
        "Known",
        "Ours",
        f"At {BOLDER}",
        "At 0",
        "Naive Bayes",
        "Named or listed",
        "Median list",
    ]
    calibration = ["Calibration error", f"The same, with {KNOWN:.0%} known"]
    print_table([*columns, *calibration], (row(*fold) for fold in folds()))
