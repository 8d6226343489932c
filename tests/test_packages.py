"""What we hand to users installs, and works away from this checkout."""

import os
import re
import shutil
import subprocess
import sys
from functools import partial
from importlib.metadata import PathDistribution
from pathlib import Path
from zipfile import Path as ZipPath
from zipfile import ZipFile

import pytest
import yaml
from packaging.requirements import Requirement

import q2_quikr

ROOT = Path(__file__).parents[1]
MANUAL = (ROOT / "docs" / "install.md").read_text()
BASE_PYTHON = str(Path(sys.base_prefix, "bin", "python3"))

pytestmark = pytest.mark.debian_lane

MAIN_JOB = """
import sys
import pandas as pd
import q2_quikr
from q2_quikr.plugin import example_data
from qiime2.plugins.quikr import actions

assert q2_quikr.__file__.startswith(sys.prefix), q2_quikr.__file__
reference = example_data.reference_reads(), example_data.reference_taxonomy()
(matrix,) = actions.train(*reference, f_primer=example_data.F_PRIMER)
table, taxonomy, stats = actions.reconstruct(example_data.reads(), matrix)
assert table.view(pd.DataFrame).loc["keyboard"].sum() > 0
actions.summarize(table, taxonomy, stats).visualization.export_data("report")
"""


def run(*command, **options):
    done = subprocess.run(list(map(str, command)), capture_output=True, text=True, **options)
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def source(tmp_path_factory):
    """A repository of these files alone, since setuptools packs what an earlier build left."""
    folder = tmp_path_factory.mktemp("package") / "source"
    left_out = shutil.ignore_patterns(".*", "build", "*.egg-info", "__pycache__")
    shutil.copytree(ROOT, folder, ignore=left_out)
    git = ["git", "-c", "user.name=test", "-c", "user.email=test@example.org", "-C", folder]
    for arguments in (["init"], ["add", "."], ["commit", "--no-gpg-sign", "--message", "All"]):
        run(*git, *arguments)
    return folder


@pytest.fixture(scope="module")
def wheel(source):
    run(sys.executable, "-m", "pip", "wheel", "--no-deps", "--wheel-dir", source.parent, source)
    (built,) = source.parent.glob("*.whl")
    return built


def test_the_wheel_holds_the_whole_package_and_nothing_else(wheel):
    package = {
        path.relative_to(ROOT).as_posix()
        for path in (ROOT / "q2_quikr").rglob("*")
        if path.is_file() and "__pycache__" not in path.parts
    }
    assert {name for name in ZipFile(wheel).namelist() if ".dist-info/" not in name} == package


def lend_compiled_kernels(installed):
    """All but one small module's, which shows that an install can compile its own."""
    kernels = list((ROOT / "q2_quikr").rglob("*.nbc"))
    for kernel in (each for each in kernels if not each.name.startswith("primers.")):
        copy = installed / kernel.relative_to(ROOT / "q2_quikr")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copy(kernel, copy)


def test_the_manuals_commands_install_a_wheel_and_a_git_url(source, wheel, tmp_path):
    (commands,) = re.findall(r"```console\n(/usr/bin/python3 -m venv.*?)```", MANUAL, re.DOTALL)
    make_venv, install, *checks = commands.replace("/usr/bin/python3", BASE_PYTHON).splitlines()
    # Settings, so that the commands stay as they are printed.
    environment = {"PIP_NO_COMPILE": "0", "PYTHONPATH": "", "XDG_CONFIG_HOME": str(tmp_path)}
    shell = partial(run, "bash", "-ec", cwd=tmp_path, env=os.environ | environment)
    shell(make_venv)
    python = tmp_path / "quikr-env" / "bin" / "python"
    for package in (wheel, f"git+{source.as_uri()}"):
        shell(install.replace(wheel.name, str(package)))
        (installed,) = tmp_path.glob("quikr-env/lib/*/site-packages/q2_quikr")
        lend_compiled_kernels(installed)
        shell(f'{python} -c "$0"', MAIN_JOB)
        assert "keyboard" in (tmp_path / "report" / "index.html").read_text(encoding="utf-8")
        assert list(installed.rglob("shortlist.*.nbc"))
        if package == wheel:
            assert "reconstruct" in shell("\n".join(checks))
            run(python, "-m", "pip", "uninstall", "--yes", "q2-quikr")
            shutil.rmtree(installed, ignore_errors=True)
            shutil.rmtree(tmp_path / "report")


def test_the_conda_recipe_renders_and_agrees_with_the_package(wheel):
    from rattler_build import Stage0Recipe, VariantConfig

    (variant,) = Stage0Recipe.from_file(ROOT / "recipe" / "recipe.yaml").render(VariantConfig())
    recipe = variant.recipe.to_dict()
    assert recipe["package"] == {"name": "q2-quikr", "version": q2_quikr.__version__}
    # In conda, `isa-l` is the C library, and the binding has a prefix.
    in_recipe = {
        Requirement(each.removeprefix("python-")) for each in recipe["requirements"]["run"]
    }
    built = PathDistribution(ZipPath(wheel, f"q2_quikr-{q2_quikr.__version__}.dist-info/"))
    in_package = {each for each in map(Requirement, built.requires) if not each.marker}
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
