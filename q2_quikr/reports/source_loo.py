"""What a leave-one-out run shows: mislabelled samples, and sources that are confused."""

import altair as alt
import pandas as pd

from ..defaults.sources import ABSENT, UNKNOWN
from . import charts
from .figures import Column, Figure
from .paging import in_natural_order
from .wording import counted, in_a_row, percent

# A sample looks mislabelled if another source has this much of it, and its own less than this.
_OTHERS_SHARE, _OWN_SHARE = 0.5, 0.2
# A source is confused with one that takes this part of its samples, and more than one of them.
_CONFUSED_PART = 1 / 3
_NAMED = 3


class LeaveOneOut:
    """`sinks` is from `source_checks.per_sink`."""

    def __init__(self, uncertainty: pd.DataFrame, sinks: pd.DataFrame) -> None:
        own = uncertainty[uncertainty["source"] == uncertainty["own-source"]].set_index("sink")
        # A source's only sample has nothing of its own to come back as.
        lone = sinks["flag-codes"].str.split(";").map(lambda codes: "lone-sample" in codes)
        self.tested = sinks[(sinks["reads"] > 0) & ~lone].assign(own=own["proportion"])
        self.tested = self.tested.dropna(subset="own")
        self.uncertainty = uncertainty[uncertainty["sink"].isin(self.tested.index)]

        sizes = self.tested["own-source"].value_counts()
        astray = self.tested[self.tested["call"] != self.tested["own-source"]]
        astray = astray[astray["call"] != UNKNOWN]
        pairs = astray.groupby(["own-source", "call"]).size().rename("samples").reset_index()
        pairs["of"] = pairs["own-source"].map(sizes)
        self.confused = pairs[
            (pairs["samples"] > 1) & (pairs["samples"] >= _CONFUSED_PART * pairs["of"])
        ]
        self.sets = {frozenset(pair) for pair in self.confused[["own-source", "call"]].to_numpy()}
        apart = [
            frozenset(pair) not in self.sets for pair in astray[["own-source", "call"]].to_numpy()
        ]
        clear = (astray["proportion"] >= _OTHERS_SHARE) & (astray["own"] < _OWN_SHARE)
        self.mislabelled = astray[
            clear & (astray["verdict"] != ABSENT) & pd.Series(apart, astray.index, bool)
        ]
        self.mislabelled = self.mislabelled.sort_values(
            "proportion", ascending=False, kind="stable"
        )

    def finding(self) -> str:
        if self.tested.empty:
            return "No source has two samples, so leaving one out cannot test any label."
        suspects = [
            f"{sample} ({own}) resembles {call}"
            for sample, own, call in self.mislabelled[["own-source", "call"]].itertuples()
        ]
        count = len(suspects)
        first = (
            f"{counted(count, 'sample')} {'looks' if count == 1 else 'look'} mislabelled: "
            f"{_some(suspects)}."
            if count
            else "No sample looks mislabelled."
        )
        pairs = sorted(" with ".join(in_natural_order(pair)) for pair in self.sets)
        second = f" Sources that are confused: {_some(pairs)}." if pairs else ""
        right = int((self.tested["call"] == self.tested["own-source"]).sum())
        return (
            f"{first}{second} Left out one at a time, {right:,} of "
            f"{counted(len(self.tested), 'source sample')} ({percent(right / len(self.tested))}) "
            "came back mainly as their own source."
        )

    def figures(self) -> list[Figure]:
        if self.tested.empty:
            return []
        columns = ["own-source", "own", "call", "proportion", "verdict"]
        tables = [
            Figure(
                "mislabelled",
                "Samples that look mislabelled",
                f"Another source explains at least {_OTHERS_SHARE:.0%} of each, and its own under "
                f"{_OWN_SHARE:.0%}, although those two sources can be told apart.",
                self.mislabelled[columns].reset_index(),
                [
                    Column("sink", "Sample"),
                    Column("own-source", "Labelled"),
                    Column("own", "Share", ".0%"),
                    Column("call", "Resembles"),
                    Column("proportion", "Share", ".0%"),
                    Column("verdict", "Verdict"),
                ],
            ),
            Figure(
                "confused",
                "Sources that are confused",
                "A third or more of a source's samples go mainly to another. That points to alike "
                "sources, not to wrong labels: consider giving them one name.",
                self.confused,
                [
                    Column("own-source", "Source"),
                    Column("call", "Taken for"),
                    Column("samples", "Samples", ","),
                    Column("of", "Of", ","),
                ],
            ),
        ]
        return [*(table for table in tables if len(table.rows)), self._matrix()]

    def _matrix(self) -> Figure:
        tested, pair = self.tested, ["own-source", "source"]
        shares = self.uncertainty.groupby(pair)["proportion"].sum()
        calls = tested.rename(columns={"call": "source"}).groupby(pair).size()
        rows = pd.DataFrame({"samples": calls.reindex(shares.index, fill_value=0), "share": shares})
        rows = rows.reset_index()
        rows["share"] /= rows["own-source"].map(tested["own-source"].value_counts())
        names = [*in_natural_order({*rows["source"], *rows["own-source"]} - {UNKNOWN}), UNKNOWN]
        places = {name: place for place, name in enumerate(names)}
        rows = rows.sort_values(pair, key=lambda column: column.map(places))
        cells = charts.heat_map(
            alt.X("source:N", title="Attributed to", sort=alt.EncodingSortField("slot", op="min")),
            charts.listed("own-source", "True source"),
            "Mean share",
            (
                Column("own-source", "True source"),
                Column("source", "Attributed to"),
                Column("share", "Mean share", ".1%"),
                Column("samples", "Samples mainly attributed to it", ","),
            ),
            numbers=alt.Text("samples:Q", format=","),
        )
        return Figure(
            "leave-one-out",
            "Leave-one-out confusion matrix",
            "Each source sample was traced with the others as sources. A number counts the "
            "samples whose largest share went to that column, and the shade is the mean share. "
            "Sources that can be told apart give a dark diagonal.",
            rows.assign(slot=rows["source"].map(places)),
            cells.properties(height=alt.Step(30)),
            download=rows,
        )


def _some(phrases: list[str]) -> str:
    rest = len(phrases) - _NAMED
    return in_a_row(phrases[:_NAMED] + [f"{rest:,} more"] * (rest > 0))
