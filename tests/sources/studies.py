"""Small made-up studies, and a run of `gibbs` with its outputs as tables."""

from typing import NamedTuple

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact, Metadata

from q2_quikr.plugin.actions.gibbs import gibbs

BRIEF = {"restarts": 2, "burnin": 50, "draws_per_restart": 100}
MAY_BE_EMPTY = ["evidence", "unrelated", "p-value"]
# The door is 70% gut and 30% soil. The floor is half soil, and half from neither.
COUNTS = {
    "g1": [610, 290, 100, 0, 0, 0, 0],
    "g2": [590, 310, 100, 0, 0, 0, 0],
    "s1": [0, 0, 0, 510, 490, 0, 0],
    "door": [840, 420, 140, 300, 300, 0, 0],
    "floor": [0, 0, 0, 500, 500, 700, 300],
}
ROLES = {
    "g1": ("source", "gut"),
    "g2": ("source", "gut"),
    "s1": ("source", "soil"),
    "door": ("sink", None),
    "floor": ("sink", None),
}


def table_of(counts):
    matrix = np.array(list(counts.values()), float).T
    return biom.Table(matrix, [f"f{number:03}" for number in range(len(matrix))], list(counts))


def artifact_of(counts):
    return Artifact.import_data("FeatureTable[Frequency]", table_of(counts))


def metadata_of(roles, columns=("SourceSink", "Env")):
    rows = pd.DataFrame(list(roles.values()), pd.Index(roles, name="id"), list(columns))
    return Metadata(rows.fillna(np.nan))


class Outputs(NamedTuple):
    """`shares` has a row per sink; the other two have one per sink and source."""

    shares: pd.DataFrame
    uncertainty: pd.DataFrame
    assignments: pd.DataFrame

    def assert_equals(self, other):
        for ours, theirs in zip(self, other, strict=True):
            pd.testing.assert_frame_equal(ours, theirs, check_exact=True)


def outputs_of(proportions, tracking, assignments):
    shares, reads = (table.to_dataframe(dense=True).T for table in (proportions, assignments))
    outputs = Outputs(shares, tracking.uncertainty, reads)
    always = tracking.uncertainty.drop(columns=MAY_BE_EMPTY)
    assert not any(frame.isna().any(axis=None) for frame in (shares, always, reads))
    return outputs


def track(counts=COUNTS, roles=ROLES, **parameters):
    """Call the action's function, which is quicker than going through artifacts."""
    table = counts if isinstance(counts, biom.Table) else table_of(counts)
    metadata = roles if isinstance(roles, Metadata) else metadata_of(roles)
    return outputs_of(*gibbs(table, metadata, **BRIEF | parameters))


def random_study(seed, sinks=4):
    """Return counts and roles: sources of one to three samples, and sinks of very unequal depth."""
    rng = np.random.default_rng(seed)
    profiles = rng.dirichlet(np.full(rng.integers(5, 60), 0.2), rng.integers(2, 6))
    counts, roles = {}, {}
    for source, profile in enumerate(profiles[:-1]):
        for replicate in range(rng.integers(1, 4)):
            name = f"source-{source}-{replicate}"
            counts[name] = rng.multinomial(int(10 ** rng.uniform(0, 5)), profile)
            roles[name] = ("source", f"env-{source}")
    for sink in range(sinks):
        profile = rng.dirichlet(np.full(len(profiles), 0.5)) @ profiles
        counts[f"sink-{sink}"] = rng.multinomial(int(10 ** rng.uniform(0, 6)), profile)
        roles[f"sink-{sink}"] = ("sink", None)
    return counts, roles


def person(rng, features=600):
    """Return a community that holds about a third of the features, the first ones more often."""
    abundance = rng.lognormal(0, 1.5, features) * (
        rng.random(features) < np.linspace(0.7, 0, features)
    )
    return abundance / abundance.sum()


def later(rng, community, sd=0.8):
    changed = community * rng.lognormal(0, sd, len(community))
    return changed / changed.sum()
