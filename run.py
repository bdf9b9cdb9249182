"""Install the locked dependencies, then run StyleTwins. Needs only Python 3.11 or newer.

python3 run.py             serve the demo shop
python3 run.py test [...]  run the tests, passing on any arguments to pytest
python3 run.py ARGS        run `styletwins ARGS`
"""

import os
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parent
BOOTSTRAP = ROOT / ".bootstrap"
ENVIRONMENT = ROOT / ".venv"
UV_REQUIREMENT = "uv>=0.14,<0.15"


def run_or_exit(command: "list[str | Path]", problem: str) -> None:
    # Standard output belongs to the command that follows, as in KEY=$(python3 run.py key).
    if subprocess.call(command, stdout=sys.stderr) != 0:
        sys.exit(problem)


def install_uv() -> Path:
    """Put uv into an environment of its own, since a system's Python may refuse packages."""
    uv = BOOTSTRAP / "bin" / "uv"
    if not uv.exists():
        run_or_exit(
            [sys.executable, "-m", "venv", "--clear", BOOTSTRAP],
            "Could not make a virtual environment. On Debian and Ubuntu, install python3-venv.",
        )
        run_or_exit(
            [BOOTSTRAP / "bin" / "python", "-m", "pip", "install", "--quiet", UV_REQUIREMENT],
            "Could not install uv from PyPI.",
        )
    return uv


def install_project(with_tests: bool) -> None:
    os.environ["UV_PROJECT_ENVIRONMENT"] = str(ENVIRONMENT)
    os.environ.pop("VIRTUAL_ENV", None)
    command: list[str | Path] = [install_uv(), "sync", "--project", ROOT, "--frozen", "--inexact"]
    if ENVIRONMENT.exists():
        command.append("--quiet")
    else:
        command += ["--python", sys.executable]
    if not with_tests:
        command.append("--no-dev")
    run_or_exit(command, "Could not install the dependencies.")


def main(arguments: "list[str]") -> None:
    if sys.version_info < (3, 11):  # noqa: UP036
        sys.exit("StyleTwins needs Python 3.11 or newer.")
    if os.name != "posix":
        sys.exit("StyleTwins runs on Linux and macOS. On Windows, use WSL.")
    testing = arguments[:1] == ["test"]
    install_project(with_tests=testing)
    if testing:
        os.chdir(ROOT)
        command = ["pytest", "--numprocesses=auto", "--maxprocesses=4", "--dist=loadfile"]
        command += arguments[1:]
    elif not arguments or arguments[0].split("=")[0] in ("--port", "--host"):
        command = ["styletwins", "demo", *arguments]
    else:
        command = ["styletwins", *arguments]
    # Replacing this process lets signals reach the command itself.
    python = str(ENVIRONMENT / "bin" / "python")
    os.execv(python, [python, "-Pm", *command])


if __name__ == "__main__":
    main(sys.argv[1:])
