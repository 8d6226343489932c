"""Source tracking on real studies whose design says which sources are in each sink."""

import numpy as np
import pandas as pd

from q2_quikr.defaults.sources import ABSENT, CLASSIC_PRESET, DETECTION_LIMIT, OK, PRESENT, UNKNOWN

from ..common import print_table
from ..data import source_studies as data
from ..peers.feast import feast
from .source_studies import gibbs

JIA, BEACH = "st-coalescence-jia", "st-beach-mixtures"
STUDIES = ("st-coalescence-goldman", JIA, "st-calculus", "st-transplants", "st-fmt", BEACH)
METHODS = {"proportion": "Default", "classic": "Classic", "feast": "FEAST"}


def run(name: str, **parameters: object) -> pd.DataFrame:
    """Return a study's uncertainty, with the `in-sink` and `share` of its truth."""
    counts, metadata, truth = data.with_truth(name)
    column = "group" if "group" in metadata else None
    results = gibbs(counts, metadata, group_column=column, **parameters)
    rows = results.uncertainty.view(pd.DataFrame).assign(study=name)
    return rows.join(truth.set_index(["sink", "source"]), on=["sink", "source"])


def _with_peers(name: str) -> pd.DataFrame:
    """FEAST is given each source's samples added up."""
    counts, metadata, _ = data.with_truth(name)
    rows, sources = run(name), metadata[metadata["SourceSink"] == "source"]
    groups = metadata.get("group", pd.Series(np.nan, metadata.index))
    problems = []
    for sink, names in rows[rows["source"] != UNKNOWN].groupby("sink", sort=False)["source"]:
        own = sources[(groups.isna() | (groups == groups[sink]))[sources.index]]
        pooled = counts.loc[own.index].groupby(own["Env"]).sum().loc[names]
        problems.append(np.vstack([counts.loc[sink], pooled]))
    classic = run(name, preset=CLASSIC_PRESET)["proportion"]
    return rows.assign(classic=classic, feast=np.concatenate(feast(problems)))


def true_and_false(rows: pd.DataFrame, method: str = "proportion") -> tuple[float, float]:
    """Return the mean share of a sink that went to its true sources, and to its false ones."""
    known, sinks = rows[rows["source"] != UNKNOWN], rows["sink"].nunique()
    true, false = (known.loc[known["in-sink"] == each, method] for each in (1, 0))
    return true.sum(skipna=False) / sinks, false.sum(skipna=False) / sinks


def verdict_counts(rows: pd.DataFrame) -> list[tuple[int, int]]:
    """Count true sources present, false ones present, true ones absent and false ones absent.

    A true source is rightly absent if its share is under the limit, or if it can die out.
    """
    known = rows[rows["source"] != UNKNOWN]
    true, false = known[known["in-sink"] == 1], known[known["in-sink"] == 0]
    lasting = true[(true["study"] != JIA) & ~(true["share"] < DETECTION_LIMIT)]
    asked = ((true, PRESENT), (false, PRESENT), (lasting, ABSENT), (false, ABSENT))
    return [(sum(each["verdict"] == verdict), len(each)) for each, verdict in asked]


def report() -> pd.DataFrame:
    """Print the tables, and return the rows of all the studies."""
    studies = {name: _with_peers(name) for name in STUDIES}
    print("Real studies: the mean share given to true / false sources\n")
    table = (
        [f"`{name}`", rows["sink"].nunique()]
        + ["{:.2f} / {:.3f}".format(*true_and_false(rows, method)) for method in METHODS]
        for name, rows in studies.items()
    )
    print_table(["Study", "Sinks", *METHODS.values()], table)

    beach = studies[BEACH]
    errors = beach[list(METHODS)].sub(beach["share"], axis=0).abs().sum(skipna=False)
    print_table(["L1", *METHODS.values()], [[f"`{BEACH}`", *errors / beach["sink"].nunique()]], 2)

    print("The default's verdicts\n")
    everything = pd.concat(studies.values())
    table = []
    for name, rows in [
        *((f"`{name}`", each) for name, each in studies.items()),
        ("All", everything),
    ]:
        flagged = (rows.loc[rows["source"] == UNKNOWN, "flag"] != OK).mean()
        counts = (f"{part} of {whole}" for part, whole in verdict_counts(rows))
        table.append([name, *counts, f"{flagged:.0%}"])
    header = ["True: present", "False: present", "True: absent", "False: absent", "Sinks flagged"]
    print_table(["Study", *header], table)
    return everything
