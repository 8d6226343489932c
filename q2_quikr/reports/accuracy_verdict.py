"""The opening of the `evaluate` report: whether the run was good, and by what rule."""

from collections.abc import Sequence

import pandas as pd

from ..defaults import evaluation as limits
from ..evaluation.accuracy import FALSE_POSITIVE
from .figures import Column, Figure
from .wording import counted, in_a_row, percent

_WORTH_EXPLAINING = 0.01
_CHECKS = {
    "unexpected": ("wrong names", limits.GOOD_WRONG_NAMES),
    "missed": ("missed taxa", limits.GOOD_MISSED),
    "needlessly-unresolved": ("unresolved reads", limits.GOOD_UNRESOLVED),
    "biased": ("bias", limits.GOOD_BIASED),
}


def checks_of(means: pd.DataFrame) -> pd.DataFrame:
    """Hold each table's means, at one rank, to the limits of a good run."""
    scored = means.dropna(subset="l1")
    beyond_truth = (scored["unresolved"] - scored["unnamed-truth"]).clip(lower=0)
    rows = [
        (row["table"], name, row[column], limit, "pass" if row[column] <= limit + 1e-9 else "fail")
        for row in scored.assign(**{"needlessly-unresolved": beyond_truth}).to_dict("records")
        for column, (name, limit) in _CHECKS.items()
    ]
    return pd.DataFrame(rows, columns=["table", "check", "share", "limit", "result"])


def checks_figure(checks: pd.DataFrame, rank: str, table_columns: Sequence[Column]) -> Figure:
    return Figure(
        "verdict",
        "Was the run good?",
        f"A good run passes all four checks at {rank} level. Wrong names are reads of taxa that "
        "are not there. Missed taxa count by their share of the truth. Unresolved reads count "
        "beyond those that the truth leaves unnamed. Bias is what expected taxa hold beyond their "
        "share. The limits are conventions.",
        checks,
        [
            *table_columns,
            Column("check", "Check"),
            Column("share", "Mean share", ".1%"),
            Column("limit", "Limit", ".0%"),
            Column("result", "Result"),
        ],
        if_empty="There is nothing to judge.",
    )


def finding(
    means: pd.DataFrame,
    checks: pd.DataFrame,
    mistakes: pd.DataFrame,
    samples: int,
    renamed: Sequence[tuple[str, str]],
) -> str:
    scored = means.dropna(subset="l1").sort_values("l1", kind="stable")
    if scored.empty:
        return "No sample holds anything in both tables, so there is no error to measure."
    best = scored.iloc[0]
    where = f"At {best['rank']} level, over {counted(samples, 'sample')}"
    verdict = _verdict(checks[checks["table"] == best["table"]])
    if len(means) > 1:
        listing = in_a_row([f"{row.l1:.3f} for {row.table}" for row in scored.itertuples()])
        sentences = [
            f"{where}, the mean L1 error is {listing}.",
            f"In {best['table']}, {_outcomes(best)}. It {verdict}.",
        ]
    else:
        sentences = [f"The run {verdict}.", f"{where}, {_outcomes(best)}.", *_more(best, mistakes)]
    if renamed:
        pairs = in_a_row([f"{found} as {expected}" for expected, found in renamed])
        sentences.append(f"Genera that were likely renamed are scored as one: {pairs}.")
    return " ".join(sentences)


def _verdict(checks: pd.DataFrame) -> str:
    failed = [
        f"{row.check} ({percent(row.share)}, against {row.limit:.0%})"
        for row in checks[checks["result"] == "fail"].itertuples()
    ]
    if failed:
        return f"is past the limit for {in_a_row(failed)}, and so falls short"
    return f"is good: it is within the limits for {in_a_row(checks['check'].tolist())}"


def _outcomes(means: pd.Series) -> str:
    right, unresolved, unexpected, biased = (
        percent(means[name]) for name in ("right", "unresolved", "unexpected", "biased")
    )
    return (
        f"{right} of the reads are right, {unresolved} unresolved, {unexpected} under a wrong "
        f"name and {biased} in expected taxa beyond their share"
    )


def _more(means: pd.Series, mistakes: pd.DataFrame) -> list[str]:
    sentences = []
    if means["unnamed-truth"] >= _WORTH_EXPLAINING:
        share = percent(means["unnamed-truth"])
        sentences.append(f"The truth itself has no {means['rank']} for {share}.")
    false = mistakes[(mistakes["rank"] == means["rank"]) & (mistakes["kind"] == FALSE_POSITIVE)]
    largest = false[false["named"]].nlargest(3, "share")["taxon"].tolist()
    if largest and means["unexpected"] >= _WORTH_EXPLAINING:
        share = percent(means["unexpected"])
        sentences.append(f"Taxa that should not be there hold {share}, led by {in_a_row(largest)}.")
    scores = [f"L1 error is {means['l1']:.3f}"] + [
        f"{name} {means[name]:.2f}"
        for name in ("precision", "sensitivity")
        if pd.notna(means[name])
    ]
    return [*sentences, f"The mean {in_a_row(scores)}."]
