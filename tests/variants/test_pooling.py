"""What a study's samples lend each other."""

import numpy as np
import pytest

from q2_quikr.composition import Sequences
from tests.library.made_runs import ORGANISMS, molecules_of, tables_of
from tests.synthetic import substituted

A, B, C, D = (gene[:253] for gene in ORGANISMS[:4])
COMMON = {A: 2000, B: 300}


def pooled(study, pooling="study"):
    samples = {name: Sequences.from_text(molecules_of(each)) for name, each in study.items()}
    tables, stats = tables_of(samples, pooling=pooling)
    assert stats["reads"].equals(stats.loc[:, "kept":"rare"].sum(axis=1))
    assert stats["kept"].to_dict() == {name: table.total() for name, table in tables.items()}
    assert stats["variants"].to_dict() == {name: len(table) for name, table in tables.items()}
    return tables


def test_one_read_counts_where_another_sample_has_the_variant():
    study = {"a": COMMON | {C: 20}, "b": COMMON | {C: 1}, "c": COMMON | {substituted(C, 9): 1}}
    assert pooled(study) == {"a": study["a"], "b": study["b"], "c": COMMON | {C: 1}}
    assert pooled(study | {"c": COMMON | {substituted(C, 9, 99): 1}})["c"] == COMMON
    assert pooled(study, "independent")["b"] == COMMON


def test_samples_find_together_what_none_could_alone():
    study = {name: COMMON | {C: 1} for name in "abc"} | {"d": COMMON | {D: 2}}
    assert pooled(study) == study | {"d": COMMON}


def test_a_study_whose_reads_are_all_alone_says_so():
    with pytest.raises(ValueError, match="No sample has a variant"):
        pooled({"a": {A: 1}, "b": {B: 1}})


def test_a_common_neighbours_errors_are_not_a_rare_variants_reads():
    near, further = substituted(A, 100), substituted(B, 50, 150)
    study = {
        "has both": COMMON | {near: 200, further: 50},
        "errors": COMMON | {near: 4},
        "too many for errors": {A: 10, B: 300, near: 1, further: 1},
    }
    assert pooled(study) == study | {"errors": {A: 2004, B: 300}}


def test_the_samples_that_hold_most_of_a_sequence_say_whether_it_is_a_chimera():
    true, chimera = A[:120] + B[120:], B[:120] + A[120:]
    study = {"a": COMMON | {true: 9, chimera: 40}, "b": {true: 90, chimera: 5, C: 50}}
    assert pooled(study) == {"a": COMMON | {true: 9}, "b": {true: 90, C: 50}}


@pytest.mark.parametrize("seed", range(3))
def test_order_and_empty_samples_change_nothing(seed):
    rng = np.random.default_rng(seed)
    members = [A, B, C, D, substituted(A, 30), substituted(C, 7, 200), A[:90] + C[90:]]
    study = {
        name: dict(zip(members, rng.choice([0, 1, 1, 2, 6, 80], 7).tolist(), strict=True))
        for name in "abcdef"
    }
    changed = {name: dict(reversed(study[name].items())) for name in reversed(study)}
    assert pooled(changed | {"empty": {}}) == pooled(study) | {"empty": {}}


def test_an_unknown_kind_of_pooling_is_refused():
    with pytest.raises(ValueError, match=r"pooling is 'pseudo'\. Give 'independent' or 'study'"):
        pooled({"a": COMMON}, "pseudo")
