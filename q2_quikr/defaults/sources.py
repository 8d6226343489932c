"""Defaults and limits of source tracking."""

from typing import Any

UNKNOWN = "Unknown"
# A source of this name, in any letter case, is negative controls.
BLANK = "blank"

SOURCE_SINK_COLUMN = "SourceSink"
SOURCE_COLUMN_VALUE = "source"
SINK_COLUMN_VALUE = "sink"
SOURCE_CATEGORY_COLUMN = "Env"
SAMPLE_WITH_REPLACEMENT = False
LOO = False

PRESET = "tuned"
CLASSIC_PRESET = "sourcetracker2"
PRESETS: dict[str, dict[str, Any]] = {
    PRESET: {
        "restarts": 4,
        "draws_per_restart": 200,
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

INTERVAL_LEVEL = 0.95
PRESENT, ABSENT, UNDETERMINED = VERDICTS = ("present", "absent", "undetermined")
# A source is absent if its interval ends below this share.
DETECTION_LIMIT = 0.01
MIN_DETECTION_LIMIT = 1e-9

OK = "ok"
# Each flag's code, and how its wording starts.
FLAGS = {
    "empty": "empty",
    "shallow": "shallow",
    "not-rarefied": "too shallow to rarefy",
    "lone-sample": "its own source has no other sample",
    "no-overlap": "shares no feature with its sources",
    "little-overlap": "shares almost nothing with its sources",
    "shallow-source": "sources too shallow to use",
    "alike": "sources too alike to separate",
    "unsettled": "chains disagree",
    "wide": "wide interval",
    "resembles": "the Unknown resembles a source",
}
# Flags that only results stored by 0.1.0 have.
STORED_FLAGS = {
    "changed": "fits only if sources have changed",
}
FEW_READS = 100
WIDE_INTERVAL = 0.8
UNSETTLED_RHAT = 1.2
# The default model leaves out a source with fewer reads: they would fit anything.
MIN_SOURCE_READS = 50

MAX_SOURCES = 1_000
MAX_SWEEPS = 2_000_000
MAX_RAREFACTION_DEPTH = 10_000_000
MIN_PRIOR = 1e-12
MAX_PRIOR = 1e9
# Of one sink's sources times its features, and times its sweeps.
MAX_CELLS = 50_000_000
