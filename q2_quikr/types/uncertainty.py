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
    An interval for the true share. With the `sourcetracker2` preset it is sampling noise only.
rhat
    Gelman and Rubin's statistic: near 1 where the chains agree.
flag
    `ok`, or why the sink needs care, with `; ` between reasons. The same in all of a sink's rows.
similar-to
    The sources too alike to separate from this one, with `; ` between them, or empty.
own-source
    In a `loo` run, the source that the left-out sample belongs to. Otherwise empty.
reads
    How many of the sink's reads were used.
alpha1, alpha2, beta, drift
    The priors. `alpha1` and `drift` are those of the row's source. `drift` is one over the
    concentration of the source's Dirichlet profile: 0 where the profile is fixed.
priors
    How the priors and the interval were chosen, in words.
notes
    The first few samples that were left out or sources that were too shallow, or empty. The same
    in every row. The `Tracking` view has them all.

Metadata cannot hold empty text, so that view says `none` instead. No view holds NaN.
"""

from dataclasses import dataclass
from pathlib import Path

import numpy as np
import pandas as pd
from qiime2 import Metadata
from qiime2.plugin import Plugin, SemanticType, ValidationError, model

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
}
NOTE_COLUMNS: dict[str, type] = {"name": str, "note": str}


@dataclass(frozen=True)
class Tracking:
    """The whole artifact: the table above, and a `name` and `note` for each thing left out."""

    uncertainty: pd.DataFrame
    notes: pd.DataFrame


def read_table(path: Path, columns: dict[str, type]) -> pd.DataFrame:
    """Read a table in which `001` and `NA` are text, and numbers come back exactly."""
    return pd.read_csv(path, sep="\t", dtype=columns, na_filter=False, float_precision="round_trip")


def _check_table(path: Path, columns: dict[str, type], level: str) -> None:
    try:
        table = pd.read_csv(
            path, sep="\t", dtype=columns, na_filter=False, nrows=10 if level == "min" else None
        )
    except ValueError as error:
        raise ValidationError(f"{path.name} cannot be read: {error}") from error
    missing = [name for name in columns if name not in table]
    if missing:
        raise ValidationError(f"{path.name} lacks the columns {', '.join(missing)}.")
    if not np.isfinite(table.select_dtypes("number").to_numpy(float)).all():
        raise ValidationError(f"{path.name} holds a number that is not finite.")


class SourceUncertaintyFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        _check_table(self.path, COLUMNS, level)


class SourceNotesFormat(model.TextFileFormat):
    def _validate_(self, level: str) -> None:
        _check_table(self.path, NOTE_COLUMNS, level)


class SourceUncertaintyDirectoryFormat(model.DirectoryFormat):
    uncertainty = model.File("uncertainty.tsv", format=SourceUncertaintyFormat)
    notes = model.File("notes.tsv", format=SourceNotesFormat)


def write_tracking(tracking: Tracking, folder: Path) -> None:
    tracking.uncertainty.to_csv(folder / "uncertainty.tsv", sep="\t", index_label="id")
    tracking.notes.to_csv(folder / "notes.tsv", sep="\t", index=False)


def read_tracking(folder: Path) -> Tracking:
    return Tracking(
        read_table(folder / "uncertainty.tsv", COLUMNS).set_index("id"),
        read_table(folder / "notes.tsv", NOTE_COLUMNS),
    )


def register(plugin: Plugin) -> None:
    plugin.register_formats(
        SourceUncertaintyFormat, SourceNotesFormat, SourceUncertaintyDirectoryFormat
    )
    plugin.register_semantic_types(SourceUncertainty)
    plugin.register_artifact_class(
        SourceUncertainty,
        SourceUncertaintyDirectoryFormat,
        description="Each source's share of each sink, with intervals, priors and flags.",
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
