"""The designs on which source tracking is scored."""

from collections.abc import Iterator
from typing import NamedTuple

import numpy as np
import pandas as pd

from . import source_studies as data

DAY = "Another day"
REPLICATES = "Another day, three samples a source"
GROUPS = "Another day, with other groups"
BOTH = "One source sampled, two from another day"
PEOPLE = "Other people"
PCR = "Another PCR"
SAMPLED = "Sampled"


class MixingDesign(NamedTuple):
    kind: str
    study: str
    sources: int
    trials: Iterator[data.Trial]


def _deep(name: str, reads: int) -> tuple[np.ndarray, pd.DataFrame]:
    counts, metadata = data.load(name)
    deep = counts.sum(axis=1) >= reads
    return counts[deep].to_numpy(), metadata[deep]


def designs(rng: np.random.Generator) -> Iterator[MixingDesign]:
    """Yield every design."""
    pictures, sites = _deep("study-moving-pictures", 800)
    crohns, patients = _deep("series-crohns", 5000)
    half = (patients["person"].str[1:].astype(int) % 2 == 1).to_numpy()
    crohns, patients = crohns[half], patients["person"].to_numpy()[half]
    bodies, swabs = _deep("st-knights", 1000)
    human = swabs["Env"].isin(["Gut", "Oral", "Skin"]).to_numpy()
    # A human sample's id is a person, a day and a site.
    places = (swabs.index.str[:2] + swabs.index.str[3:]).to_numpy()
    series = [
        ("Knights", bodies[human], places[human], 1000),
        ("Moving pictures", pictures, (sites["subject"] + sites["body-site"]).to_numpy(), 1000),
        ("Crohn's", crohns, patients, 5000),
    ]
    feeding, eaters = _deep("series-cafe", 2500)
    transplant, recipients = _deep("st-fmt", 5000)
    after = (recipients["time-point"] > 1).to_numpy()
    series += [
        ("Feeding study", feeding, eaters["person"].to_numpy(), 2500),
        ("Transplant", transplant[after], recipients["person"].to_numpy()[after], 10_000),
    ]
    for study, samples, origins, depth in series:
        for count in (1, 3):
            yield MixingDesign(
                DAY, study, count, data.second_samples(rng, samples, origins, count, depth)
            )
    for study, samples, origins, depth in series[2:4]:
        yield MixingDesign(DAY, study, 8, data.second_samples(rng, samples, origins, 8, depth))
        trials = data.second_samples(rng, samples, origins, 3, depth, replicates=3)
        yield MixingDesign(REPLICATES, study, 3, trials)
        trials = data.second_samples(rng, samples, origins, 1, depth, other_groups=10)
        yield MixingDesign(GROUPS, study, 1, trials)
        trials = data.with_first_source_sampled(rng, samples, origins, 3, depth)
        yield MixingDesign(BOTH, study, 3, trials)

    knights, described = data.load("st-knights")
    described = described[described["SourceSink"] == "source"]
    habitats, ids = described["Env"].to_numpy(), described.index
    # Each soil is from its own place.
    people = np.where(habitats == "Soil", ids, ids.str[:2])
    for study, names in (
        ("Knights, soil unknown", ["Gut", "Oral", "Skin", "Soil"]),
        ("Knights, skin unknown", ["Gut", "Oral", "Soil", "Skin"]),
    ):
        trials = data.other_people(rng, knights.loc[ids].to_numpy(), habitats, people, names)
        yield MixingDesign(PEOPLE, study, 3, trials)

    olson, wells = _deep("st-titration-olson", 30_000)
    pure = (wells["SourceSink"] == "source").to_numpy()
    extracts = (wells["subject"] + wells["Env"]).to_numpy()[pure]
    for count in (1, 3):
        trials = data.second_samples(rng, olson[pure], extracts, count, 30_000)
        yield MixingDesign(PCR, "Olson", count, trials)

    for study, samples in (
        ("Knights", _deep("st-knights", 2000)[0]),
        ("Moving pictures", pictures),
    ):
        for count in (1, 3, 10):
            trials = data.sampled_sources(rng, samples, np.arange(len(samples)), count, 1000)
            yield MixingDesign(SAMPLED, study, count, trials)
    guts, families = _deep("st-mothers-backhed", 20_000)
    for study, origins in (
        ("Bäckhed", families["family"].to_numpy()),
        ("Bäckhed, with relatives", np.arange(len(guts))),
    ):
        yield MixingDesign(SAMPLED, study, 10, data.sampled_sources(rng, guts, origins, 10, 10_000))
