"""From estimates to the outputs of `gibbs`."""

from collections.abc import Sequence
from typing import TYPE_CHECKING, Any

import biom
import numpy as np
import pandas as pd
from scipy import sparse

from ..defaults.sources import OK, UNKNOWN
from ..runtime.messages import first_few
from .roles import Roles
from .types.tracking_part import TrackingPart
from .types.uncertainty import COLUMNS, NOTE_COLUMNS, Tracking

if TYPE_CHECKING:
    from ..sources import Estimate
    from ..sources.cases import Case

_NOTES_SHOWN = 10
_OF_EACH_SOURCE = (
    *("proportion", "sd", "low", "high", "rhat", "alpha1", "drift"),
    *("evidence", "verdict", "unrelated", "p-value"),
)


def uncertainty_rows(
    cases: Sequence["Case"], estimates: Sequence["Estimate"], roles: Roles, detection_limit: float
) -> Tracking:
    """Return a row per sink and source. `join_parts` fills in the `notes` column."""
    columns: dict[str, list[Any]] = {name: [] for name in COLUMNS}
    notes = set(roles.left_out.items())
    for case, estimate in zip(cases, estimates, strict=True):
        sources = estimate.sources
        of_sink = {
            "sink": case.name,
            "flag": "; ".join(estimate.flags) or OK,
            "flag-codes": ";".join(estimate.flag_codes) or OK,
            "own-source": case.own_source,
            "reads": estimate.reads,
            "alpha2": estimate.alpha2,
            "beta": estimate.beta,
            "priors": estimate.method,
            "notes": "",
            "group": roles.groups.get(case.name, ""),
            "detection-limit": detection_limit,
        }
        for name, value in of_sink.items():
            columns[name] += [value] * len(sources)
        for name in _OF_EACH_SOURCE:
            columns[name] += list(getattr(estimate, name.replace("-", "_")))
        columns["id"] += [f"{case.name}:{source}" for source in sources]
        columns["source"] += sources
        columns["similar-to"] += ["; ".join(estimate.similar.get(name, [])) for name in sources]
        notes |= {
            (source, f"a shallow source, used whole: {depth} reads after pooling")
            for source, depth in estimate.shallow_sources.items()
        }
        notes |= {
            (source, f"a source too shallow to use: {depth} reads")
            for source, depth in estimate.unused_sources.items()
        }
    return Tracking(
        pd.DataFrame(columns).astype(COLUMNS).set_index("id"),
        pd.DataFrame(sorted(notes), columns=list(NOTE_COLUMNS)),
    )


def join_parts(parts: Sequence[TrackingPart]) -> tuple[biom.Table, Tracking, biom.Table]:
    """Return the proportions, uncertainty and assignments of all the sinks, in order of id."""
    uncertainty = pd.concat([part.tracking.uncertainty for part in parts])
    repeated = uncertainty.index[uncertainty.index.duplicated()]
    if len(repeated):
        raise ValueError(
            f"Two pairs of sink and source would both be called {first_few(repeated)}. "
            "Take the colons out of the source names."
        )
    order = np.argsort(uncertainty["sink"].to_numpy(), kind="stable")
    notes = pd.concat([part.tracking.notes for part in parts]).drop_duplicates()
    notes = notes.sort_values(["note", "name"], ignore_index=True)
    uncertainty = uncertainty.iloc[order].assign(notes=_summary(notes))

    reads = sparse.vstack([part.assignments for part in parts], format="csr")[order].T.tocsr()
    held = np.flatnonzero(np.diff(reads.indptr))
    features = [parts[0].features[feature] for feature in held]
    assignments = biom.Table(reads[held], features, list(uncertainty.index))
    return _proportions(uncertainty), Tracking(uncertainty, notes), assignments


def _summary(notes: pd.DataFrame) -> str:
    reasons = list(notes.groupby("note")["name"])
    shown = [f"{note} ({first_few(names)})" for note, names in reasons[:_NOTES_SHOWN]]
    return "; ".join(shown + ["more in notes.tsv"] * (len(reasons) > _NOTES_SHOWN))


def _proportions(uncertainty: pd.DataFrame) -> biom.Table:
    """An empty sink has no proportions, so it is only in the other two outputs."""
    rows = uncertainty[uncertainty["reads"] > 0]
    sources = [*sorted(set(rows["source"]) - {UNKNOWN}, key=str.casefold), UNKNOWN]
    columns, sinks = pd.factorize(rows["sink"])
    cells = (pd.Index(sources).get_indexer(rows["source"]), columns)
    shares = sparse.csr_matrix((rows["proportion"].to_numpy(), cells), (len(sources), len(sinks)))
    shares.eliminate_zeros()
    return biom.Table(shares, sources, list(sinks))
