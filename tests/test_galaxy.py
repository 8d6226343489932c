"""The plugin under the real q2galaxy. docs/galaxy.md says how to run these."""

import json
import os
import subprocess
import sys
from pathlib import Path
from xml.etree import ElementTree

import pandas as pd
import pytest
from qiime2 import Artifact, Visualization
from qiime2.sdk import PluginManager

from q2_quikr.plugin import example_data

ACTIONS = PluginManager().plugins["quikr"].actions
# The first two reject q2galaxy's own markup. The third calls an outside site.
SKIPPED_RULES = "InputsDataOptionsFilterAttribFiltersType,InputsDataOptionsFiltersRef,BioToolsValid"
NO_DATASET = {"source_path": None, "staging_path": None}


def run(*command, cwd):
    # q2galaxy only needs a folder with conda-meta in it, so conda itself is optional.
    (cwd / "conda-meta").mkdir(exist_ok=True)
    environment = {"CONDA_PREFIX": str(cwd)} | dict(os.environ)
    done = subprocess.run(command, cwd=cwd, env=environment, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr


def q2galaxy(*arguments, cwd):
    run(sys.executable, "-m", "q2galaxy", *arguments, cwd=cwd)


@pytest.fixture(scope="module")
def tools(tmp_path_factory):
    folder = tmp_path_factory.mktemp("galaxy")
    q2galaxy("template", "plugin", "quikr", ".", cwd=folder)
    return folder / "suite_qiime2__quikr"


def dataset(path):
    return {"source_path": str(path), "staging_path": path.name}


def run_tool(action, folder, **inputs):
    """Run an action from the file of inputs that Galaxy would write."""
    (folder / "inputs.json").write_text(json.dumps(inputs))
    q2galaxy("run", "quikr", action, "inputs.json", cwd=folder)


@pytest.mark.parametrize("name", ACTIONS)
def test_every_action_renders_with_its_parameters_tests_and_citations(tools, name):
    tool = ElementTree.parse(tools / f"qiime2__quikr__{name}.xml")
    signature = ACTIONS[name].signature
    rendered = {element.get("name") for element in tool.iterfind("inputs//*")}
    assert {*signature.inputs, *signature.parameters} <= rendered
    assert {element.get("name") for element in tool.find("outputs")} == set(signature.outputs)
    assert len(tool.findall("tests/test")) == len(ACTIONS[name].examples) > 0
    assert tool.findall("citations/citation")


def test_the_tools_pass_the_lint(tools):
    run("planemo", "lint", "--fail_level", "error", "--skip", SKIPPED_RULES, tools, cwd=tools)


def saved(folder, *names):
    """Save the example study's artifacts, and describe them as Galaxy does."""
    return {
        name: dataset(Path(getattr(example_data, name)().save(str(folder / name))))
        for name in names
    }


def frame(path):
    return Artifact.load(path).view(pd.DataFrame)


def test_train_and_reconstruct_give_what_the_api_gives(quikr, tmp_path):
    reference = saved(tmp_path, "reference_reads", "reference_taxonomy")
    run_tool("train", tmp_path, k=6, f_primer=None, **reference)
    matrix = dataset(tmp_path / "kmer_matrix.qza")
    run_tool("reconstruct", tmp_path, kmer_matrix=matrix, **saved(tmp_path, "reads"))

    (trained,) = quikr.train(example_data.reference_reads(), example_data.reference_taxonomy())
    expected = quikr.reconstruct(example_data.reads(), trained).table.view(pd.DataFrame)
    pd.testing.assert_frame_equal(frame(tmp_path / "table.qza"), expected)


def test_variants_and_their_names_are_what_the_api_gives(quikr, tmp_path):
    inputs = saved(tmp_path, "reads", "kmer_matrix")
    expected = quikr.profile_variants(example_data.reads(), example_data.kmer_matrix())
    table, names = (output.view(pd.DataFrame) for output in (expected.table, expected.taxonomy))

    run_tool("denoise", tmp_path, reads=inputs["reads"], kmer_matrix=NO_DATASET, trunc_len=None)
    pd.testing.assert_frame_equal(frame(tmp_path / "table.qza"), table)
    variants = dataset(tmp_path / "representative_sequences.qza")
    run_tool("classify", tmp_path, reads=variants, kmer_matrix=inputs["kmer_matrix"])
    pd.testing.assert_frame_equal(frame(tmp_path / "classification.qza"), names)

    (whole := tmp_path / "pipeline").mkdir()
    run_tool("profile_variants", whole, **inputs, f_primer=None, confidence=0.5)
    pd.testing.assert_frame_equal(frame(whole / "table.qza"), table)
    pd.testing.assert_frame_equal(frame(whole / "taxonomy.qza"), names)


def test_a_surveys_layout_goes_into_a_pooled_denoising(quikr, tmp_path):
    run_tool("survey", tmp_path, kmer_matrix=NO_DATASET, **saved(tmp_path, "reads"))
    inputs = {"reads": dataset(tmp_path / "reads.qza"), "layout": dataset(tmp_path / "layout.qza")}
    run_tool("denoise", tmp_path, kmer_matrix=NO_DATASET, pooling="study", **inputs)
    expected = quikr.denoise(example_data.reads(), pooling="study").table
    assert frame(tmp_path / "table.qza").equals(expected.view(pd.DataFrame))


def test_gibbs_gives_what_the_api_gives(quikr, tmp_path):
    metadata = example_data.sample_metadata()
    metadata.save(str(tmp_path / "metadata.tsv"))
    run_tool(
        "gibbs",
        tmp_path,
        **saved(tmp_path, "feature_table"),
        sample_metadata=[{"type": "tsv", "source": dataset(tmp_path / "metadata.tsv")}],
        preset="tuned",
        alpha1=None,
        group_column=None,
    )
    expected = quikr.gibbs(example_data.feature_table(), metadata).mixing_proportions
    pd.testing.assert_frame_equal(
        frame(tmp_path / "mixing_proportions.qza"), expected.view(pd.DataFrame)
    )


def test_decontaminate_gives_what_the_api_gives_and_its_report_runs(quikr, tmp_path):
    metadata = example_data.sample_metadata()
    metadata.save(str(tmp_path / "metadata.tsv"))
    controls = {"control_column": "Env", "control_value": "skin"}
    run_tool(
        "decontaminate",
        tmp_path,
        **saved(tmp_path, "feature_table"),
        sample_metadata=[{"type": "tsv", "source": dataset(tmp_path / "metadata.tsv")}],
        **controls,
        batch_column=None,
    )
    expected = quikr.decontaminate(example_data.feature_table(), metadata, **controls)
    pd.testing.assert_frame_equal(frame(tmp_path / "table.qza"), expected.table.view(pd.DataFrame))

    outputs = {name: dataset(tmp_path / f"{name}.qza") for name in ("table", "removed", "stats")}
    run_tool("plot_contaminants", tmp_path, **outputs, taxonomy=NO_DATASET)
    Visualization.load(tmp_path / "visualization.qzv").export_data(tmp_path / "report")
    assert "keyboard" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")


def test_a_report_runs_with_its_optional_fields_left_empty(tmp_path):
    (table,) = saved(tmp_path, "feature_table").values()
    run_tool(
        "evaluate",
        tmp_path,
        expected=table,
        observed=table,
        expected_taxonomy=NO_DATASET,
        other_observed=[NO_DATASET],
        names=[],
    )
    Visualization.load(tmp_path / "visualization.qzv").export_data(tmp_path / "report")
    assert pd.read_csv(tmp_path / "report" / "metrics.tsv", sep="\t")["l1"].tolist() == [0] * 4
