"""run.py, with stand-ins for uv and the environment's Python that print how they were called."""

import shutil
import sys
from pathlib import Path

import pytest

from tests.support.processes import environment, run


@pytest.fixture
def script(tmp_path):
    for name in (".bootstrap/bin/uv", ".venv/bin/python"):
        (tmp_path / name).parent.mkdir(parents=True)
        (tmp_path / name).write_text('#!/bin/sh\necho "$@"\n')
        (tmp_path / name).chmod(0o700)
    return Path(shutil.copy(Path(__file__).parents[2] / "run.py", tmp_path))


@pytest.mark.parametrize(
    ("arguments", "command"),
    [
        ([], "styletwins demo"),
        (["--port", "9000"], "styletwins demo --port 9000"),
        (["key", "--rotate"], "styletwins key --rotate"),
    ],
)
def test_only_the_command_writes_to_standard_output(script, arguments, command):
    result = run([sys.executable, "-S", script, *arguments], environment())
    assert result.stdout == f"-Pm {command}\n"
    assert "--no-dev" in result.stderr


def test_the_tests_get_their_tools_and_arguments(script):
    result = run([sys.executable, "-S", script, "test", "-k", "twins"], environment())
    assert result.stdout.startswith("-Pm pytest")
    assert result.stdout.endswith("-k twins\n")
    assert "--no-dev" not in result.stderr


def test_a_failed_installation_runs_nothing(script):
    (script.parent / ".bootstrap/bin/uv").write_text("#!/bin/sh\nexit 2\n")
    result = run([sys.executable, "-S", script], environment(), check=False)
    assert (result.returncode, result.stdout) == (1, "")
    assert "Could not install" in result.stderr
