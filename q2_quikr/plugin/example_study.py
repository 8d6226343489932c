"""Studies of sources and of blanks for the usage examples, small enough to check by eye."""

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata

# The door handle is 80% skin and 20% soil; a fifth of the floor is from neither.
_SAMPLES = {
    "hand-1": ("source", "skin", [620, 280, 100, 0, 0, 0]),
    "hand-2": ("source", "skin", [560, 330, 110, 0, 0, 0]),
    "garden-1": ("source", "soil", [0, 0, 40, 510, 450, 0]),
    "garden-2": ("source", "soil", [0, 0, 60, 480, 460, 0]),
    "door-handle": ("sink", "office", [470, 245, 95, 100, 90, 0]),
    "floor": ("sink", "office", [120, 60, 50, 300, 270, 200]),
}


def table() -> Artifact:
    counts = np.array([counts for _, _, counts in _SAMPLES.values()]).T
    features = [f"feature-{number + 1}" for number in range(len(counts))]
    return Artifact.import_data(
        "FeatureTable[Frequency]", biom.Table(counts, features, list(_SAMPLES))
    )


def metadata() -> Metadata:
    roles = [sample[:2] for sample in _SAMPLES.values()]
    return Metadata(pd.DataFrame(roles, pd.Index(_SAMPLES, name="id"), ["SourceSink", "Env"]))


def with_blank() -> tuple[Artifact, Metadata]:
    """A fifth of the swab is the kit, and a little of the stool has leaked into the blank."""
    samples = {
        "stool": [5000, 3000, 2000, 0, 0, 0, 0],
        "swab": [0, 0, 0, 800, 100, 60, 40],
        "blank": [50, 30, 20, 0, 450, 270, 180],
    }
    features = [f"feature-{number + 1}" for number in range(7)]
    counts = biom.Table(np.array(list(samples.values())).T, features, list(samples))
    kinds = pd.DataFrame({"kind": ["sample", "sample", "blank"]}, pd.Index(samples, name="id"))
    return Artifact.import_data("FeatureTable[Frequency]", counts), Metadata(kinds)
