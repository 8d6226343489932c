#!/usr/bin/env bash
# From a reference and reads to taxa, sources and their reports.   Usage: demo.sh FOLDER
# Needs `pip install qiime-default-reference`, which holds Greengenes 13_8.
set -euo pipefail
examples=$(cd "$(dirname "$0")" && pwd)
mkdir -p "$1" && cd "$1"
greengenes() { python -c "import qiime_default_reference as gg; print(gg.get_reference_$1())"; }

echo "== 1. Import the reference, and train on it once"
qiime tools import --type 'FeatureData[Sequence]' \
  --input-path "$(greengenes sequences)" --output-path reference.qza
qiime tools import --type 'FeatureData[Taxonomy]' --input-format HeaderlessTSVTaxonomyFormat \
  --input-path "$(greengenes taxonomy)" --output-path reference-taxonomy.qza
qiime quikr train --i-reference-reads reference.qza \
  --i-reference-taxonomy reference-taxonomy.qza --p-jobs 0 --o-kmer-matrix matrix.qza

echo "== 2. Make reads whose truth is known. With reads of your own, skip to the import."
qiime quikr simulate --i-reference-reads reference.qza \
  --p-f-primer GTGYCAGCMGCCGCGGTAA --p-r-primer GGACTACNVGGGTWTCTAAT \
  --p-samples 4 --p-reads-per-sample 20000 --p-jobs 0 \
  --o-reads simulated.qza --o-expected expected.qza
qiime tools export --input-path simulated.qza --output-path fastq
rm fastq/MANIFEST fastq/metadata.yml

# Usage: mix NAME READS-OF-SAMPLE-1 ... READS-OF-SAMPLE-4
mix() {
  local name=$1 sample=0
  shift
  for reads in "$@"; do
    sample=$((sample + 1))
    gzip -dc fastq/sample-${sample}_*.gz | awk "NR <= 4 * $reads"
  done | gzip > "fastq/${name}_S0_L001_R1_001.fastq.gz"
}
mix A70-B30 7000 3000 0 0
mix B50-C50 0 5000 5000 0
mix A20-B20-C60 2000 2000 6000 0
mix A60-other40 6000 0 0 4000

{
  printf 'sample-id\tSourceSink\tEnv\n'
  printf '%s\tsource\t%s\n' sample-1 A sample-2 B sample-3 C
  printf '%s\tsink\t%s\n' sample-4 other
  printf '%s\tsink\tmixture\n' A70-B30 B50-C50 A20-B20-C60 A60-other40
} > metadata.tsv
qiime tools import --type 'SampleData[SequencesWithQuality]' \
  --input-format CasavaOneEightSingleLanePerSampleDirFmt --input-path fastq --output-path reads.qza

echo "== 3. Find each sample's taxa and each sink's sources"
qiime quikr track-sources --i-reads reads.qza --i-kmer-matrix matrix.qza \
  --m-sample-metadata-file metadata.tsv --p-jobs 0 \
  --o-table table.qza --o-taxonomy taxonomy.qza --o-stats stats.qza --o-summary summary.qzv \
  --o-mixing-proportions proportions.qza --o-uncertainty uncertainty.qza \
  --o-per-sink-assignments assignments.qza --o-sources-report sources.qzv

echo "== 4. Compare with the truth"
qiime quikr evaluate --i-expected expected.qza --i-expected-taxonomy reference-taxonomy.qza \
  --i-observed table.qza --i-observed-taxonomy taxonomy.qza --o-visualization errors.qzv
python "$examples/print_results.py"

echo "== 5. Write the raw reads of a made-up study, for docs/tutorial.md"
python "$examples/make_study.py" study

echo
echo "Open each report with 'qiime tools view':"
printf "  $PWD/%s\n" summary.qzv errors.qzv sources.qzv
