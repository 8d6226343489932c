"""What a run says over its subjects: whether their own source is special, and who has it when."""

import altair as alt
import pandas as pd

from ..defaults.sources import INTERVAL_LEVEL, PRESENT, UNDETERMINED
from ..sources.findings import SinkMetadata
from ..sources.findings.subjects import first_found
from . import charts
from .figures import Column, Control, Figure
from .paging import in_natural_order
from .wording import counted, in_a_row, percent

_NAMED_SOURCES, _NAMED_SUBJECTS = 2, 4


def own_group_sentences(tests: pd.DataFrame) -> list[str]:
    """Give the answer for the sources on which sinks draw most."""
    sentences = []
    for test in tests.nlargest(_NAMED_SOURCES, "own").to_dict("records"):
        source, over = test["source"], counted(test["subjects"], "subject")
        shares = f"{percent(test['own'])} against {percent(test['others'])}"
        if pd.isna(test["p-value"]):
            sentences.append(
                f"Sinks draw on their own group's {source} and on others' by {shares}, but a test "
                f"needs more than {over}."
            )
            continue
        answer = "draw more" if test["low"] > 0 else "are not shown to draw more"
        gap, low, high = (f"{100 * test[name]:+.0f}" for name in ("difference", "low", "high"))
        p_value = "p < 0.001" if test["p-value"] < 0.001 else f"p = {test['p-value']:.2g}"
        sentences.append(
            f"Sinks {answer} on their own group's {source} than on other groups': {shares}, a "
            f"difference of {gap} points ({INTERVAL_LEVEL:.0%} interval {low} to {high}; "
            f"{p_value}, over {over})."
        )
    return sentences


def own_group_figure(tests: pd.DataFrame, metadata: SinkMetadata) -> Figure:
    unit = (
        "Each group counts as one subject, unless subject_column is given"
        if metadata.subjects is None
        else f"The subjects are those of the column {metadata.subjects.name!r}"
    )
    return Figure(
        "own-group",
        "Do sinks draw more on their own group's source?",
        "Other groups' samples of each source were put in its place. A subject's sinks are "
        f"averaged, and the two shares are compared by a two-sided paired t test. {unit}.",
        tests,
        [
            Column("source", "Source"),
            Column("subjects", "Subjects", ","),
            Column("own", "Own", ".1%"),
            Column("others", "Others'", ".1%"),
            Column("difference", "Difference", "+.1%"),
            Column("low", "From", "+.1%"),
            Column("high", "To", "+.1%"),
            Column("p-value", "p", ".4f"),
        ],
    )


def found_sentences(cells: pd.DataFrame, metadata: SinkMetadata) -> list[str]:
    """Name the subjects of the sources that were found in most."""
    found, sentences = first_found(cells), []
    for source in found["source"].value_counts().index[:_NAMED_SOURCES]:
        times = found[found["source"] == source].set_index("subject")["time"]
        names = [
            name
            if metadata.times is None
            else f"{name} (first at {metadata.times.name} {times[name]:g})"
            for name in in_natural_order(times.index)[:_NAMED_SUBJECTS]
        ]
        names += [f"{len(times) - len(names):,} more"] * (len(times) > len(names))
        subjects = counted(cells.loc[cells["source"] == source, "subject"].nunique(), "subject")
        sentences.append(f"Found {source} in {len(times):,} of {subjects}: {in_a_row(names)}.")
    return sentences


def found_figure(cells: pd.DataFrame, metadata: SinkMetadata, sources: pd.Index) -> Figure:
    """`sources` gives the order of the menu."""
    places = {name: place for place, name in enumerate(in_natural_order(cells["subject"].unique()))}
    rows = cells.sort_values("subject", key=lambda names: names.map(places), kind="stable")
    marks = rows["verdict"].map({PRESENT: "{}", UNDETERMINED: "({})"}).fillna("-")
    labels = [mark.format(f"{share:.0%}") for mark, share in zip(marks, rows["share"], strict=True)]
    x = alt.X("time:O", title=None if metadata.times is None else str(metadata.times.name))
    details = (
        Column("subject", "Subject"),
        Column("share", "Share", ".1%"),
        Column("verdict", "Verdict"),
    )
    if metadata.times is None:
        rows, x = rows.assign(time=""), alt.X("time:N", title=None)
    return Figure(
        "subjects",
        "In whom each source was found",
        "A plain share is of a source that is present in any of those sinks. A share in brackets "
        "is undetermined, and a dash means absent.",
        rows.assign(found=rows["source"], label=labels),
        charts.heat_map(
            x, charts.listed("subject", "Subject"), "Share", details, alt.Text("label:N")
        ),
        [Control("found", "Source", list(sources.intersection(rows["source"], sort=False)))],
        download=rows,
    )
