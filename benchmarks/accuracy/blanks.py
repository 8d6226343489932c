"""`decontaminate` beside decontam and SCRuB: `python -m benchmarks.accuracy.blanks`."""

import argparse
from collections.abc import Iterable, Iterator
from functools import partial
from itertools import chain, product

import numpy as np
import pandas as pd

from q2_quikr.contamination import decontaminate

from ..common import print_table
from ..data import blank_studies as studies
from ..data import source_studies
from ..data.blank_studies import DILUTIONS, BlankStudy
from ..peers import decontaminators

BY_BATCH, WITH_DNA = "By batch", "With concentrations"
SKIN = {
    "5 to 60%": ((0.05, 0.6), 30, 3),
    "30 to 50%": ((0.3, 0.5), 30, 1),
    "50 to 90%": ((0.5, 0.9), 10, 3),
}
SKIN_DRAWS, MISLEADING_DRAWS = 100, 12
_CLEAN = 0.01
MISLEADING = {
    **{
        f"{blanks} of {molecules} stray molecules": partial(
            studies.stray_molecules, blanks=blanks, molecules=molecules
        )
        for blanks, molecules in [(1, 8), (3, 8), (6, 8), (3, 30), (3, 100)]
    },
    **{
        f"4 of {reads:,} reads, 60% a positive control": partial(
            studies.spilt_control, part=0.6, reads=reads
        )
        for reads in (300, 5000)
    },
}


def cleaned(study: BlankStudy, given: str = "") -> tuple[np.ndarray, pd.DataFrame]:
    removed, stats = decontaminate(
        study.counts,
        study.is_blank,
        study.batches if given == BY_BATCH else None,
        study.concentrations if given == WITH_DNA else None,
    )
    return removed.toarray(), stats


def ours(study: BlankStudy, given: str = "") -> np.ndarray:
    return cleaned(study, given)[0]


def removed_and_lost(study: BlankStudy, removed: np.ndarray) -> np.ndarray:
    """Return the shares of the contaminant reads, and of the genuine ones, that were removed."""
    dirt = (study.counts - study.truth)[~study.is_blank]
    rightly = np.minimum(removed[~study.is_blank], dirt).sum()
    return np.array([rightly / dirt.sum(), (removed.sum() - rightly) / study.truth.sum()])


def lost_by_clean(study: BlankStudy, removed: np.ndarray) -> float:
    clean = study.contamination < _CLEAN
    return (study.truth - study.counts + removed).clip(0)[clean].sum() / study.truth[clean].sum()


def errors(study: BlankStudy, removed: np.ndarray) -> np.ndarray:
    """Return the mean L1 of the contaminated samples, and the share that the cleanest ones lose."""
    kept = study.counts - removed
    shares, truth = (each / each.sum(axis=1, keepdims=True).clip(1) for each in (kept, study.truth))
    dirty = (study.contamination >= _CLEAN) & ~study.is_blank
    return np.array(
        [np.abs(shares - truth).sum(axis=1)[dirty].mean(), lost_by_clean(study, removed)]
    )


def spiked_designs(rng: np.random.Generator, count: int) -> dict[tuple, list[BlankStudy]]:
    makers = {
        "Crohn's stools, a Salter blank": lambda: studies.stools_and_kit(rng, "series-crohns"),
        "Feeding study, a Salter blank": lambda: studies.stools_and_kit(rng, "series-cafe"),
        "Knights, another water in each well": lambda: studies.knights_and_water(rng),
    }
    return {
        (name, blanks, f"{leak:.0%}"): [
            studies.spiked(rng, *make(), blanks, leak) for _ in range(count)
        ]
        for (name, make), (blanks, leak) in product(makers.items(), [(1, 0), (1, 0.3), (4, 0.3)])
    }


def methods() -> dict:
    settings = {given: partial(ours, given=given) for given in (BY_BATCH, WITH_DNA)}
    return {"`decontaminate`": ours, **settings, **decontaminators.available()}


def applies(method: str, study: BlankStudy) -> bool:
    if method == BY_BATCH:
        return study.batches is not None
    return method not in (WITH_DNA, decontaminators.FREQUENCY) or study.concentrations is not None


