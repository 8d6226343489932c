"""Whether names are right as often as their confidence says."""

from collections.abc import Sequence

import numpy as np
import pandas as pd

from ..lineages import Lineage, name_of

_BINS = 10


def judged_names(
    truth: Sequence[Lineage],
    nearest: Sequence[Lineage],
    confidences: np.ndarray,
    ranks: Sequence[str],
) -> pd.DataFrame:
    """Return the `rank` and `confidence` of each name, and whether it is `right`.

    A name is judged only where the truth has one too.

    >>> names = judged_names([("B", "P", "C")], [("B", "Q")], np.array([[1, 0.4, 0]]), "dpc")
    >>> names.values.tolist()
    [['d', 1.0, True], ['p', 0.4, False]]
    """
    rows = [
        (rank, chances[level], true[: level + 1] == called[: level + 1])
        for true, called, chances in zip(truth, nearest, confidences, strict=True)
        for level, (rank, *names) in enumerate(zip(ranks, true, called, strict=False))
        if all(map(name_of, names))
    ]
    columns = {"rank": object, "confidence": float, "right": bool}
    return pd.DataFrame(rows, columns=list(columns)).astype(columns)


def binned(names: pd.DataFrame) -> pd.DataFrame:
    """Return each rank's `names`, mean `confidence` and share `right`, by tenths of confidence."""
    tenth = (names["confidence"] * _BINS).clip(upper=_BINS - 1).astype(int).rename("tenth")
    bins = names.groupby(["rank", tenth]).agg(
        names=("right", "size"), confidence=("confidence", "mean"), right=("right", "mean")
    )
    return bins.reset_index().drop(columns="tenth")


def calibration_error(bins: pd.DataFrame) -> float:
    """Return the mean gap between confidence and the share that is right.

    >>> calibration_error(pd.DataFrame({"names": [3, 1], "confidence": 0.5, "right": [0.5, 0]}))
    0.125
    """
    return float(np.average((bins["confidence"] - bins["right"]).abs(), weights=bins["names"]))
