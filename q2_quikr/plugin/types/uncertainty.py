"""SourceUncertainty: each source's share of each sink, and how far to trust it.

It views as a DataFrame or Metadata, with a row for each sink and each source that may explain it,
`Unknown` last. The ids are the sample ids of `per_sink_assignments`.

sink, source
    Names, always text.
proportion
    The source's share of the sink. A sink's shares sum to 1, but an empty sink's are all 0.
sd
    The standard deviation of the share over the sampler's draws.
low, high
    A 95% interval for the true share. With the `sourcetracker2` preset it is sampling noise only.
evidence
    The weighted log-likelihood that is lost without this source. Empty for a blank and the
    Unknown, and under SourceTracker's model.
verdict
    `present`, `absent` or `undetermined`.
unrelated, p-value
    The mean share that other groups' samples of this source get in its place, and the chance of
    so good a fit from one of them. Empty where no other group holds it.
rhat
    Gelman and Rubin's statistic: near 1 where the chains agree.
flag
    `ok`, or why the sink needs care, with `; ` between reasons. The same in all of a sink's rows.
flag-codes
    The same, as the codes of `defaults.sources.FLAGS`, with `;` between them.
similar-to
    The sources too alike to separate from this one, with `; ` between them, or empty.
own-source
    In a `loo` run, the source that the left-out sample belongs to. Otherwise empty.
reads
    How many of the sink's reads were used.
alpha1, alpha2, beta, drift
    SourceTracker's priors, or how far the default model finds the source to have changed. Those
    that a model lacks are 0.
priors
    How the priors and the interval were chosen, in words.
notes
    The first few samples that were left out or sources that were too shallow, or empty. The same
    in every row. The `Tracking` view has them all.
group
    The sink's group, in lower case, or empty.
detection-limit
    The share under which a source is `absent`.

Metadata cannot hold empty text, so that view says `none` instead. Empty numbers are NaN.
Tables stored by 0.1.0 lack the `ADDED` columns, and those by 0.2.0 the last two. They are filled in
as they are read.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from qiime2 import Metadata
from qiime2.plugin import Plugin, SemanticType, model

from ...defaults import sources as defaults
from .damage import reporting_damage

SourceUncertainty = SemanticType("SourceUncertainty")

COLUMNS = {
    "id": str,
    "sink": str,
    "source": str,
    "proportion": float,
    "sd": float,
    "low": float,
    "high": float,
    "rhat": float,
    "flag": str,
    "similar-to": str,
    "own-source": str,
    "reads": int,
    "alpha1": float,
    "alpha2": float,
    "beta": float,
    "drift": float,
    "priors": str,
    "notes": str,
    "evidence": float,
    "verdict": str,
    "unrelated": float,
    "p-value": float,
    "flag-codes": str,
    "group": str,
    "detection-limit": float,
}
ADDED_IN_0_3 = {"group": "", "detection-limit": 0.05}
ADDED = ("evidence", "verdict", "unrelated", "p-value", "flag-codes", *ADDED_IN_0_3)
_MAY_BE_EMPTY = ("evidence", "unrelated", "p-value")
_SHARES = ["proportion", "low", "high", "unrelated", "p-value", "detection-limit"]
_ROUNDING = 1e-6
NOTE_COLUMNS: dict[str, type] = {"name": str, "note": str}


@dataclass(frozen=True)
class Tracking:
    """The whole artifact: the table above, and a `name` and `note` for each thing left out."""

    uncertainty: pd.DataFrame
    notes: pd.DataFrame


def _read_table(path: Path, columns: dict[str, type]) -> pd.DataFrame:
    """Read a table in which `001` and `NA` are text, and numbers come back exactly."""
    table = pd.read_csv(
        path,
        sep="\t",
        dtype=columns,
        keep_default_na=False,
        na_values={name: [""] for name in _MAY_BE_EMPTY},
        float_precision="round_trip",
    )
    missing = [name for name in columns if name not in table]
    if missing not in ([], list(ADDED_IN_0_3), list(ADDED)):
        raise ValueError(f"it lacks the columns {', '.join(missing)}")
    return table


def read_uncertainty(path: Path) -> pd.DataFrame:
    table = _read_table(path, COLUMNS).set_index("id")
    added = {
        **dict.fromkeys(_MAY_BE_EMPTY, np.nan),
        "verdict": defaults.UNDETERMINED,
        **ADDED_IN_0_3,
    }
    if "flag-codes" not in table:
        added["flag-codes"] = table["flag"].map(_codes_of_stored_flag).astype(str)
    return table.assign(**{name: added[name] for name in ADDED if name not in table})


def _codes_of_stored_flag(flag: str) -> str:
    reasons = flag.split("; ")
    codes = [
        code
        for code, wording in (*defaults.FLAGS.items(), *defaults.STORED_FLAGS.items())
        if any(reason.startswith(wording) for reason in reasons)
    ]
    return ";".join(codes) or defaults.OK


def _check_uncertainty(table: pd.DataFrame) -> None:
    numbers, sinks = table.select_dtypes("number"), table.groupby("sink")
    required = numbers.drop(columns=list(_MAY_BE_EMPTY))
    whole = sinks["proportion"].transform("sum") - (table["reads"] > 0)
    unknowns = (table["source"] == defaults.UNKNOWN).groupby(table["sink"]).transform("sum")
    codes = {defaults.OK, *defaults.FLAGS, *defaults.STORED_FLAGS}
    faults = {
        "is repeated": table.index.duplicated(),
        "is not named after its sink and source": table.index
        != table["sink"] + ":" + table["source"],
        "holds a number that is not finite": np.isinf(numbers).any(axis=1)
        | required.isna().any(axis=1),
        "holds a negative number": (numbers.drop(columns="evidence") < 0).any(axis=1),
        "holds a share above 1": (table[_SHARES] > 1 + _ROUNDING).any(axis=1),
        "has `low` above `high`": table["low"] > table["high"],
        "has an unknown verdict": ~table["verdict"].isin(defaults.VERDICTS),
        "has an unknown flag code": [
            not codes >= {*each.split(";")} for each in table["flag-codes"]
        ],
        "is of a sink with no row for the Unknown": unknowns != 1,
        "is of a sink whose rows differ in `reads`": sinks["reads"].transform("nunique") > 1,
        "is of a sink whose shares do not add up to 1": whole.abs() > _ROUNDING,
    }
    for fault, rows in faults.items():
        if np.any(rows):
            raise ValueError(f"the row {table.index[rows][0]!r} {fault}")


class SourceUncertaintyFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with reporting_damage(self.path):
            _check_uncertainty(read_uncertainty(self.path))


class SourceNotesFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        with reporting_damage(self.path):
            _read_table(self.path, NOTE_COLUMNS)


class SourceUncertaintyDirectoryFormat(model.DirectoryFormat):
    uncertainty = model.File("uncertainty.tsv", format=SourceUncertaintyFormat)
    notes = model.File("notes.tsv", format=SourceNotesFormat)


def write_tracking(tracking: Tracking, folder: Path) -> None:
    tracking.uncertainty.to_csv(folder / "uncertainty.tsv", sep="\t", index_label="id")
    tracking.notes.to_csv(folder / "notes.tsv", sep="\t", index=False)


def read_tracking(folder: Path) -> Tracking:
    return Tracking(
        read_uncertainty(folder / "uncertainty.tsv"),
        _read_table(folder / "notes.tsv", NOTE_COLUMNS),
    )


def register(plugin: Plugin) -> None:
    plugin.register_formats(
        SourceUncertaintyFormat, SourceNotesFormat, SourceUncertaintyDirectoryFormat
    )
    plugin.register_semantic_types(SourceUncertainty)
    plugin.register_artifact_class(
        SourceUncertainty,
        SourceUncertaintyDirectoryFormat,
        description="Each source's share of each sink, with intervals, verdicts and flags.",
    )

    @plugin.register_transformer
    def _write(tracking: Tracking) -> SourceUncertaintyDirectoryFormat:
        folder = SourceUncertaintyDirectoryFormat()
        write_tracking(tracking, folder.path)
        return folder

    @plugin.register_transformer
    def _read(folder: SourceUncertaintyDirectoryFormat) -> Tracking:
        return read_tracking(folder.path)

    @plugin.register_transformer
    def _frame(folder: SourceUncertaintyDirectoryFormat) -> pd.DataFrame:
        return read_tracking(folder.path).uncertainty

    @plugin.register_transformer
    def _metadata(folder: SourceUncertaintyDirectoryFormat) -> Metadata:
        return Metadata(read_tracking(folder.path).uncertainty.replace("", "none"))
