"""Every `bash` and `python` block of the manual runs. `console` blocks are only shown."""

import gzip
import re
import shutil
import sys
from pathlib import Path

import biom
import numpy as np
import pytest
from qiime2 import Artifact, Metadata

from q2_quikr.sequences.reference import Reference
from tests.synthetic import GENES, sequences_artifact, taxonomy_artifact

pytestmark = pytest.mark.debian_lane

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").glob("*.md"))]
RECIPES = ROOT / "docs" / "references.md"


def blocks(text, language):
    return "\n".join(re.findall(rf"^```{language}\n(.*?)^```", text, re.DOTALL | re.MULTILINE))


def recipe(heading):
    (section,) = [each for each in RECIPES.read_text().split("\n## ") if each.startswith(heading)]
    return blocks(section, "bash")


@pytest.fixture(scope="module")
def demo_files(quikr, walkthrough, tmp_path_factory):
    """The demo's files, with Greengenes cut down to the samples' members to save time."""
    folder = shutil.copytree(walkthrough[0], tmp_path_factory.mktemp("pages") / "demo")
    members = set(Artifact.load(folder / "expected.qza").view(biom.Table).ids("observation"))
    whole = Artifact.load(folder / "matrix.qza").view(Reference)
    kept = {name: place for place, name in enumerate(whole.ids) if name in members}
    texts = whole.sequences.take(kept.values()).to_text()
    reference = sequences_artifact(dict(zip(kept, texts, strict=True)))
    taxonomy = taxonomy_artifact({name: whole.labels[place] for name, place in kept.items()})
    reference.save(str(folder / "reference.qza"))
    taxonomy.save(str(folder / "reference-taxonomy.qza"))
    quikr.train(reference, taxonomy).kmer_matrix.save(str(folder / "matrix.qza"))
    return folder


@pytest.mark.parametrize(
    "page",
    [page for page in PAGES if page != RECIPES and re.search("```(bash|python)", page.read_text())],
    ids=lambda page: page.name,
)
def test_the_commands_of_a_page_run_on_the_demos_files(page, bash, demo_files, tmp_path):
    shutil.copytree(demo_files, tmp_path, dirs_exist_ok=True)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}
    printed = bash(blocks(page.read_text(), "bash"), tmp_path)
    if code := blocks(page.read_text(), "python"):
        printed += bash(f"'{sys.executable}' - <<'PYTHON'\n{code}\nPYTHON", tmp_path)
    assert printed or before != {path: path.stat().st_mtime_ns for path in tmp_path.iterdir()}


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


@pytest.mark.parametrize(
    ("heading", "files", "count", "first_label"),
    [
        ("SILVA", {"silva.fasta": "silva_subset.fa"}, 304, "Desulfuromonadaceae;Pelobacter"),
        (
            "GTDB",
            {"gtdb.fasta": "gtdb-seqs.fasta", "gtdb.tsv": "gtdb-tax.tsv"},
            4,
            "g__Nanoarchaeum;s__Nanoarchaeum equitans",
        ),
        (
            "Greengenes",
            {"greengenes.fasta": "gg_seq_example.fa", "greengenes.txt": "gg_tax_example.txt"},
            50,
            "; s__",
        ),
        ("RDP", {"rdp.fasta": "rdp_example.fa"}, 6, "Polyporales;Sparassidaceae;Sparassis;"),
        ("UNITE", {"unite.fasta": "unite_general.fa"}, 50, "g__unidentified;s__Glomeromycota_sp"),
        ("DADA2", {"dada2.fasta": "dada2_example_train_set.fa.gz"}, 100, ";Mycobacterium;"),
    ],
)
def test_a_recipe_imports_its_database(
    quikr, bash, shared_data, tmp_path, heading, files, count, first_label
):
    for name, sample in files.items():
        data = (shared_data / "ref-format-samples" / sample).read_bytes()
        (tmp_path / name).write_bytes(gzip.decompress(data) if sample.endswith(".gz") else data)
    bash(recipe(heading), tmp_path)
    names = "reference.qza", "reference-taxonomy.qza"
    (matrix,) = quikr.train(*(Artifact.load(tmp_path / name) for name in names))
    labels = matrix.view(Reference).labels
    assert len(labels) == count
    assert labels[0].endswith(first_label)


def test_the_recipe_for_a_taxmap(quikr, bash, shared_data, tmp_path):
    shutil.copy(shared_data / "ref-format-samples" / "silva_taxamap.tsv", tmp_path / "taxmap.tsv")
    bash(recipe("A SILVA taxmap"), tmp_path)
    sequences = sequences_artifact({"A16379.1.1485": GENES["r0"]})
    (matrix,) = quikr.train(sequences, Artifact.load(tmp_path / "reference-taxonomy.qza"))
    assert matrix.view(Reference).labels[0].endswith("Pasteurellaceae;Haemophilus;")


def test_the_recipe_for_an_untidy_file_gives_the_clean_matrix(bash, tmp_path):
    genes = [GENES["r0"], GENES["r9"]]
    untidy = f">a x-y\n..{genes[0].lower().replace('t', 'u')}--\n\n>b\n{' '.join(genes[1])}\n"
    (tmp_path / "untidy.fasta").write_bytes(untidy.replace("\n", "\r\n").encode())
    (tmp_path / "taxonomy.tsv").write_text("Feature ID\tTaxon\na\tA\nb\tB\n")
    taxonomy = Artifact.import_data("FeatureData[Taxonomy]", str(tmp_path / "taxonomy.tsv"))
    taxonomy.save(str(tmp_path / "reference-taxonomy.qza"))
    bash(recipe("Any other") + recipe("Training"), tmp_path)
    matrix = Artifact.load(tmp_path / "matrix.qza")
    assert matrix.view(Reference).sequences.to_text() == genes
    np.testing.assert_array_equal(matrix.view(Metadata).to_dataframe()["kept"], [2])
