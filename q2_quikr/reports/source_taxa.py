"""Which taxa each source brought to a sink."""

from collections.abc import Sequence

import altair as alt
import pandas as pd
from scipy import sparse

from ..evaluation.taxa import Rank, headline_rank
from . import charts
from .composition import rank_control
from .figures import Column, Control, Figure

_TAXA_PER_SOURCE = 5
_SMALLEST_SOURCE = 0.01
# With more sinks, a single rank keeps the page quick to open.
_SINKS_WITH_EVERY_RANK = 500


def taxa_figure(
    uncertainty: pd.DataFrame,
    assignments: sparse.csr_matrix,
    ranks: Sequence[Rank],
    sink: Control,
    key: pd.DataFrame,
    other: str,
) -> Figure:
    """Draw each source's commonest taxa. Sources that are not in `key` look like `other`."""
    if len(sink.options) > _SINKS_WITH_EVERY_RANK:
        headline = headline_rank([rank.name for rank in ranks])
        ranks = [rank for rank in ranks if rank.name == headline]
    large = (uncertainty["proportion"] >= _SMALLEST_SOURCE).to_numpy()
    pairs, counts = uncertainty[large], assignments[large]
    rows = pd.concat(_commonest(pairs, counts, rank) for rank in ranks)
    bars = (
        charts.chart()
        .mark_bar()
        .encode(
            alt.X("share:Q", title="Share of the sink", axis=charts.SHARE_AXIS),
            charts.listed("taxon", None),
            charts.keyed_colour("series", None).legend(None),
            tooltip=charts.tooltips(
                Column("source", "Source"),
                Column("taxon", "Taxon"),
                Column("lineage", "Lineage"),
                Column("share", "Share of the sink", ".2%"),
            ),
        )
        .properties(width=charts.WIDTH, height=charts.ROW_HEIGHT)
    )
    largest_first = alt.EncodingSortField("share", op="sum", order="descending")
    sources = alt.Row("source:N", title=None, sort=largest_first)
    return Figure(
        "taxa",
        "What each source brought",
        f"The {_TAXA_PER_SOURCE} commonest taxa of each source that gave at least "
        f"{_SMALLEST_SOURCE:.0%} of the sink.",
        rows.assign(series=rows["source"].where(rows["source"].isin(key["series"]), other)),
        bars.facet(
            row=sources.header(labelOrient="top", labelAnchor="start", labelPadding=2), spacing=10
        ).resolve_scale(y="independent"),
        [sink, rank_control([rank.name for rank in ranks])],
        key=key,
        download=rows,
        if_empty="This sink has no reads.",
    )


def _commonest(pairs: pd.DataFrame, counts: sparse.csr_matrix, rank: Rank) -> pd.DataFrame:
    cells = rank.collapse(counts).tocoo()
    ranked = pd.DataFrame({"pair": cells.row, "taxon": cells.col, "reads": cells.data})
    ranked = ranked[ranked["reads"] > 0].sort_values("reads", ascending=False, kind="stable")
    top = ranked.groupby("pair").head(_TAXA_PER_SOURCE)
    chosen = pairs.iloc[top["pair"]]
    return chosen[["sink", "source"]].assign(
        rank=rank.name,
        taxon=rank.labels()[top["taxon"]],
        lineage=rank.lineages()[top["taxon"]],
        share=top["reads"].to_numpy() / chosen["reads"].to_numpy(),
    )
