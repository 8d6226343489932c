"""In whom each source was found, and when."""

import pandas as pd

from ...defaults.sources import ABSENT, PRESENT, UNDETERMINED, UNKNOWN
from .groups import SinkMetadata


def by_subject(uncertainty: pd.DataFrame, metadata: SinkMetadata) -> pd.DataFrame:
    """Return a mean `share` and a `verdict` for each known `source`, `subject` and `time`.

    A source is present if it is in any of those sinks, and absent if it is absent from all.
    Without times, every time is 0. Without subjects there are no rows.
    """
    known = uncertainty[uncertainty["source"] != UNKNOWN]
    rows = known.assign(
        subject=known["sink"].map({} if metadata.subjects is None else metadata.subjects),
        time=0 if metadata.times is None else known["sink"].map(metadata.times),
        present=known["verdict"] == PRESENT,
        absent=known["verdict"] == ABSENT,
    )
    cells = rows.groupby(["source", "subject", "time"], as_index=False).agg(
        share=("proportion", "mean"), present=("present", "any"), absent=("absent", "all")
    )
    verdict = pd.Series(UNDETERMINED, cells.index).mask(cells.pop("absent"), ABSENT)
    return cells.assign(verdict=verdict.mask(cells.pop("present"), PRESENT))


def first_found(cells: pd.DataFrame) -> pd.DataFrame:
    """Return the first `time` at which each `source` was present in each `subject` that had it."""
    found = cells[cells["verdict"] == PRESENT]
    return found.groupby(["source", "subject"], as_index=False)["time"].min()
