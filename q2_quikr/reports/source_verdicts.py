"""What can be said of each source over all the sinks, and how that was found."""

import pandas as pd

from ..defaults.sources import ABSENT, INTERVAL_LEVEL, PRESENT, UNDETERMINED, UNKNOWN
from ..sources.findings import Findings
from ..sources.findings.overview import has_verdicts, is_classic
from . import citing
from .figures import Column, Figure
from .wording import counted, in_a_row

_NAMED = 3


def trust(uncertainty: pd.DataFrame, sources: pd.DataFrame) -> str:
    """Say in a sentence or two how far the shares can be trusted."""
    if not has_verdicts(uncertainty):
        return "This run did not test whether each source is there at all."
    known, sinks = sources.drop(UNKNOWN), sources.at[UNKNOWN, "sinks"]
    found = known[known[PRESENT] > 0].sort_values(PRESENT, ascending=False, kind="stable")
    names = [
        name if sinks == 1 else f"{name} (in {count:,} of {of:,})"
        for name, count, of in found[[PRESENT, "sinks"]].head(_NAMED).itertuples()
    ]
    names += [counted(len(found) - _NAMED, "other source")] * (len(found) > _NAMED)
    sentences = [
        f"Shown to be present: {in_a_row(names)}." if names else "No source is shown to be present."
    ]
    if unsure := known[UNDETERMINED].sum():
        sentences.append(
            f"{unsure:,} of {counted(known['sinks'].sum(), 'verdict')} cannot be decided."
        )
    return " ".join(sentences)


def verdicts_figure(uncertainty: pd.DataFrame, sources: pd.DataFrame) -> Figure:
    compared = sources["unrelated"].notna().any()
    return Figure(
        "verdicts",
        "Verdicts",
        "The number of sinks with each verdict. Present means that the source is there, however "
        f"wide its share's interval. Absent means that its share is under {_limit(uncertainty)}. "
        "Undetermined means neither: do not report that share as a finding."
        + " Unrelated is the share that other groups' samples get in this source's place."
        * int(compared),
        sources.reset_index(),
        [
            Column("source", "Source"),
            Column("share", "Mean share", ".1%"),
            *[Column("unrelated", "Unrelated", ".1%")] * int(compared),
            *(Column(each, each.title(), ",") for each in (PRESENT, UNDETERMINED, ABSENT)),
        ],
    )


def _limit(uncertainty: pd.DataFrame) -> str:
    return f"{100 * uncertainty['detection-limit'].max():.3g}%"


def interval_meaning(uncertainty: pd.DataFrame) -> str:
    level = f"{INTERVAL_LEVEL:.0%} interval"
    if is_classic(uncertainty):
        return f"{level} of sampling noise alone, which is narrower than the real error"
    return f"{level} for the true share"


def methods(findings: Findings) -> str:
    uncertainty, left_out_in_turn = findings.uncertainty, findings.labels is not None
    sinks = uncertainty.drop_duplicates("sink")
    what = "source sample" if left_out_in_turn else "sink"
    knights = citing.cite("knights2011bayesian")
    if is_classic(uncertainty):
        priors = uncertainty[["alpha1", "alpha2", "beta"]].max()
        model = f"SourceTracker's model {knights}, with " + in_a_row(
            [f"{name} {value:g}" for name, value in priors.items()]
        )
    elif has_verdicts(uncertainty):
        model = (
            f"a Bayesian mixture model after SourceTracker's {knights}, in which a source may have "
            "changed since it was sampled"
        )
    else:
        model = f"a Bayesian mixture model after SourceTracker's {knights}"
    sentences = [
        f"The shares of {counted(uncertainty['source'].nunique() - 1, 'source')} and of unknown "
        f"ones in {counted(len(sinks), what)} (median {sinks['reads'].median():,.0f} reads used) "
        f"were estimated with {citing.SOFTWARE}, by {model}.",
        *["Each sample was left out of its own source."] * left_out_in_turn,
        f"Each share has a {interval_meaning(uncertainty)}.",
    ]
    if has_verdicts(uncertainty):
        sentences.append(f"A source was called absent if that lay below {_limit(uncertainty)}.")
    if uncertainty["p-value"].notna().any():
        sentences.append(
            "Sources were compared with other groups' samples of the same environment, "
            "put in their place"
            + ", by a paired t test over subjects"
            * int(findings.own_group_tests["p-value"].notna().any() and not left_out_in_turn)
            + "."
        )
    return " ".join(sentences)
