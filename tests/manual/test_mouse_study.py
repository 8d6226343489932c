"""A real study through the CLI, and its outputs through the rest of QIIME 2."""

import pandas as pd
import pytest
from qiime2 import Artifact
from skbio import DistanceMatrix
from skbio.stats.distance import permanova

pytestmark = pytest.mark.debian_lane

COMMANDS = """
qiime tools import --type 'SampleData[SequencesWithQuality]' --input-path "$study/reads" \
  --input-format CasavaOneEightSingleLanePerSampleDirFmt --output-path reads.qza
qiime quikr reconstruct --i-reads reads.qza --i-kmer-matrix "$demo/matrix.qza" \
  --o-table table.qza --o-taxonomy taxonomy.qza --o-stats stats.qza
qiime taxa barplot --i-table table.qza --i-taxonomy taxonomy.qza \
  --m-metadata-file "$study/sample-metadata.tsv" --o-visualization bars.qzv
qiime metadata tabulate --m-input-file stats.qza --o-visualization stats.qzv
qiime diversity-lib weighted-unifrac --i-table table.qza --i-phylogeny "$demo/tree.qza" \
  --o-distance-matrix unifrac.qza
"""


def test_early_and_late_samples_differ_as_published(bash, walkthrough, shared_data, tmp_path):
    study = shared_data / "study-miseq-sop-mouse"
    bash(f"study='{study}' demo='{walkthrough[0]}'\n{COMMANDS}", tmp_path)
    stats = Artifact.load(tmp_path / "stats.qza").view(pd.DataFrame)
    assert (len(stats), stats["reads"].sum()) == (13, 69_621)
    assert stats["assigned"].sum() > 0.999 * 69_621

    time = pd.read_csv(study / "sample-metadata.tsv", sep="\t", index_col=0)["time"]
    unifrac = Artifact.load(tmp_path / "unifrac.qza").view(DistanceMatrix)
    assert permanova(unifrac, list(time[list(unifrac.ids)]), permutations=0)["test statistic"] > 4.5
