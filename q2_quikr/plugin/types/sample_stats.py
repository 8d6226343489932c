"""What the stats types share: a row for each sample, which accounts for all of its reads."""

from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import pandas as pd
from qiime2 import Metadata
from qiime2.plugin import Plugin

from ...library.layout import AMPLICON_COLUMN
from .damage import reporting_damage


@dataclass(frozen=True)
class StatsColumns:
    """The columns after `id` and `reads`. The `fates` add up to `reads`.

    Attributes
    ----------
    added
        Those of the columns that may be lacking, as in stats stored by an earlier release.
    """

    fates: tuple[str, ...]
    counts: tuple[str, ...]
    shares: tuple[str, ...]
    texts: tuple[str, ...] = ()
    added: tuple[str, ...] = ()

    @property
    def types(self) -> dict[str, type]:
        return {
            **dict.fromkeys(("id", *self.texts), str),
            **dict.fromkeys(("reads", *self.fates, *self.counts), np.int64),
            **dict.fromkeys(self.shares, float),
        }

    def read(self, path: Path) -> pd.DataFrame:
        types = self.types
        header = pd.read_csv(path, sep="\t", nrows=0).columns
        types |= {name: np.int64 for name in header if name.startswith(AMPLICON_COLUMN)}
        table = pd.read_csv(
            path, sep="\t", dtype=types, usecols=types.__contains__, na_filter=False
        )
        missing = [name for name in types if name not in table and name not in self.added]
        if missing:
            raise ValueError(f"it lacks the columns {', '.join(missing)}")
        return table.set_index("id")

    def validate(self, path: Path) -> None:
        with reporting_damage(path):
            self.check(self.read(path))

    def check(self, stats: pd.DataFrame) -> None:
        shares = stats.filter(self.shares)
        faults = {
            "is repeated": stats.index.duplicated(),
            "has a negative count": (stats.select_dtypes("integer") < 0).any(axis=1),
            "has a share outside 0 to 1": ~((shares >= 0) & (shares <= 1)).all(axis=1),
            "has reads that do not add up": stats["reads"] != stats[list(self.fates)].sum(axis=1),
        }
        for fault, rows in faults.items():
            if rows.any():
                raise ValueError(f"sample {stats.index[rows][0]!r} {fault}")

    def register(
        self, plugin: Plugin, semantic_type: Any, formats: tuple, description: str
    ) -> None:
        """Register a type, its file and folder formats, and its DataFrame and Metadata views."""
        file_format, folder_format = formats
        plugin.register_formats(*formats)
        plugin.register_semantic_types(semantic_type)
        plugin.register_artifact_class(semantic_type, folder_format, description=description)

        @plugin.register_transformer
        def _store(stats: pd.DataFrame) -> file_format:  # type: ignore[valid-type]
            file = file_format()
            stats.to_csv(file.path, sep="\t", index_label="id")
            return file

        @plugin.register_transformer
        def _load(file: file_format) -> pd.DataFrame:  # type: ignore[valid-type]
            return self.read(Path(str(file)))

        @plugin.register_transformer
        def _as_metadata(file: file_format) -> Metadata:  # type: ignore[valid-type]
            return Metadata(self.read(Path(str(file))))
