"""The sentences and figures of a leave-one-out run."""

import altair as alt
import pandas as pd

from ..defaults.sources import UNKNOWN
from ..sources.findings.labels import OTHERS_SHARE, OWN_SHARE, LabelCheck
from . import charts
from .figures import Column, Figure
from .paging import in_natural_order
from .wording import counted, in_a_row, percent

_NAMED = 3


def finding(labels: LabelCheck) -> str:
    if labels.tested.empty:
        return "No source has two samples, so leaving one out cannot test any label."
    suspects = [
        f"{sample} ({own}) resembles {call}"
        for sample, own, call in labels.mislabelled[["own-source", "call"]].itertuples()
    ]
    count = len(suspects)
    first = (
        f"{counted(count, 'sample')} {'looks' if count == 1 else 'look'} mislabelled: "
        f"{_some(suspects)}."
        if count
        else "No sample looks mislabelled."
    )
    pairs = sorted(" with ".join(in_natural_order(pair)) for pair in labels.confused_pairs)
    second = (
        f" Sources that are confused: {_some(pairs)}."
        if pairs
        else " No sources are confused with each other."
    )
    right = labels.right
    return (
        f"{first}{second} Left out one at a time, {right:,} of "
        f"{counted(len(labels.tested), 'source sample')} ({percent(right / len(labels.tested))}) "
        "came back mainly as their own source."
    )


def figures(labels: LabelCheck) -> list[Figure]:
    if labels.tested.empty:
        return []
    columns = ["own-source", "own", "call", "proportion", "verdict"]
    tables = [
        Figure(
            "mislabelled",
            "Samples that look mislabelled",
            f"Another source explains at least {OTHERS_SHARE:.0%} of each, and its own under "
            f"{OWN_SHARE:.0%}, although those two sources can be told apart.",
            labels.mislabelled[columns].reset_index(),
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
            labels.confused,
            [
                Column("own-source", "Source"),
                Column("call", "Taken for"),
                Column("samples", "Samples", ","),
                Column("of", "Of", ","),
            ],
        ),
    ]
    return [*(table for table in tables if len(table.rows)), _matrix(labels.matrix)]


def _matrix(rows: pd.DataFrame) -> Figure:
    pair = ["own-source", "source"]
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
