"""Results of `gibbs` that are written by hand."""

import numpy as np
import pandas as pd
from qiime2 import Artifact

from q2_quikr.plugin.types.uncertainty import COLUMNS, NOTE_COLUMNS, Tracking

USUAL = {
    **{"flag": "ok", "flag-codes": "ok", "reads": 100, "rhat": 1, "priors": "as given"},
    "detection-limit": 0.01,
    **{"evidence": 9, "verdict": "undetermined", "unrelated": np.nan, "p-value": np.nan},
}


def rows_of(sinks, of_sink=(), of_source=()):
    """Make rows from `{sink: {source: share}}` and further `{column: {name: value}}`."""
    rows = pd.DataFrame(
        [(sink, source, share) for sink in sinks for source, share in sinks[sink].items()],
        columns=["sink", "source", "proportion"],
    )
    rows = rows.reindex(columns=list(COLUMNS)).assign(
        id=rows["sink"] + ":" + rows["source"],
        low=(rows["proportion"] - 0.05).clip(lower=0),
        high=(rows["proportion"] + 0.1).clip(upper=1),
    )
    for by, columns in (("sink", of_sink), ("source", of_source)):
        rows = rows.assign(**{name: rows[by].map(columns[name]) for name in columns})
    rows = rows.fillna({name: USUAL.get(name, kind()) for name, kind in COLUMNS.items()})
    return rows.astype(COLUMNS).set_index("id")


def uncertainty(sinks, of_sink=(), of_source=(), notes=()):
    left_out = pd.DataFrame(list(notes), columns=list(NOTE_COLUMNS))
    return Artifact.import_data(
        "SourceUncertainty", Tracking(rows_of(sinks, of_sink, of_source), left_out)
    )
