"""The parts that a page is made of."""

from collections.abc import Sequence
from dataclasses import dataclass

import altair as alt
import pandas as pd


@dataclass(frozen=True)
class Control:
    """A menu that selects the rows with one value in `column`. Figures may share it."""

    column: str
    label: str
    options: Sequence[str]
    chosen: str | None = None


@dataclass(frozen=True)
class Pager:
    """Shows samples a page at a time, in an order that the reader picks.

    A paged figure's rows have a `sample`, and gain a `group` and a `position` from `layout`.
    """

    layout: pd.DataFrame
    controls: Sequence[Control]


@dataclass(frozen=True)
class Column:
    """A field of a table or tooltip. Numbers have a d3 `format`."""

    field: str
    heading: str
    format: str | None = None


@dataclass(frozen=True)
class Figure:
    """A chart or a table, with its caption and downloads.

    Attributes
    ----------
    name
        The anchor, and the stem of the files.
    rows
        The rows for every setting of the controls. The browser draws only those selected.
    view
        A chart built on `charts.chart()`, or the columns of a table.
    key
        The `series` and `colour` of each entry in the legend, selected like the rows.
    download
        What the TSV holds, if not the rows.
    """

    name: str
    title: str
    caption: str
    rows: pd.DataFrame
    view: alt.TopLevelMixin | list[Column]
    controls: Sequence[Control] = ()
    pager: Pager | None = None
    key: pd.DataFrame | None = None
    download: pd.DataFrame | None = None
    if_empty: str = "There is nothing to show for this choice."

    @property
    def is_chart(self) -> bool:
        return not isinstance(self.view, list)

    @property
    def all_controls(self) -> list[Control]:
        return [*self.controls, *(self.pager.controls if self.pager else ())]


@dataclass(frozen=True)
class Download:
    """A table that no figure shows, saved as `name`.tsv and listed under the figures."""

    name: str
    description: str
    table: pd.DataFrame


@dataclass(frozen=True)
class Page:
    """A report: the answer, then the evidence, then the data.

    Attributes
    ----------
    finding
        What was found and how far to trust it, in a sentence or two.
    notices
        What the reader must not miss.
    methods
        A paragraph for a paper, which states only what the report's inputs show. Whatever it
        cites through `citing.cite` is listed under it.
    """

    title: str
    finding: str
    notices: Sequence[str]
    figures: Sequence[Figure]
    methods: str = ""
    downloads: Sequence[Download] = ()
