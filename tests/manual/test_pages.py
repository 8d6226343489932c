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
from tests.manual import promises
from tests.synthetic import GENES, sequences_artifact, taxonomy_artifact

pytestmark = pytest.mark.debian_lane

ROOT = Path(__file__).parents[2]
PAGES = [ROOT / "README.md", ROOT / "CHANGELOG.md", *sorted((ROOT / "docs").rglob("*.md"))]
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
    members |= set(promises.members(folder)["reference"])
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
def test_a_page_gives_what_it_promises_on_the_demos_files(page, bash, demo_files, tmp_path):
    shutil.copytree(demo_files, tmp_path, dirs_exist_ok=True)
    before = {path: path.stat().st_mtime_ns for path in tmp_path.rglob("*.qz?")}
    printed = bash(blocks(page.read_text(), "bash"), tmp_path)
    if code := blocks(page.read_text(), "python"):
        printed += bash(f"'{sys.executable}' - <<'PYTHON'\n{code}\nPYTHON", tmp_path)
    made = [path for path in tmp_path.rglob("*.qz?") if before.get(path) != path.stat().st_mtime_ns]
    checked = promises.check_outputs(page.name, tmp_path, made)
    if page.name in promises.OF_PAGE:
        promises.OF_PAGE[page.name](tmp_path, printed)
    else:
        assert checked, f"Nothing that {page.name} makes is checked: add it to promises.py."


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    targets = re.findall(r"\]\((?!https?:)([^)#]+)", page.read_text())
    assert [target for target in targets if not (page.parent / target).exists()] == []


def trained_labels(quikr, folder):
    names = "reference.qza", "reference-taxonomy.qza"
    (matrix,) = quikr.train(*(Artifact.load(folder / name) for name in names))
    return matrix.view(Reference).labels


@pytest.mark.parametrize(
    ("sample", "count", "first_label"),
    [
        ("silva_subset.fa", 304, "Desulfuromonadales; Desulfuromonadaceae; Pelobacter"),
        ("rdp_example.fa", 6, "o__Polyporales; f__Sparassidaceae; g__Sparassis"),
        ("unite_general.fa", 50, "g__unidentified; s__Glomeromycota_sp"),
        ("dada2_example_train_set.fa.gz", 100, "Mycobacteriaceae; Mycobacterium"),
    ],
)
def test_a_download_imports_as_it_comes(
    quikr, bash, shared_data, tmp_path, sample, count, first_label
):
    data = (shared_data / "ref-format-samples" / sample).read_bytes()
    (tmp_path / "download.fasta.gz").write_bytes(data if ".gz" in sample else gzip.compress(data))
    bash(recipe("One file"), tmp_path)
    labels = trained_labels(quikr, tmp_path)
    assert len(labels) == count
    assert labels[0].endswith(first_label)


def test_the_recipe_for_greengenes(quikr, bash, shared_data, tmp_path):
    shutil.copy(shared_data / "ref-format-samples/gg_seq_example.fa", tmp_path / "greengenes.fasta")
    shutil.copy(shared_data / "ref-format-samples/gg_tax_example.txt", tmp_path / "greengenes.txt")
    bash(recipe("Sequences and a table"), tmp_path)
    labels = trained_labels(quikr, tmp_path)
    assert len(labels) == 50 and all(label.startswith("k__") for label in labels)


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
