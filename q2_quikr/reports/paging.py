"""Thousands of samples, a page at a time."""

from collections.abc import Iterable, Mapping, Sequence

import numpy as np
import pandas as pd
from natsort import natsort_keygen, ns

from .figures import Control, Pager

PAGE_SIZE = 40
# Up to this many samples are also offered all at once, for a figure of the whole study.
_LONGEST_PAGE = 200


def in_natural_order(names: Iterable[str]) -> list[str]:
    """Sort as a person would.

    >>> in_natural_order(["day10", "Day9", "002"])
    ['002', 'Day9', 'day10']
    """
    # Sorted first, so that names which differ only in case or in leading zeros keep one order.
    return sorted(sorted(names), key=natsort_keygen(alg=ns.IGNORECASE))


def pager(
    samples: Sequence[str],
    noun: str,
    largest_first: Mapping[str, pd.Series],
    groups: Mapping[str, pd.Series] | None = None,
    first_order: str | None = None,
) -> Pager:
    """Offer the samples by name, by each of several scores, and in each of several groupings.

    Scores and groupings are indexed by sample; a grouping is text or an ordered categorical.
    """
    names = pd.Index(in_natural_order(samples))
    orders = {"name": pd.Series("", names)}
    for label, scores in largest_first.items():
        ranked = scores[names].sort_values(ascending=False, kind="stable")
        orders[label] = pd.Series("", ranked.index)
    for label, values in (groups or {}).items():
        orders[label] = values[names].sort_values(kind="stable").astype(str)
    if len(names) == 1:
        orders, first_order = {"name": orders["name"]}, None

    total = len(names)
    spans = [(first, min(first + PAGE_SIZE, total)) for first in range(0, total, PAGE_SIZE)]
    if PAGE_SIZE < total <= _LONGEST_PAGE:
        spans.append((0, total))
    pages = [f"{first + 1:,} to {end:,} of {total:,}" for first, end in spans]
    page_of = np.repeat(pages, [end - first for first, end in spans])
    places = np.concatenate([np.arange(*span) for span in spans])
    layout = pd.concat(
        pd.DataFrame(
            {
                "order": label,
                "page": page_of,
                "sample": order.index[places],
                "group": order.to_numpy()[places],
            }
        )
        for label, order in orders.items()
    )
    order_control = Control("order", "Order by", list(orders), first_order)
    return Pager(layout, [order_control, Control("page", noun, pages)])