def print_designs(title: str, labels: list[str], designs: dict, score, form: str) -> None:
    used = {
        name: run
        for name, run in methods().items()
        if any(applies(name, some[0]) for some in designs.values())
    }

    def cell(name: str, some: list[BlankStudy]) -> str:
        if not applies(name, some[0]):
            return ""
        return form.format(*np.mean([score(each, used[name](each)) for each in some], axis=0))

    print(f"{title}\n")
    rows = ([*label, *(cell(name, some) for name in used)] for label, some in designs.items())
    print_table([*labels, *used], rows)


def losses(name: str, kinds: tuple[str, ...], feature: str | None = None) -> Iterator[list[str]]:
    """Yield what some kinds of sample lose, in a study that has no truth."""
    study, (counts, metadata) = studies.public(name), source_studies.load(name)
    found = [run(study) if applies(method, study) else None for method, run in methods().items()]

    def cell(removed: np.ndarray | None, rows: np.ndarray, columns: np.ndarray) -> str:
        if removed is None:
            return ""
        lost, reads = (each[rows][:, columns].sum(axis=1) for each in (removed, study.counts))
        return f"{np.mean(lost[reads > 0] / reads[reads > 0]):.1%} ({lost.sum() / reads.sum():.1%})"

    def row(label: str, rows: np.ndarray, columns: np.ndarray) -> list[str]:
        return [label, *(cell(each, rows, columns) for each in found)]

    for kind in kinds:
        yield row(kind, (metadata["design"] == kind).to_numpy(), study.counts.any(axis=0))
    if feature:
        yield row(f"`{feature}`", ~study.is_blank, counts.columns == feature)


def judged(study: BlankStudy, given: str = "") -> pd.DataFrame:
    """Return the samples' stats, their `true` contamination, and all genuine reads `lost`."""
    removed, stats = cleaned(study, given)
    stats = stats.assign(true=study.contamination, lost=removed_and_lost(study, removed)[1])
    return stats[~study.is_blank]


def flags(label: str, some: Iterable[pd.DataFrame]) -> list[object]:
    stats = pd.concat(some)
    true, flagged = stats["true"], stats["note"] == "mostly-contamination"
    kinds = true > 0.5, true.between(0.1, 0.5), true < 0.1
    inside = true.between(stats["contamination-low"] - 1e-9, stats["contamination-high"] + 1e-9)
    return [
        label,
        *(f"{flagged[kind].sum()} of {kind.sum()}" for kind in kinds),
        (stats["contamination"] - true).abs().mean(),
        f"{inside.mean():.0%}",
        (stats["contamination-high"] - stats["contamination-low"]).mean(),
    ]


def all_leakage(rng: np.random.Generator) -> float:
    """Return the most that a clean stool loses to a blank that holds nothing but stools."""
    stools, worst = source_studies.load("series-cafe")[0].to_numpy(), 0.0
    for size, leaking, depth in product((3, 16), (1, 2, 3), (100, 1000, 20_000)):
        samples = rng.choice(stools, size, replace=False)
        blank = source_studies.draw(rng, 100 * samples[:leaking].sum(axis=0), depth)
        study = BlankStudy.of(samples, blank[None], samples)
        worst = max(worst, (ours(study).sum(axis=1) / study.counts.sum(axis=1)).max())
    return worst


def misled(rng: np.random.Generator, name: str, draws: int) -> list[float]:
    """Return the share of their own reads that clean samples lose in each draw."""
    drawn = (MISLEADING[name](rng) for _ in range(draws))
    return [lost_by_clean(each, ours(each)) for each in drawn]


def print_losses(label: str, lost: dict[str, list[float]]) -> None:
    """A rare draw loses far more than the rest, so a few draws do not show the risk."""
    summaries = {"Median": np.median, "Mean": np.mean, "Worst": np.max}
    rows = (
        [name, *(f"{of(each):.2%}" for of in summaries.values())] for name, each in lost.items()
    )
    print_table([label, *summaries], rows)


