"""Thousands of samples, a page at a time."""

import re
from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd

from .figures import Control, Pager

PAGE_SIZE = 40


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sort as a person would.

    >>> in_natural_order(["day10", "Day9", "002"])
    ['002', 'Day9', 'day10']
    """

    def padded(name: str) -> str:
        return re.sub(r"\d+", lambda digits: digits[0].zfill(20), name.casefold())

    return sorted(sorted(names), key=padded)


def pager(
    samples: Sequence[str],
    noun: str,
    largest_first: Mapping[str, pd.Series],
    groups: Mapping[str, pd.Series] | None = None,
) -> Pager:
    """Offer the samples by name, by each of several scores, and in each of several groupings.

    Scores and groupings are indexed by sample; a grouping is an ordered categorical.
    """
    names = pd.Index(in_natural_order(samples))
    orders = {"name": pd.Series("", names)}
    for label, scores in largest_first.items():
        ranked = scores[names].sort_values(ascending=False, kind="stable")
        orders[label] = pd.Series("", ranked.index)
    for label, values in (groups or {}).items():
        orders[f"{label} (metadata)"] = values[names].sort_values(kind="stable").astype(str)
    if len(names) == 1:
        orders = {"name": orders["name"]}

    pages = [
        f"{first + 1:,} to {min(first + PAGE_SIZE, len(names)):,} of {len(names):,}"
        for first in range(0, len(names), PAGE_SIZE)
    ]
    page_of = np.repeat(pages, PAGE_SIZE)[: len(names)]
    layout = pd.concat(
        pd.DataFrame(
            {"order": label, "page": page_of, "sample": order.index, "group": order.values}
        )
        for label, order in orders.items()
    )
    return Pager(layout, [Control("order", "Order by", list(orders)), Control("page", noun, pages)])
