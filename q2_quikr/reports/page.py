"""Writing a page as a folder that works offline."""

import math
import re
from dataclasses import asdict
from functools import cache
from importlib.metadata import version
from importlib.resources import files
from pathlib import Path

import jinja2
import numpy as np
import pandas as pd
import vl_convert

from ..runtime.numba_internals import cached_result
from .charts import THEME
from .citing import SOFTWARE, references_in
from .figures import Figure, Page

_ASSETS = files("q2_quikr.reports")
# A spreadsheet runs a cell that starts with one of these, unless an apostrophe comes first.
_FORMULA_STARTS = ("=", "+", "-", "@", "\t", "\r")
# Without a snippet, vl-convert starts V8, which reserves 64 GB and so dies under `ulimit -v`.
_VEGA_SNIPPET = "window.vegaEmbed = vegaEmbed;"


def write_page(page: Page, output_dir: str) -> None:
    folder = Path(output_dir)
    for figure in page.figures:
        table = figure.rows if figure.download is None else figure.download
        write_tsv(table, folder / f"{figure.name}.tsv")
    for download in page.downloads:
        write_tsv(download.table, folder / f"{download.name}.tsv")
    template = jinja2.Template(_asset("page.html"), autoescape=True, trim_blocks=True)
    html = template.render(
        page=page,
        report=_for_browser(page),
        references=references_in(page.methods),
        software=SOFTWARE,
    )
    for name, text in (
        ("index.html", html),
        *((asset, _asset(asset)) for asset in ("page.css", "labels.js", "downloads.js", "page.js")),
        ("vega.js", _vega()),
    ):
        (folder / name).write_text(text, encoding="utf-8")


def write_tsv(table: pd.DataFrame, path: Path) -> None:
    """Write a table whose text stays text in a spreadsheet. An undefined number is left empty."""
    guarded = table.set_axis(range(table.shape[1]), axis="columns").copy()
    for place in guarded.select_dtypes(exclude="number"):
        codes, texts = pd.factorize(guarded[place])
        # A missing value has the code -1, and so takes the last text.
        guarded[place] = np.array([*map(_as_text, texts), ""], object)[codes]
    guarded.to_csv(path, sep="\t", index=False, header=list(map(_as_text, table.columns)))


def _as_text(value: object) -> str:
    text = str(value)
    return f"'{text}" if text.startswith(_FORMULA_STARTS) else text


def _asset(name: str) -> str:
    return _ASSETS.joinpath(name).read_text(encoding="utf-8")


@cache
def _vega() -> str:
    """Bundling takes over a second, which is longer than the rest of most reports."""
    return cached_result(_bundle_vega, (version("vl-convert-python") + _VEGA_SNIPPET).encode())


def _bundle_vega() -> str:
    return vl_convert.javascript_bundle(_VEGA_SNIPPET)


def _for_browser(page: Page) -> dict[str, object]:
    """Return what page.js reads. A table that several figures share is stored once."""
    tables: dict[int, pd.DataFrame] = {}

    def number(table: pd.DataFrame | None) -> int | None:
        if table is None:
            return None
        tables[id(table)] = table
        return list(tables).index(id(table))

    figures = [
        {
            "name": figure.name,
            "title": figure.title,
            "caption": figure.caption,
            "rows": number(figure.rows),
            "key": number(figure.key),
            "layout": number(figure.pager.layout if figure.pager else None),
            "controls": [control.column for control in figure.all_controls],
            "if_empty": figure.if_empty,
            **_view(figure),
        }
        for figure in page.figures
    ]
    controls = {c.column: c for figure in page.figures for c in figure.all_controls}
    return {
        # Saved files start with this, so that those of two reports cannot be confused.
        "stem": "-".join(re.findall(r"\w+", page.title.lower())),
        "figures": figures,
        "tables": [[_column(table[name]) for name in table] for table in tables.values()],
        "controls": [
            {
                "column": column,
                "label": c.label,
                "options": list(c.options),
                "chosen": c.chosen or c.options[0],
            }
            for column, c in controls.items()
        ],
    }


def _view(figure: Figure) -> dict[str, object]:
    if isinstance(figure.view, list):
        return {"chart": None, "columns": [asdict(column) for column in figure.view]}
    spec = figure.view.to_dict()
    # The bundle's own Vega-Lite draws it, whichever release Altair was made for.
    del spec["$schema"]
    return {"chart": spec | {"config": THEME}}


def _column(values: pd.Series) -> dict[str, object]:
    if values.dtype.kind in "iu":
        return {"name": values.name, "values": values.tolist()}
    if values.dtype.kind == "f":
        short = [float(f"{value:.7g}") if math.isfinite(value) else None for value in values]
        return {"name": values.name, "values": short}
    codes, labels = pd.factorize(values)
    return {"name": values.name, "labels": labels.tolist(), "values": codes.tolist()}
