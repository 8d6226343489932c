"""What is wrong with a sample, if anything, judged from where its reads went."""

import numpy as np
import pandas as pd

from ..defaults import evaluation as limits

FITS = "fits"
EMPTY = "no usable reads"
SHALLOW = "too few reads"
OFF_TARGET = "off-target reads"
POOR_QUALITY = "poor quality"
LOST = "many reads lost"
NOVEL_OR_NOISY = "novel or noisy"


def measures_of(stats: pd.DataFrame, novel_features: np.ndarray) -> pd.DataFrame:
    """Put reconstruction stats or denoising stats on common terms. What they do not show is NaN.

    Parameters
    ----------
    novel_features
        Each sample's share of reads in features that are far from every reference. It serves
        where the stats do not count such reads.

    Returns
    -------
    `reads` and `counted`, the reads that are in the table; `error-rate`; and as shares,
    `off-target`, `low-quality`, `lost` (for any other reason), `novel`, `overhang` and `misfit`.
    """

    def total(*fates: str) -> pd.Series:
        return stats.filter(fates).sum(axis=1)

    reads, counted = stats["reads"], total("assigned", "kept")
    off_target = total("unassigned", "off-target", "phix")
    optional = stats.reindex(columns=["error-rate", "overhang", "misfit"])
    return optional.assign(
        reads=reads,
        counted=counted,
        novel=stats["novel"] / counted if "novel" in stats else novel_features,
        lost=(reads - counted - off_target - total("low-quality")) / reads,
        **{"off-target": off_target / reads, "low-quality": total("low-quality") / reads},
    )


def problems_of(measures: pd.DataFrame) -> pd.DataFrame:
    """Return a column for each problem, the gravest first, which marks the samples that have it.

    A sample with next to no reads has only that problem, since its shares mean little.
    """
    reads, counted = measures["reads"], measures["counted"]
    causes = pd.DataFrame(
        {
            OFF_TARGET: measures["off-target"] >= limits.OFF_TARGET_SHARE,
            POOR_QUALITY: (measures["error-rate"] >= limits.POOR_ERROR_RATE)
            | (measures["low-quality"] >= limits.LOST_SHARE),
            LOST: measures["lost"] >= limits.LOST_SHARE,
            # Stats stored by 0.1.0 have only the misfit, which is near 1 for an off-target read.
            NOVEL_OR_NOISY: measures["error-rate"].isna()
            & (measures["misfit"] - measures["off-target"] >= limits.MISFIT_OF_NOVEL),
        }
    )
    causes.loc[reads < limits.ENOUGH_READS] = False
    causes.loc[counted < limits.ENOUGH_READS, NOVEL_OR_NOISY] = False
    empty = (counted == 0) & ~causes[OFF_TARGET]
    shallow = (counted > 0) & (counted < limits.ENOUGH_READS) & ~causes.any(axis=1)
    return pd.concat([pd.DataFrame({EMPTY: empty, SHALLOW: shallow}), causes], axis=1)


def unusable(measures: pd.DataFrame) -> pd.Series:
    """Mark the samples to drop. With enough reads left, any other problem calls only for care."""
    return measures["counted"] < limits.ENOUGH_READS


def rich_in_novel(measures: pd.DataFrame) -> pd.Series:
    """Mark the samples that the reference covers poorly, which is no fault of theirs."""
    return (measures["novel"] >= limits.NOVEL_SHARE) & ~unusable(measures)


def verdicts_of(problems: pd.DataFrame) -> list[str]:
    return ["; ".join(problems.columns[has]) or FITS for has in problems.to_numpy()]
