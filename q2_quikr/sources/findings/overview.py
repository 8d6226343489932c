"""A run by sink and by source."""

import pandas as pd

from ...defaults.sources import FEW_READS, UNDETERMINED, UNKNOWN, VERDICTS

OTHER_SOURCES = "Other sources"
# So many sources are followed singly, as many as a chart has colours. The rest are added up.
_LEADING_SOURCES = 9


def has_verdicts(uncertainty: pd.DataFrame) -> bool:
    """SourceTracker's model gives none, and nor did 0.1.0."""
    return bool(
        uncertainty["evidence"].notna().any() or (uncertainty["verdict"] != UNDETERMINED).any()
    )


def is_classic(uncertainty: pd.DataFrame) -> bool:
    known = uncertainty[uncertainty["source"] != UNKNOWN]
    return bool(known["beta"].any() and not known["drift"].any())


def per_source(counted_rows: pd.DataFrame) -> pd.DataFrame:
    """Return a row for each source, the largest first and the Unknown last."""
    sources = counted_rows.groupby("source")
    table = pd.DataFrame(
        {"sinks": sources.size(), "share": sources["proportion"].mean()}
        | {"unrelated": sources["unrelated"].mean()}
        | {
            each: (counted_rows["verdict"] == each).groupby(counted_rows["source"]).sum()
            for each in VERDICTS
        }
    )
    ranked = table.drop(UNKNOWN).sort_values("share", ascending=False, kind="stable")
    return table.loc[[*ranked.index, UNKNOWN]]


def per_sink(uncertainty: pd.DataFrame) -> pd.DataFrame:
    """Return a row per sink, with its largest source as `call`."""
    ranked = uncertainty.sort_values("proportion", ascending=False, kind="stable")
    sinks = ranked.drop_duplicates("sink").set_index("sink").rename(columns={"source": "call"})
    unknown = uncertainty[uncertainty["source"] == UNKNOWN].set_index("sink")["proportion"]
    columns = [
        "reads",
        "call",
        "proportion",
        "verdict",
        "own-source",
        "flag",
        "flag-codes",
        "priors",
    ]
    return sinks[columns].assign(rhat=uncertainty.groupby("sink")["rhat"].max(), unknown=unknown)


def counted_sinks(sinks: pd.DataFrame) -> pd.Series:
    """Shallow sinks count in no mean, unless there are no others."""
    return sinks["reads"] >= (FEW_READS if sinks["reads"].max() >= FEW_READS else 1)


def mean_shares(uncertainty: pd.DataFrame, counted: pd.Series) -> pd.Series:
    """Return each source's mean over the sinks that count: the largest first, Unknown last."""
    shares = uncertainty["proportion"] * uncertainty["sink"].map(counted)
    totals = shares.groupby(uncertainty["source"]).sum()
    ranked = totals.drop(UNKNOWN).sort_values(ascending=False, kind="stable")
    return totals[[*ranked.index, UNKNOWN]] / max(1, counted.sum())


def leading_shares(uncertainty: pd.DataFrame, means: pd.Series) -> pd.DataFrame:
    """Return the sinks with reads, by the largest sources, any others together, and the Unknown."""
    known = list(means.index.drop(UNKNOWN))
    columns = known[:_LEADING_SOURCES] + [OTHER_SOURCES] * (len(known) > _LEADING_SOURCES)
    columns.append(UNKNOWN)
    rows = uncertainty[uncertainty["reads"] > 0]
    series = rows["source"].where(rows["source"].isin(columns), OTHER_SOURCES)
    shares = rows.groupby(["sink", series])["proportion"].sum().unstack(fill_value=0.0)
    return shares.reindex(columns=columns, fill_value=0.0)


def look_alikes(uncertainty: pd.DataFrame) -> pd.DataFrame:
    alike = uncertainty.loc[uncertainty["similar-to"] != "", ["source", "similar-to"]]
    return alike.drop_duplicates().sort_values("source")