def report(seed: int) -> None:
    rng = np.random.default_rng(seed)
    spiked = spiked_designs(rng, 6)
    skin = {
        (name,): [studies.skin_beside_stool(rng, *plan) for _ in range(4)]
        for name, plan in SKIN.items()
    }
    dilutions = {(name,): [studies.public(folder)] for name, folder in DILUTIONS.items()}
    title, form = "Contaminant reads removed (and genuine reads lost)", "{:.0%} ({:.2%})"
    print_designs(title, ["Dilutions"], dilutions, removed_and_lost, form)
    print_designs(title, ["Kit on skin, beside stools"], skin, removed_and_lost, form)
    title = (
        "Mean L1 of contaminated samples (and the share of their own reads that clean ones lose)"
    )
    print_designs(title, ["Design", "Blanks", "Leakage"], spiked, errors, "{:.3f} ({:.1%})")

    print("The share that the mean sample loses (and the share of all their reads)\n")
    rows = [
        *losses("blanks-placenta", ("Placenta", "Saliva", "Vaginal Swab")),
        *losses("blanks-soil", ("soil or litter",), "motu9959"),
        *losses("blanks-plasma", ("plasma", "bacteria monoculture")),
    ]
    print_table(["Samples", *methods()], rows)

    series, spiked = ([*chain(*kind.values())] for kind in (dilutions, spiked))
    skin = {
        name: [judged(studies.skin_beside_stool(rng, *plan)) for _ in range(SKIN_DRAWS)]
        for name, plan in SKIN.items()
    }
    rows = [
        flags("Dilutions", map(judged, series)),
        flags("Dilutions, with concentrations", (judged(each, WITH_DNA) for each in series)),
        flags("Spiked", map(judged, spiked)),
        *(flags(f"Skin of {name}, beside stools", some) for name, some in skin.items()),
    ]
    columns = [
        "Flagged, of those over half",
        "Of those from 10 to 50%",
        "Of those under 10%",
        "Mean error",
        "Inside the interval",
    ]
    print_table(["Whole contamination", *columns, "Its mean width"], rows)
    print(f"To a blank that is all leakage, no clean stool loses over {all_leakage(rng):.1%}.\n")
    print(f"Genuine reads lost, over {SKIN_DRAWS} draws\n")
    lost = {name: [each["lost"].iloc[0] for each in some] for name, some in skin.items()}
    print_losses("Kit on skin, beside stools", lost)
    print(f"Own reads lost, over {MISLEADING_DRAWS} draws\n")
    print_losses("Blanks", {name: misled(rng, name, MISLEADING_DRAWS) for name in MISLEADING})
    if len(decontaminators.available()) < 3:
        print("Point DECONTAM_SOURCE and SCRUB_SOURCE to checkouts of those tools to compare.\n")


def card() -> dict[str, float]:
    """A few seconds' figures for `make constants`, on seeds that no reported figure uses."""
    rng, found = np.random.default_rng(1), {}
    for name, folder in DILUTIONS.items():
        study = studies.public(folder)
        found[f"{name}, %"] = 100 * removed_and_lost(study, ours(study))[0]
    study = studies.public(DILUTIONS["Staggered"])
    found["With concentrations, %"] = 100 * removed_and_lost(study, ours(study, WITH_DNA))[0]
    for name, kind in (("blanks-placenta", "Placenta"), ("blanks-soil", "soil or litter")):
        study, rows = studies.public(name), source_studies.load(name)[1]["design"] == kind
        found[f"{kind} loses, %"] = 100 * cleaned(study)[1]["share-removed"][rows.to_numpy()].mean()
    skin = [studies.skin_beside_stool(rng, *plan) for plan in SKIN.values()]
    scores = [
        removed_and_lost(each, ours(each, given)) for each in skin for given in ("", WITH_DNA)
    ]
    found["Skin: removed, %"], found["Skin: lost, %"] = 100 * np.mean(scores, axis=0)
    spiked = [errors(each, ours(each)) for (each,) in spiked_designs(rng, 1).values()]
    found["Spiked: L1"], found["Spiked: lost"] = np.mean(spiked, axis=0)
    found["All leakage: lost"] = all_leakage(rng)
    return found | {"Misled: lost": np.mean([misled(rng, name, 1) for name in MISLEADING])}


if __name__ == "__main__":
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--seed", type=int, default=101, help="tuning used seeds up to 100")
    report(parser.parse_args().seed)
