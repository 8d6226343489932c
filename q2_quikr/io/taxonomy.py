"""Taxonomy tables, read as text so that ids such as `001` and `NA` stay as typed."""

import csv
import math
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from ..runtime.messages import first_few


@dataclass(frozen=True)
class TaxonomyTable:
    """The view that FeatureData[Taxonomy] converts to."""

    path: Path

    def ids(self) -> list[str]:
        return [row[0].strip() for row in self._rows[1:] if not row[0].startswith("#")]

    def shares_of(self, ids: Sequence[str], column: str) -> list[float] | None:
        """Return a column such as `Confidence`, if it has a number from 0 to 1 for each id."""
        header, *rows = self._rows
        try:
            place = header.index(column)
            cells = {row[0].strip(): row[place] for row in rows}
            shares = [float(cells[name]) for name in ids]
        except (ValueError, LookupError):
            return None
        # classify-sklearn's confidences can pass 1 by rounding.
        return shares if all(0 <= round(share, 3) <= 1 for share in shares) else None

    def texts_of(self, ids: Sequence[str], column: str) -> list[str] | None:
        """Return a column such as `Candidates`, if there is one."""
        header, *rows = self._rows
        if column not in header:
            return None
        place = header.index(column)
        cells = {row[0].strip(): row[place] for row in rows if len(row) > place}
        return [cells.get(name, "") for name in ids]

    def common_number(self, column: str) -> float | None:
        """Return the number in a column that has the same in every row, as a merged one may not."""
        try:
            (number,) = map(float, set(self.texts_of(self.ids(), column) or ()))
        except ValueError:
            return None
        return number if math.isfinite(number) else None

    def labels_of(self, ids: Sequence[str]) -> list[str]:
        """Return the label of each id. Rows for other ids are ignored."""
        rows = self._rows[1:]
        wanted = set(ids)
        found = [(row[0].strip(), row[1].strip()) for row in rows if row[0].strip() in wanted]
        labels = dict(found)
        if len(labels) < len(found):
            counts = Counter(name for name, _ in found)
            repeated = [name for name, count in counts.items() if count > 1]
            raise ValueError(
                f"{len(repeated):,} ids are repeated in the taxonomy: {first_few(repeated)}. "
                "Keep one row for each."
            )
        missing = [name for name in ids if name not in labels]
        if missing:
            raise ValueError(
                f"{len(missing):,} of {len(ids):,} ids are missing from the taxonomy: "
                f"{first_few(missing)}. Its ids are {first_few(row[0] for row in rows)}. "
                "Use the taxonomy that came with these sequences or this table."
            )
        return [labels[name] for name in ids]

    @cached_property
    def _rows(self) -> list[list[str]]:
        with self.path.open(encoding="utf-8-sig", newline="") as text:
            return [row for row in csv.reader(text, delimiter="\t") if len(row) > 1]
