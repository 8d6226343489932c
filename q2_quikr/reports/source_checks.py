"""Whether to trust a run of source tracking: flags, look-alike sources and leave-one-out."""

import altair as alt
import pandas as pd

from ..defaults.sources import UNKNOWN
from ..runtime.messages import first_few
from . import charts
from .figures import Column, Figure, Pager
from .paging import in_natural_order
from .wording import counted, percent

OK = "ok"


def per_sink(uncertainty: pd.DataFrame) -> pd.DataFrame:
    """Return a row per sink, with its largest source as `call`."""
    ranked = uncertainty.sort_values("proportion", ascending=False, kind="stable")
    sinks = ranked.drop_duplicates("sink").set_index("sink").rename(columns={"source": "call"})
    unknown = uncertainty[uncertainty["source"] == UNKNOWN].set_index("sink")["proportion"]
    return sinks[["reads", "call", "own-source", "flag", "priors"]].assign(
        rhat=uncertainty.groupby("sink")["rhat"].max(), unknown=unknown
    )


def notices(uncertainty: pd.DataFrame, sinks: pd.DataFrame, left_out: pd.DataFrame) -> list[str]:
    found = []
    flagged = sinks[sinks["flag"] != OK].sort_index()
    if len(flagged):
        # A reason ends in the sink's own figure, after a colon or "by".
        reasons = (
            flagged["flag"].str.split("; ").explode().str.replace(r"(:| by) .*", "", regex=True)
        )
        tally = [f"{reason} ({count:,})" for reason, count in reasons.value_counts().items()]
        found.append(
            f"Flagged for care: {len(flagged):,} of {counted(len(sinks), 'sink')} "
            f"({first_few(flagged.index, 3)}). Why: {'; '.join(tally)}."
        )
    alike = _look_alikes(uncertainty)
    if len(alike):
        found.append(
            f"Some sources are too alike to separate: {first_few(alike['source'].unique())}. "
            "Trust the sum of each such set, not its split."
        )
    if len(left_out):
        found.append(
            f"Left out or used with a caveat: {first_few(left_out['name'].unique())}. The last "
            "table says why."
        )
    return found


def diagnostics(
    uncertainty: pd.DataFrame, sinks: pd.DataFrame, left_out: pd.DataFrame, pages: Pager
) -> list[Figure]:
    """Return the tables of sinks and priors, and of look-alikes and notes if there are any."""
    checks = sinks[["reads", "rhat", "flag"]]
    priors = uncertainty[["sink", "source", "priors", "alpha1", "alpha2", "beta", "drift"]]
    figures = [
        Figure(
            "checks",
            "Convergence and flags",
            "R-hat is near 1 where the sampler's chains agree; this is a sink's largest.",
            checks.rename_axis("sample").reset_index(),
            [
                Column("sample", "Sink"),
                Column("reads", "Reads used", ","),
                Column("rhat", "R-hat", ".2f"),
                Column("flag", "Flag"),
            ],
            pager=pages,
            download=checks.reset_index(),
        ),
        Figure(
            "priors",
            "Priors and intervals",
            "How they were chosen. The TSV has the values for each sink and source.",
            _names_by(sinks.sort_index().reset_index(), "priors", "sink"),
            [Column("priors", "Method"), Column("names", "Sinks")],
            download=priors,
        ),
        Figure(
            "similar-sources",
            "Sources too alike to separate",
            "Reads can pass between these sources almost freely. Consider merging them.",
            _look_alikes(uncertainty),
            [Column("source", "Source"), Column("similar-to", "Too like")],
        ),
        Figure(
            "left-out",
            "Left out, and other notes",
            "Samples and sources that were not used as they were given. The TSV names them all.",
            _names_by(left_out, "note", "name"),
            [Column("note", "Note"), Column("names", "Applies to")],
            download=left_out,
        ),
    ]
    return [figure for figure in figures if len(figure.rows)]


def _names_by(rows: pd.DataFrame, text: str, name: str) -> pd.DataFrame:
    """Return each distinct text once, with the first few names that it applies to."""
    groups = [(said, first_few(names, 3)) for said, names in rows.groupby(text)[name]]
    return pd.DataFrame(groups, columns=[text, "names"])


def leave_one_out_finding(sinks: pd.DataFrame) -> str | None:
    tested = _tested(sinks)
    if tested.empty:
        return None
    right = int((tested["call"] == tested["own-source"]).sum())
    return (
        f"Left out one at a time, {right:,} of {counted(len(tested), 'source sample')} "
        f"({percent(right / len(tested))}) came back mainly as their own source."
    )


def leave_one_out(uncertainty: pd.DataFrame, sinks: pd.DataFrame) -> list[Figure]:
    """Return the confusion matrix, if this was a leave-one-out run."""
    tested = _tested(sinks)
    if tested.empty:
        return []
    pair = ["own-source", "source"]
    shares = uncertainty[uncertainty["sink"].isin(tested.index)].groupby(pair)["proportion"].sum()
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
    return [
        Figure(
            "leave-one-out",
            "Leave-one-out confusion matrix",
            "Each source sample was traced with the others as sources. A number counts the "
            "samples whose largest share went to that column, and the shade is the mean share. "
            "Sources that can be told apart give a dark diagonal.",
            rows.assign(slot=rows["source"].map(places)),
            cells.properties(height=alt.Step(30)),
            download=rows,
        )
    ]


def _tested(sinks: pd.DataFrame) -> pd.DataFrame:
    return sinks[(sinks["own-source"] != "") & (sinks["reads"] > 0)]


def _look_alikes(uncertainty: pd.DataFrame) -> pd.DataFrame:
    alike = uncertainty.loc[uncertainty["similar-to"] != "", ["source", "similar-to"]]
    return alike.drop_duplicates().sort_values("source")
