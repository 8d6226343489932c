"""Print the demo's top genera and source shares beside the truth. Run it in the demo's folder."""

import pandas as pd
from qiime2 import Artifact


def genus_percentages(table, taxonomy):
    counts = Artifact.load(table).view(pd.DataFrame).loc["sample-1"]
    labels = Artifact.load(taxonomy).view(pd.Series)[counts.index]
    return 100 * counts.groupby(labels.str.extract("g__([^;]+)")[0]).sum() / counts.sum()


genera = pd.DataFrame(
    {
        "true %": genus_percentages("expected.qza", "reference-taxonomy.qza"),
        "found %": genus_percentages("table.qza", "taxonomy.qza"),
    }
)
print("\nTop genera of sample-1")
print(genera.fillna(0).nlargest(10, "true %").rename_axis(None).round(2).to_string())

print("\nSources found, in %. A mixture is named for its true shares; sample-4 is none of them.")
print((100 * Artifact.load("proportions.qza").view(pd.DataFrame)).round(1).to_string())
