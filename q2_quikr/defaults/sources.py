"""Defaults and limits of source tracking."""

from typing import Any

UNKNOWN = "Unknown"

SOURCE_SINK_COLUMN = "SourceSink"
SOURCE_COLUMN_VALUE = "source"
SINK_COLUMN_VALUE = "sink"
SOURCE_CATEGORY_COLUMN = "Env"
SAMPLE_WITH_REPLACEMENT = False
LOO = False

PRESET = "tuned"
CLASSIC_PRESET = "sourcetracker2"
# A prior that is None is chosen from the sources.
PRESETS: dict[str, dict[str, Any]] = {
    PRESET: {
        "alpha1": None,
        "alpha2": None,
        "beta": 0.05,
        "restarts": 4,
        "draws_per_restart": 100,
        "burnin": 100,
        "delay": 1,
        "source_rarefaction_depth": 0,
        "sink_rarefaction_depth": 0,
    },
    CLASSIC_PRESET: {
        "alpha1": 0.001,
        "alpha2": 0.1,
        "beta": 10.0,
        "restarts": 10,
        "draws_per_restart": 1,
        "burnin": 100,
        "delay": 1,
        "source_rarefaction_depth": 1000,
        "sink_rarefaction_depth": 1000,
    },
}

# A sink is flagged with fewer reads than this, or when its chains' shares differ by more.
FEW_READS = 100
CHAIN_GAP = 0.05

MAX_SOURCES = 1_000
MAX_SWEEPS = 2_000_000
MAX_RAREFACTION_DEPTH = 10_000_000
MIN_PRIOR = 1e-12
MAX_PRIOR = 1e9
# Of one sink's sources times its features, and times its sweeps.
MAX_CELLS = 50_000_000
