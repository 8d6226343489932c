"""What the folds of a cross-validation say together."""

from collections.abc import Sequence
from dataclasses import asdict, dataclass, fields

import pandas as pd

from ..defaults.evaluation import TRUSTED_NAMED, TRUSTED_RIGHT
from .cross_validation import Fold, Overreach
from .metrics import OUTCOMES
from .reliability import binned, calibration_error

_ENOUGH_NAMES = 100
_CALIBRATED = 0.06


@dataclass(frozen=True)
class ExpectedError:
    """Each fold's `scores`, their `means`, the `bins` of confidence, and the pooled `overreach`."""

    scores: pd.DataFrame
    means: pd.DataFrame
    bins: pd.DataFrame
    overreach: pd.DataFrame

    @classmethod
    def of(cls, folds: Sequence[Fold]) -> "ExpectedError":
        scores = pd.DataFrame(
            {"repeat": fold.repeat, "fold": fold.fold, **asdict(score)}
            for fold in folds
            for score in fold.scores
        )
        groups = scores.groupby(["rank", "organisms"], sort=False)
        means = groups[["l1", "precision", "sensitivity", *OUTCOMES, "unnamed_truth"]].mean()
        entries = [entry for fold in folds for entry in fold.overreach]
        return cls(
            scores,
            means.assign(sd=groups["l1"].std()).reset_index(),
            binned(pd.concat([fold.names for fold in folds], ignore_index=True)),
            _pooled(entries, list(scores["rank"].unique())),
        )

    def lowest_trusted(self, organisms: str) -> str:
        """Go down the ranks until names are often wrong, or few reads that could have one do."""
        lowest = "no rank"
        for row in self.means[self.means["organisms"] == organisms].itertuples():
            named = row.right + row.wrong
            if not named or row.right < TRUSTED_RIGHT * named:
                break
            if named < TRUSTED_NAMED * (1 - row.unnamed_truth):
                break
            lowest = row.rank
        return lowest

    def confidence_at(self, rank: str) -> tuple[int, float, str | None]:
        """Return how many names were judged, the calibration error, and a verdict if enough."""
        bins = self.bins[self.bins["rank"] == rank]
        names = int(bins["names"].sum())
        if names < _ENOUGH_NAMES:
            return names, float("nan"), None
        error = calibration_error(bins)
        surplus = (bins["names"] * (bins["confidence"] - bins["right"])).sum()
        lean = "too high" if surplus > 0 else "cautious"
        return names, error, "calibrated" if error <= _CALIBRATED else lean


def _pooled(entries: Sequence[Overreach], ranks: Sequence[str]) -> pd.DataFrame:
    """Weigh each fold by the organisms that it tested."""
    rows = pd.DataFrame(map(asdict, entries), columns=[field.name for field in fields(Overreach)])
    rows = rows.astype({"strangers": int, "too_specific": float})
    rows["too_specific"] *= rows["strangers"]
    totals = rows.groupby("rank").sum().reindex(ranks).dropna()
    totals["too_specific"] /= totals["strangers"]
    return totals.astype({"strangers": int}).rename(columns={"strangers": "tested"}).reset_index()
