"""Some seconds' figures for the numbers that tune source tracking."""

from itertools import islice

import numpy as np
import pandas as pd

from ..data import source_designs as kinds
from . import source_mixtures, source_truths

_SEED = 1
_KINDS = (kinds.DAY, kinds.GROUPS, kinds.SAMPLED)


def card() -> dict[str, float]:
    """The real studies with one chain, and a set of six sinks for each of the main designs."""
    real = {name: source_truths.run(name, restarts=1) for name in source_truths.STUDIES}
    figures = {}
    for name in ("st-coalescence-goldman", "st-calculus", "st-transplants"):
        true, false = source_truths.true_and_false(real[name])
        figures[f"{name}: true less false"] = true - false
    beach = real[source_truths.BEACH]
    figures["Beach: L1"] = (beach["proportion"] - beach["share"]).abs().sum() / beach[
        "sink"
    ].nunique()
    counts = source_truths.verdict_counts(pd.concat(real.values()))
    for name, (part, whole) in zip(
        ("True present", "False present", "True absent"), counts, strict=False
    ):
        figures[f"{name}, %"] = 100 * part / whole
    sinks = pd.DataFrame(
        {"kind": design.kind} | scores
        for design in kinds.designs(np.random.default_rng(_SEED))
        if design.kind in _KINDS
        for trial in islice(design.trials, 1)
        for scores in source_mixtures.score(trial)
    )
    errors = sinks[sinks["unknown"] < 1].groupby("kind")["default"].mean()
    return figures | {f"{kind}: L1": errors[kind] for kind in _KINDS}
