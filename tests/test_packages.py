"""What we hand to users installs, and works away from this checkout."""

import shutil
import subprocess
import sys
import venv
from importlib.metadata import requires
from pathlib import Path
from zipfile import ZipFile

import pytest
import yaml
from packaging.requirements import Requirement

import q2_quikr

ROOT = Path(__file__).parents[1]

pytestmark = pytest.mark.debian_lane

MAIN_JOB = """
import sys
import pandas as pd
import q2_quikr
from q2_quikr.registration import example_data
from qiime2.plugins.quikr import actions

assert q2_quikr.__file__.startswith(sys.prefix), q2_quikr.__file__
(matrix,) = actions.train(example_data.reference_reads(), example_data.reference_taxonomy())
table, taxonomy, stats = actions.reconstruct(example_data.reads(), matrix)
assert table.view(pd.DataFrame).loc["keyboard"].sum() > 0
actions.summarize(table, taxonomy, stats).visualization.export_data("report")
"""


def run(*command, cwd=None):
    done = subprocess.run(list(map(str, command)), cwd=cwd, capture_output=True, text=True)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def wheel(tmp_path_factory):
    """Built from a copy, since setuptools would pack whatever an earlier build left behind."""
    folder = tmp_path_factory.mktemp("wheel")
    source = folder / "source"
    shutil.copytree(ROOT, source, ignore=shutil.ignore_patterns(".*", "build", "*.egg-info"))
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", folder, source)
    (built,) = folder.glob("*.whl")
    return built


@pytest.fixture(scope="module")
def git_url():
    if not (ROOT / ".git").exists():
        pytest.skip("this copy is not a git checkout")
    return f"git+{ROOT.as_uri()}"


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    package = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "q2_quikr").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name} == package


def lend_compiled_kernels(environment):
    """The wheel's install compiles its own. Kernels of other source files would be ignored."""
    (installed,) = environment.glob("lib/*/site-packages/q2_quikr")
    for cache in (ROOT / "q2_quikr").rglob("__pycache__"):
        shutil.copytree(cache, installed / cache.relative_to(ROOT / "q2_quikr"))


@pytest.mark.parametrize("package", ["wheel", "git_url"])
def test_a_clean_install_runs_the_main_job_and_a_report(package, request, tmp_path):
    # QIIME 2 is not on PyPI, so it comes from the base Python.
    venv.create(tmp_path / "env", system_site_packages=True, symlinks=True)
    python = tmp_path / "env" / "bin" / "python"
    # Debian's coverage is too old for numba to import beside.
    wanted = [request.getfixturevalue(package), "coverage>=7.2"]
    run(sys.executable, "-m", "pip", "--python", python, "install", "--no-compile", *wanted)
    if package == "git_url":
        lend_compiled_kernels(tmp_path / "env")
    run(python, "-c", MAIN_JOB, cwd=tmp_path)
    assert "keyboard" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")


def test_the_conda_recipe_renders_and_agrees_with_the_package():
    from rattler_build import Stage0Recipe, VariantConfig

    (variant,) = Stage0Recipe.from_file(ROOT / "recipe" / "recipe.yaml").render(VariantConfig())
    recipe = variant.recipe.to_dict()
    assert recipe["package"] == {"name": "q2-quikr", "version": q2_quikr.__version__}
    # In conda, `isa-l` is the C library, and the binding has a prefix.
    in_recipe = {
        Requirement(each.removeprefix("python-")) for each in recipe["requirements"]["run"]
    }
    in_package = {each for each in map(Requirement, requires("q2-quikr")) if not each.marker}
    assert in_package <= in_recipe
    assert {each.name for each in in_recipe - in_package} == {"python", "qiime2", "q2-types"}


@pytest.mark.parametrize(
    "path", sorted((ROOT / "environment-files").iterdir()), ids=lambda path: path.stem
)
def test_an_environment_file_installs_the_release_that_it_is_named_for(path):
    framework, distribution, epoch = path.stem.removeprefix("q2-quikr-").split("-")
    environment = yaml.safe_load(path.read_text())
    assert "name" not in environment
    assert environment["channels"][0].endswith(f"/{epoch}/{distribution}/released")
    metapackage, _, from_pip = environment["dependencies"]
    assert metapackage == f"{framework}-{distribution}"
    assert [(path.parent / each).resolve() for each in from_pip["pip"]] == [ROOT.resolve()]
