import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[2]


@pytest.fixture(scope="session")
def bash(quick_environment):
    """Run a script in a folder, and return what it printed."""

    def run(script, folder):
        command = ["bash", "-euo", "pipefail", "-c", script]
        done = subprocess.run(
            command, cwd=folder, env=quick_environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


@pytest.fixture(scope="session")
def walkthrough(bash, tmp_path_factory):
    """The folder that the walk-through, which starts with the demo, has run in; and its output."""
    folder = tmp_path_factory.mktemp("walkthrough")
    return folder, bash(f"examples/walkthrough.sh '{folder}'", ROOT)
