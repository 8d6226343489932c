import os
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from qiime2 import Artifact, Visualization
from skbio import DistanceMatrix

pytestmark = pytest.mark.debian_lane

EXAMPLES = Path(__file__).parents[2] / "examples"


def genus_errors(report, folder):
    Visualization.load(report).export_data(str(folder))
    return pd.read_csv(folder / "metrics.tsv", sep="\t").query("rank == 'genus'")["l1"]


def test_the_walkthrough_finds_the_taxa_and_the_sources(walkthrough, tmp_path):
    folder, output = walkthrough
    assert "Top genera of sample-1" in output
    assert {path.stem for path in folder.glob("*.qzv")} == {"summary", "errors", "sources", "pcoa"}
    assert genus_errors(folder / "errors.qzv", tmp_path).mean() < 0.12

    shares = Artifact.load(folder / "proportions.qza").view(pd.DataFrame)
    found = shares.loc[["A70-B30", "A60-other40"], ["A", "B", "C", "Unknown"]]
    np.testing.assert_allclose(found, [[0.7, 0.3, 0, 0], [0.6, 0, 0, 0.4]], atol=0.05)

    unifrac = Artifact.load(folder / "unifrac.qza").view(DistanceMatrix)
    assert unifrac["A70-B30", "sample-1"] < unifrac["A70-B30", "sample-2"]


def run_notebook(name, folder, check):
    """Run a notebook in a real kernel, with one more cell that checks what it left."""
    import nbclient
    import nbformat

    notebook = nbformat.read(EXAMPLES / name, 4)
    notebook.cells.append(nbformat.v4.new_code_cell(f"print({check})"))
    # The kernel may be killed while it holds the lock of the framework's cache, so it gets its own.
    client = nbclient.NotebookClient(notebook, resources={"metadata": {"path": str(folder)}})
    client.execute(env=os.environ | {"TMPDIR": str(folder)})
    return float(notebook.cells[-1].outputs[0].text)


def thin_greengenes(greengenes, folder):
    """Give the notebook a tenth of the reference, since the demo has run on all of it."""
    lines = Path(greengenes.get_reference_sequences()).read_text().splitlines(keepends=True)
    kept = (header + gene for header, gene in zip(lines[::20], lines[1::20], strict=True))
    (folder / "genes.fasta").write_text("".join(kept))
    (folder / "qiime_default_reference.py").write_text(
        "get_reference_sequences = lambda: 'genes.fasta'\n"
        f"get_reference_taxonomy = lambda: {greengenes.get_reference_taxonomy()!r}\n"
        f"get_reference_tree = lambda: {greengenes.get_reference_tree()!r}\n"
    )


def test_the_study_notebook(tmp_path):
    import qiime_default_reference as greengenes

    thin_greengenes(greengenes, tmp_path)
    check = "(proportions.view(pd.DataFrame) - shares).abs().max().max()"
    assert run_notebook("study.ipynb", tmp_path, check) < 0.05
    assert genus_errors(tmp_path / "errors.qzv", tmp_path / "report").mean() < 0.12


def test_the_arrays_notebook(tmp_path):
    assert run_notebook("arrays.ipynb", tmp_path, "abs(estimate.proportion - exact).max()") < 0.01
