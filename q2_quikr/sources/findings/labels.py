"""What a leave-one-out run shows: mislabelled samples, and sources that are confused."""

from typing import NamedTuple

import pandas as pd

from ...defaults.sources import ABSENT, UNKNOWN

# A sample looks mislabelled if another source has this much of it, and its own less than this.
OTHERS_SHARE, OWN_SHARE = 0.5, 0.2
# A source is confused with one that takes this part of its samples, and more than one of them.
_CONFUSED_PART = 1 / 3


class LabelCheck(NamedTuple):
    """Tables of samples have the columns of `overview.per_sink`, and their `own` source's share.

    Attributes
    ----------
    tested, mislabelled
        The samples whose source has another, and those of them that resemble a different source.
    confused
        Each `own-source` of which many `samples` have the same wrong `call`.
    matrix
        For each `own-source` and `source`: the mean `share`, and the `samples` with that call.
    """

    tested: pd.DataFrame
    mislabelled: pd.DataFrame
    confused: pd.DataFrame
    matrix: pd.DataFrame

    @property
    def right(self) -> int:
        """How many samples came back mainly as their own source."""
        return int((self.tested["call"] == self.tested["own-source"]).sum())

    @property
    def confused_pairs(self) -> set[frozenset[str]]:
        return set(_pairs(self.confused))


def check_labels(uncertainty: pd.DataFrame, sinks: pd.DataFrame) -> LabelCheck:
    """`sinks` is from `overview.per_sink`."""
    own = uncertainty[uncertainty["source"] == uncertainty["own-source"]].set_index("sink")
    # A source's only sample has nothing of its own to come back as.
    lone = sinks["flag-codes"].str.split(";").map(lambda codes: "lone-sample" in codes)
    tested = sinks[(sinks["reads"] > 0) & ~lone].assign(own=own["proportion"]).dropna(subset="own")

    astray = tested[(tested["call"] != tested["own-source"]) & (tested["call"] != UNKNOWN)]
    pairs = astray.groupby(["own-source", "call"]).size().rename("samples").reset_index()
    pairs["of"] = pairs["own-source"].map(tested["own-source"].value_counts())
    confused = pairs[(pairs["samples"] > 1) & (pairs["samples"] >= _CONFUSED_PART * pairs["of"])]

    alike = set(_pairs(confused))
    apart = pd.Series([pair not in alike for pair in _pairs(astray)], astray.index, bool)
    clear = (astray["proportion"] >= OTHERS_SHARE) & (astray["own"] < OWN_SHARE)
    mislabelled = astray[clear & apart & (astray["verdict"] != ABSENT)]
    return LabelCheck(
        tested,
        mislabelled.sort_values("proportion", ascending=False, kind="stable"),
        confused,
        _matrix(uncertainty[uncertainty["sink"].isin(tested.index)], tested),
    )


def _pairs(rows: pd.DataFrame) -> list[frozenset[str]]:
    return [frozenset(pair) for pair in rows[["own-source", "call"]].to_numpy()]


def _matrix(uncertainty: pd.DataFrame, tested: pd.DataFrame) -> pd.DataFrame:
    pair = ["own-source", "source"]
    shares = uncertainty.groupby(pair)["proportion"].sum()
    calls = tested.rename(columns={"call": "source"}).groupby(pair).size()
    rows = pd.DataFrame({"samples": calls.reindex(shares.index, fill_value=0), "share": shares})
    rows = rows.reset_index()
    rows["share"] /= rows["own-source"].map(tested["own-source"].value_counts())
    return rows
