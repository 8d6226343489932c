"""Inputs for the reports, and reading what they wrote."""

import html
import re
from dataclasses import dataclass
from pathlib import Path

import biom
import numpy as np
import pandas as pd
from qiime2 import Artifact

from q2_quikr.plugin.types import denoising_stats, reconstruction_stats

AWKWARD = ["</script><b>x</b>", "a.b[0] \"c\" 'd'", "=1+1", "001", "1e5", "NA", "x_1"]


def table(samples, semantic_type="Frequency"):
    """Make a feature table from `{sample: {feature: count}}`."""
    frame = pd.DataFrame(samples, dtype=float).fillna(0)
    return matrix(frame.to_numpy().T, frame.columns, frame.index, semantic_type)


def matrix(counts, samples, features, semantic_type="Frequency"):
    view = biom.Table(counts.T, list(features), list(samples))
    return Artifact.import_data(f"FeatureTable[{semantic_type}]", view)


def taxonomy(labels, **columns):
    frame = pd.DataFrame({"Taxon": labels, **columns}).rename_axis("Feature ID")
    return Artifact.import_data("FeatureData[Taxonomy]", frame)


def stats(samples):
    """Make stats from `{sample: {column: value}}`; what is not given is 0."""
    return _stats("ReconstructionStats", reconstruction_stats.COLUMNS, samples)


def variant_stats(samples):
    return _stats("DenoisingStats", denoising_stats.COLUMNS, samples)


def _stats(kind, layout, samples):
    types = {name: kind for name, kind in layout.types.items() if name != "id"}
    blank = {name: "none" if kind is str else 0 for name, kind in types.items()}
    frame = pd.DataFrame([blank | given for given in samples.values()], list(samples))
    frame["reads"] = frame[list(layout.fates)].sum(axis=1)
    return Artifact.import_data(kind, frame.astype(types))


def study(samples, features=600):
    """Return sample names, sparse random counts, and a seven-rank label for each feature."""
    random = np.random.default_rng(0)
    weights = 1 / np.arange(1, features + 1)
    mixes = random.dirichlet(20 * weights / weights.sum(), samples)
    levels = list(zip("dpcofgs", (600, 150, 60, 30, 12, 3, 1), strict=True))
    labels = {
        f"f{number}": "; ".join(f"{p}__{p.upper()}taxon{number // size}" for p, size in levels)
        for number in random.permutation(features)
    }
    return [f"s{number}" for number in range(samples)], random.multinomial(5000, mixes), labels


@dataclass(frozen=True)
class Report:
    folder: Path

    def tsv(self, name):
        text = dict.fromkeys(["sample", "sink", "source", "taxon", "group"], str)
        path = self.folder / f"{name}.tsv"
        return pd.read_csv(path, sep="\t", dtype=text, keep_default_na=False, na_values=[""])

    @property
    def finding(self):
        return self._paragraphs('id="finding"')[0]

    @property
    def notices(self):
        return self._paragraphs('class="notice"')

    @property
    def methods(self):
        return self._paragraphs('id="methods-text"')[0]

    @property
    def references(self):
        return self._paragraphs('class="reference"')

    def _paragraphs(self, attribute):
        page = (self.folder / "index.html").read_text(encoding="utf-8")
        return list(map(html.unescape, re.findall(f"^ *<p {attribute}>(.*)</p>", page, re.M)))
