import numpy as np
import pytest

from q2_quikr.evaluation.metrics import Comparison


def scores(expected, observed, **options):
    found = Comparison.of(np.array([expected]), np.array([observed])).scores(**options)
    return {name: values[0] for name, values in found.items()}


def test_a_case_worked_by_hand():
    found = scores([40, 30, 20, 10, 0, 0, 0, 0, 0, 0], [10, 5, 0, 0, 5, 0, 0, 0, 0, 0])
    assert found == pytest.approx(
        {"l1": 0.7, "precision": 2 / 3, "sensitivity": 2 / 4, "specificity": 5 / 6}
        | {"accuracy": 7 / 10, "tp": 2, "fp": 1, "fn": 2, "tn": 5}
    )


@pytest.mark.parametrize(
    ("observed", "false_positives"),
    [
        ([9_999, 1, 0], 0),
        ([9_998, 1, 0], 1),
        ([0.9999, 0.0001, 0], 0),
        # These sum to just under 1 in floating point.
        ([0.9999 - 2e-16, 0.0001, 0], 0),
    ],
)
def test_a_share_must_be_above_the_threshold(observed, false_positives):
    assert scores([1, 0, 0], observed)["fp"] == false_positives
    assert scores(observed, [1, 0, 0])["fn"] == false_positives


def test_empty_denominators_are_undefined():
    def undefined(*arguments, **options):
        return {name for name, value in scores(*arguments, **options).items() if np.isnan(value)}

    assert undefined([1, 1], [1, 3]) == {"specificity"}
    assert undefined([1, 0], [0, 0]) == {"l1", "precision"}
    assert undefined([0, 0], [1, 0]) == {"l1", "sensitivity"}
    assert undefined([1, 1], [1, 1], threshold=0.5) == {"precision", "sensitivity"}


@pytest.mark.parametrize("seed", range(5))
def test_random_tables_match_appendix_b_written_with_sets(seed):
    random = np.random.default_rng(seed)
    expected, observed = random.lognormal(0, 3, (2, 20, 60)) * (random.random((2, 20, 60)) < 0.5)
    found = Comparison.of(expected, observed).scores(threshold=1e-3)
    for row, pair in enumerate(zip(expected, observed, strict=True)):
        x, estimate = (values / values.sum() for values in pair)
        there, called = ({i for i in range(60) if v[i] > 1e-3} for v in (x, estimate))
        absent = set(range(60)) - there
        assert [values[row] for values in found.values()][:5] == pytest.approx(
            [
                sum(abs(x - estimate)),
                len(there & called) / len(called),
                len(there & called) / len(there),
                len(absent - called) / len(absent),
                1 - len(there ^ called) / 60,
            ]
        )
