import atexit
import os
import shutil
import subprocess
import tempfile
from pathlib import Path

import pytest

from tests import cli_server
from tests.reports.artifacts import Report

ROOT = Path(__file__).parents[1]

# It needs an environment of its own, and runs with `make test-galaxy`.
collect_ignore = ["test_galaxy.py"]

# A test runs in both lanes, since the two frameworks and pandas versions differ. These folders test
# kernels, which need the current lane's bounds checks and gain little from a second run.
KERNEL_TESTS = [
    ROOT / "tests" / name
    for name in ("composition", "evaluation", "library", "runtime", "variants")
]


def pytest_configure():
    """The framework locks one cache in the temporary folder, so each lane gets its own folder."""
    tempfile.tempdir = os.environ["TMPDIR"] = tempfile.mkdtemp(prefix="quikr-")
    atexit.register(shutil.rmtree, tempfile.tempdir, ignore_errors=True)


@pytest.hookimpl(tryfirst=True)
def pytest_collection_modifyitems(items):
    for item in items:
        if item.path.parent in KERNEL_TESTS and not item.get_closest_marker("debian_lane"):
            item.add_marker(pytest.mark.current_lane)


@pytest.fixture(scope="session")
def shared_data():
    """The folder of public data, which is not part of the repository."""
    folder = ROOT.parent / "shared" / "data"
    if not folder.is_dir():
        reason = f"the public data is not in {folder}"
        pytest.fail(reason) if os.environ.get("CI") else pytest.skip(reason)
    return folder


@pytest.fixture(scope="session")
def quikr():
    """The plugin's actions, as the Artifact API offers them."""
    from qiime2.plugins import quikr

    return quikr.actions


@pytest.fixture
def export(tmp_path_factory):
    def exported(results):
        folder = tmp_path_factory.mktemp("report")
        results.visualization.export_data(folder)
        return Report(folder)

    return exported


@pytest.fixture(scope="session")
def cli_environment(tmp_path_factory):
    """The CLI caches its list of actions by version, so each test run gets its own cache."""
    return os.environ | {"XDG_CONFIG_HOME": str(tmp_path_factory.mktemp("config"))}


@pytest.fixture(scope="session")
def quick_environment(cli_environment, tmp_path_factory):
    """An environment whose `qiime` runs the real CLI in a process that has its imports done."""
    with cli_server.serving(tmp_path_factory.mktemp("cli"), cli_environment) as environment:
        yield environment


@pytest.fixture(scope="session")
def qiime(quick_environment):
    """Run the `qiime` command."""

    def run(*arguments, check=True):
        command = ["qiime", *map(str, arguments)]
        done = subprocess.run(command, capture_output=True, text=True, env=quick_environment)
        assert not check or done.returncode == 0, done.stderr
        return done

    return run
