"""Taxonomy tables, read as text so that ids such as `001` and `NA` stay as typed."""

import csv
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from ..runtime.messages import first_few


@dataclass(frozen=True)
class TaxonomyTable:
    """The view that FeatureData[Taxonomy] converts to."""

    path: Path

    def labels_of(self, ids: Sequence[str]) -> list[str]:
        """Return the label of each id. Rows for other ids are ignored."""
        with self.path.open(encoding="utf-8-sig", newline="") as text:
            rows = [row for row in csv.reader(text, delimiter="\t") if len(row) > 1][1:]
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
