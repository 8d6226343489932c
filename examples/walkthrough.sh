#!/usr/bin/env bash
# The demo, and then its table in the rest of QIIME 2.   Usage: walkthrough.sh FOLDER
set -euo pipefail
"$(dirname "$0")/demo.sh" "$1"
cd "$1"

echo "== 6. The table is keyed by reference id, so the reference's own tree serves for UniFrac"
tree=$(python -c "import qiime_default_reference as gg; print(gg.get_reference_tree())")
qiime tools import --type 'Phylogeny[Rooted]' --input-path "$tree" --output-path tree.qza
qiime diversity-lib weighted-unifrac --i-table table.qza --i-phylogeny tree.qza \
  --o-distance-matrix unifrac.qza

echo "== 7. A PCoA like figure 6 of the Quikr paper: each mixture lies between its sources"
# Where q2-diversity is installed, `qiime diversity pcoa` does the same.
python - <<'PYTHON'
import qiime2
import skbio

distances = qiime2.Artifact.load("unifrac.qza").view(skbio.DistanceMatrix)
qiime2.Artifact.import_data("PCoAResults", skbio.stats.ordination.pcoa(distances)).save("pcoa.qza")
PYTHON
qiime emperor plot --i-pcoa pcoa.qza --m-metadata-file metadata.tsv --o-visualization pcoa.qzv
