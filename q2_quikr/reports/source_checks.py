"""Whether to trust a run of source tracking: flags, look-alike sources and notes."""

import pandas as pd

from ..defaults.sources import FLAGS, OK, STORED_FLAGS
from ..runtime.messages import first_few
from ..sources.findings import Findings
from .figures import Column, Figure, Pager
from .wording import counted


def notices(findings: Findings, left_out: pd.DataFrame) -> list[str]:
    found, sinks, alike = [], findings.sinks, findings.look_alikes
    flagged = sinks[sinks["flag-codes"] != OK].sort_index()
    if len(flagged):
        reasons = flagged["flag-codes"].str.split(";").explode().map(FLAGS | STORED_FLAGS)
        tally = [f"{reason} ({count:,})" for reason, count in reasons.value_counts().items()]
        found.append(
            f"Flagged for care: {len(flagged):,} of {counted(len(sinks), 'sink')} "
            f"({first_few(flagged.index, 3)}). Why: {'; '.join(tally)}."
        )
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


def diagnostics(findings: Findings, left_out: pd.DataFrame, pages: Pager) -> list[Figure]:
    """Return the tables of sinks and priors, and of look-alikes and notes if there are any."""
    uncertainty, sinks = findings.uncertainty, findings.sinks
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
            findings.look_alikes,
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
