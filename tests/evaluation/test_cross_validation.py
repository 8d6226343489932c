from dataclasses import asdict

import numpy as np
import pandas as pd
import pytest
from scipy import sparse

from q2_quikr.evaluation.cross_validation import cross_validate, held_out_folds
from q2_quikr.evaluation.expected_error import ExpectedError
from q2_quikr.evaluation.simulation_plan import SimulationPlan
from q2_quikr.naming.settings import FitSettings
from q2_quikr.plugin import example_data
from q2_quikr.reports.cross_validation import cross_validation_page
from q2_quikr.sequences.codes import Sequences

# One phylum, two classes, and an order for each reference: so every held-out order is novel.
TEMPLATES = Sequences.from_codes(
    np.random.default_rng(0).integers(4, size=(12, 40), dtype=np.uint8)
)
LINEAGES = [("B", "P", f"C{number % 2}", f"O{number}") for number in range(12)]


def results(name_for_stranger):
    """Validate a classifier that knows its training set exactly, and nothing else."""
    index_of = {text: index for index, text in enumerate(TEMPLATES.to_text())}

    class Trained:
        def __init__(self, training):
            self.names = [
                lineage if index in training else name_for_stranger(lineage, training)
                for index, lineage in enumerate(LINEAGES)
            ]

        def reconstruct(self, samples):
            found = [[index_of[read] for read in reads.to_text()] for reads in samples.values()]
            counts = np.array([np.bincount(indices, minlength=12) for indices in found])
            kept = [index for index, name in enumerate(self.names) if name]
            return sparse.csr_matrix(counts[:, kept]), [self.names[index] for index in kept]

        def nearest(self, sequences):
            names = [self.names[index_of[text]] for text in sequences.to_text()]
            return names, np.full((len(names), 4), 0.75)

    design = SimulationPlan(reads_per_sample=300, substitution_rate=0)
    folds = list(cross_validate(TEMPLATES, LINEAGES, Trained, design, folds=4, repeats=2))
    assert len(folds) == 8
    scores = pd.DataFrame(score for fold in folds for score in fold.scores)
    overreach = pd.DataFrame(entry for fold in folds for entry in fold.overreach)
    assert set(overreach["rank"]) == {"order"} and overreach["strangers"].sum() == 24
    settings = {"references": 12, "folds": 4, "f_primer": "none", "r_primer": "none"}
    settings |= asdict(design) | asdict(FitSettings())
    page = cross_validation_page(ExpectedError.of(folds), settings, [])
    means = scores.groupby(["organisms", "rank"]).mean()
    return means, overreach["too_specific"].mean(), page


def test_stopping_at_the_right_rank_is_never_too_specific():
    scores, too_specific, page = results(lambda lineage, training: lineage[:3])
    assert scores["l1"]["known"].max() == 0
    assert scores["l1"]["novel"][["class", "order"]].tolist() == pytest.approx([0, 2])
    assert scores["unresolved"]["novel"]["order"] == pytest.approx(1)
    assert too_specific == pytest.approx(0)
    assert "to order for organisms that it holds, and to class for novel ones" in page.finding


def test_always_naming_a_reference_is_always_too_specific():
    scores, too_specific, page = results(lambda lineage, training: LINEAGES[training[0]])
    assert scores["l1"]["novel"][["phylum", "order"]].tolist() == pytest.approx([0, 2])
    assert scores["wrong"]["novel"]["order"] == pytest.approx(1) == too_specific
    assert "and to phylum for novel ones" in page.finding
    (calibration,) = [figure.rows for figure in page.figures if figure.name == "calibration"]
    found = calibration.set_index("rank").loc[["phylum", "order"]]
    assert found.values.tolist() == [[24, 0.75, 1], [24, 0.75, 0]]


def test_reads_left_out_count_as_error():
    scores, too_specific, page = results(lambda lineage, training: ())
    assert scores["l1"]["novel"].tolist() == pytest.approx([2] * 4)
    assert "and to no rank for novel ones" in page.finding
    assert too_specific == pytest.approx(0)


def test_each_reference_is_held_out_once_and_repeats_differ():
    first, second = (np.array(held_out_folds(103, 5, repeat)) for repeat in (1, 2))
    assert (first.sum(axis=0) == 1).all() and set(first.sum(axis=1)) == {20, 21}
    assert (first != second).any()


def test_the_action_places_held_out_species_but_cannot_name_them(quikr, export):
    def validate(**options):
        results = quikr.cross_validate(
            example_data.reference_reads(),
            example_data.reference_taxonomy(),
            example_data.F_PRIMER,
            example_data.R_PRIMER,
            folds=9,
            reads_per_sample=500,
            substitution_rate=0,
            **options,
        )
        report = export(results)
        return report.finding, report.tsv("fold-means").set_index(["rank", "organisms"])["l1"]

    finding, l1 = validate()
    # Each species has one reference, so a held-out one cannot be named.
    assert l1["species", "novel"] == pytest.approx(2)
    assert l1["genus", "known"] < 0.01 and l1["family", "novel"] < 0.01
    assert "trust names to species for organisms that it holds, and to genus for novel" in finding
    _, threaded = validate(jobs=2)
    assert validate(confidence=1)[1]["genus", "novel"] == pytest.approx(2)
    assert threaded.equals(l1)


def test_more_folds_than_references_are_refused(quikr):
    with pytest.raises(ValueError, match="18 references cannot be split into 20 folds"):
        quikr.cross_validate(
            example_data.reference_reads(), example_data.reference_taxonomy(), folds=20
        )
