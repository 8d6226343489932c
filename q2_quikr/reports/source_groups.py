"""Sinks by metadata: groups, a test between them, and each subject's course in time."""

from collections.abc import Mapping

import altair as alt
import numpy as np
import pandas as pd

from ..sources.findings import Findings, SinkMetadata
from ..sources.findings.groups import NO_VALUE
from . import charts
from .figures import Column, Control, Figure
from .paging import in_natural_order

_ALL_SINKS = "all sinks"


def groupings_of(metadata: pd.DataFrame, sinks: pd.Index) -> dict[str, pd.Series]:
    """Return the metadata columns that tell sinks apart, as ordered categories."""
    groups = {}
    for name, values in metadata.reindex(sinks).items():
        if values.nunique(dropna=False) == 1:
            continue
        known = values.dropna()
        if values.dtype.kind == "f":
            known = known.sort_values().map("{:.15g}".format)
        order = known.unique() if values.dtype.kind == "f" else in_natural_order(known.unique())
        categories = pd.CategoricalDtype(dict.fromkeys([*order, NO_VALUE]), ordered=True)
        groups[name] = known.reindex(sinks, fill_value=NO_VALUE).astype(categories)
    return groups


def group_figures(findings: Findings, metadata: SinkMetadata, key: pd.DataFrame) -> list[Figure]:
    shares = findings.leading_shares
    counts = findings.counted[shares.index]
    shown = Control("shown", "Source", list(shares.columns))
    figures = [_sinks_by_group(shares, counts, metadata.shared_groupings, shown)]
    if metadata.subjects is not None and metadata.times is not None:
        figures.insert(0, _time_course(shares[counts], metadata.subjects, metadata.times, key))
    if len(findings.group_tests):
        figures.append(_tests(findings.group_tests, metadata.groupings))
    return figures


def _long(shares: pd.DataFrame) -> pd.DataFrame:
    return shares.rename_axis(index="sink", columns="shown").stack().rename("share").reset_index()


def _sinks_by_group(
    shares: pd.DataFrame, counts: pd.Series, groupings: Mapping[str, pd.Series], shown: Control
) -> Figure:
    groupings = {**groupings, _ALL_SINKS: pd.Series(_ALL_SINKS, shares.index)}
    sinks, drawn, summaries = _long(shares), [], []
    sinks["counted"] = sinks["sink"].map(counts)
    for name, values in groupings.items():
        rows = sinks.assign(grouping=name, group=values.loc[sinks["sink"]].array).sort_values(
            "group", kind="stable"
        )
        rows["group"] = rows["group"].astype(str)
        deep = (
            rows["share"]
            .where(rows["counted"])
            .groupby([rows["grouping"], rows["group"], rows["shown"]], sort=False)
        )
        label = rows["group"] + " (n = " + deep.transform("count").astype(str) + ")"
        drawn.append(rows.drop(columns="group").assign(label=label, mean=deep.transform("mean")))
        summaries.append(deep.agg(sinks="count", share="mean", sd="std", least="min", most="max"))

    base = charts.chart().encode(charts.listed("label", None))
    x = alt.X("share:Q", title="Share of the sink", axis=charts.SHARE_AXIS).scale(
        domain=[0, 1], padding=10, nice=False
    )
    details = (
        Column("sink", "Sink"),
        Column("share", "Share", ".1%"),
        Column("mean", "Group's mean", ".1%"),
    )
    fill = alt.condition("datum.counted", alt.value(charts.COLOURS[0]), alt.value("white"))
    dots = base.mark_point(size=45, opacity=0.5).encode(
        x, fill=fill, tooltip=charts.tooltips(*details)
    )
    means = base.mark_tick(color=charts.COLOURS[1], thickness=3, size=18, opacity=1).encode(
        x="mean:Q"
    )
    return Figure(
        "group-means",
        "Sinks by group",
        "A dot is a sink, and a bar its group's mean. Hollow sinks are too shallow to count in the "
        "mean or in n. A test between groups needs subject_column.",
        pd.concat(drawn),
        (dots + means).properties(width=charts.WIDTH, height=alt.Step(22)),
        [
            Control(
                "grouping",
                "Group by",
                list(groupings),
                min(groupings, key=lambda name: _unfit(groupings[name])),
            ),
            shown,
        ],
        download=pd.concat(summaries).reset_index().rename(columns={"shown": "source"}),
    )


def _unfit(groups: pd.Series) -> float:
    """The figure opens on the grouping with the fewest groups, if it has more than one."""
    return groups.nunique() if groups.nunique() > 1 else np.inf


def _time_course(
    shares: pd.DataFrame, subjects: pd.Series, times: pd.Series, key: pd.DataFrame
) -> Figure:
    rows = _long(shares).rename(columns={"shown": "series"})
    rows = rows.assign(subject=rows["sink"].map(subjects), time=rows["sink"].map(times)).dropna()
    every = "all subjects"
    names = in_natural_order(rows["subject"].unique())
    base = charts.chart().encode(
        alt.X("time:Q", title=str(times.name), axis=alt.Axis(tickCount=6)).scale(
            zero=False, nice=False, padding=12
        ),
        charts.keyed_colour("series", "Source"),
    )
    y = alt.Y("share:Q", title="Share of the sink", axis=charts.SHARE_AXIS).scale(domain=[0, 1])
    details = (
        Column("subject", "Subject"),
        Column("sink", "Sink"),
        Column("series", "Source"),
        Column("share", "Share", ".1%"),
    )
    lines = base.mark_line(opacity=0.45, strokeWidth=1.5).encode(y, detail="subject:N")
    dots = base.mark_circle(size=35, opacity=0.8).encode(y, tooltip=charts.tooltips(*details))
    return Figure(
        "time-course",
        "Each subject over time",
        "A line is one source's share in one subject. Sinks that are too shallow, or have no "
        "subject or time, are left out.",
        pd.concat([rows.assign(followed=every), rows.assign(followed=rows["subject"])]),
        (lines + dots).properties(width=charts.WIDTH, height=260),
        [Control("followed", "Subject", list(dict.fromkeys([every, *names])))],
        key=key,
        download=rows.rename(columns={"series": "source"}),
    )


def _tests(rows: pd.DataFrame, groupings: Mapping[str, pd.Series]) -> Figure:
    compared = list(rows["compared"].unique())
    fewest = min(compared, key=lambda name: _unfit(groupings[name]))
    return Figure(
        "group-tests",
        "Do the groups differ?",
        "A subject's sinks in a group are averaged first. If subjects are in several groups, the "
        "test pairs those that are in all of them. The adjustment is Bonferroni's, over the "
        "sources. The shares are taken as they are, without their intervals.",
        rows,
        [
            Column("compared", "Column"),
            Column("source", "Source"),
            Column("test", "Test"),
            Column("subjects", "Subjects", ","),
            Column("p-value", "p", ".4f"),
            Column("adjusted", "Adjusted p", ".4f"),
        ],
        [Control("compared", "Compare by", compared, fewest)],
    )
