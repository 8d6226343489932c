"""A whole run's reads: their amplicons and primers, and how many each step lost."""

import pandas as pd

from ..library.layout import AMPLICON_COLUMN, NO_PRIMERS, PAIRED, SINGLE
from .figures import Column, Figure
from .wording import in_a_row, percent

_TRACE, _LISTED_AMPLICONS, _LISTED_PRIMERS = 0.01, 6, 4
# In the order of the steps.
_LOSSES = {
    "no-primer": "without their primer",
    "too-short": "too short",
    "low-quality": "of low quality",
    "phix": "PhiX",
    "rare": "near no variant",
    "chimeric": "chimeric",
    "off-target": "off-target",
    "unassigned": "off-target",
}


def unit(stats: pd.DataFrame) -> str:
    """Say what was counted. Stats from a table of features, or from 0.2.0, do not tell."""
    kinds = tuple(set(stats.get("read-type", ())))
    return {(PAIRED,): "read pair", (SINGLE,): "single read"}.get(kinds, "sequenced fragment")


def primers_found(stats: pd.DataFrame, briefly: bool = False) -> str:
    """`briefly` leaves a panel's many primers to the methods."""
    sentences = []
    kept = _amplicons(stats)
    if len(kept):
        shares = kept / kept.sum()
        main = shares[shares >= min(_TRACE, shares.max())].head(_LISTED_AMPLICONS)
        listing = [f"{name} ({percent(share)})" for name, share in main.items()]
        if rest := len(shares) - len(main):
            listing.append(f"{rest:,} more ({percent(1 - main.sum())})")
        sentences.append(f"The kept reads' amplicons were {in_a_row(listing)}.")
    if "f-primer" in stats and stats.filter(["kept", "assigned"]).to_numpy().any():
        cells = stats[["f-primer", "r-primer"]].to_numpy().ravel()
        found = dict.fromkeys(primer for cell in cells for primer in cell.split("; "))
        sentences.append(_removed([each for each in found if each not in ("", "none")], briefly))
    return " ".join(sentences)


def _removed(primers: list[str], briefly: bool) -> str:
    if not primers:
        return "No primer was found in the reads."
    if len(primers) == 1:
        return f"The primer found and removed was {primers[0]}."
    if briefly and len(primers) > _LISTED_PRIMERS:
        return f"The methods below list the {len(primers):,} primers that were found and removed."
    return f"The primers found and removed were {in_a_row(primers)}."


def losses(stats: pd.DataFrame) -> str:
    lost = [f"{reads:,} {why}" for why, reads in _lost(stats).items() if reads]
    return f"Those left out were {in_a_row(lost)}." if lost else ""


def steps_figure(stats: pd.DataFrame) -> Figure:
    total, lost = stats["reads"].sum(), _lost(stats)
    steps = {"Read in": total}
    steps |= {f"Lost: {why}": reads for why, reads in lost.items()}
    steps["In the table"] = total - sum(lost.values())
    steps |= {f"In the table, of {name}": reads for name, reads in _amplicons(stats).items()}
    rows = pd.DataFrame({"step": list(steps), "reads": list(steps.values())})
    return Figure(
        "steps",
        "Reads lost at each step",
        "All samples together. A pair of reads counts once.",
        rows.assign(share=rows["reads"] / max(total, 1)),
        [Column("step", "Step"), Column("reads", "Reads", ","), Column("share", "Share", ".1%")],
    )


def _lost(stats: pd.DataFrame) -> dict[str, int]:
    return {why: int(stats[column].sum()) for column, why in _LOSSES.items() if column in stats}


def _amplicons(stats: pd.DataFrame) -> pd.Series:
    kept = stats.filter(regex=f"^{AMPLICON_COLUMN}").sum().astype(int)
    kept = kept.rename(lambda column: column.removeprefix(AMPLICON_COLUMN))
    return kept[kept > 0].rename({NO_PRIMERS: "one with no primer"}).sort_values(ascending=False)
