"""Random streams that depend on what is drawn for, never on the order of the work."""

import hashlib
import json

import numpy as np


def generator(random_seed: int, *names: str | int) -> np.random.Generator:
    """Return the stream for one named piece of work, such as `("sink", sink_id)`."""
    digest = hashlib.sha256(json.dumps([str(name) for name in names]).encode()).digest()
    return np.random.default_rng([random_seed, int.from_bytes(digest[:16], "little")])
