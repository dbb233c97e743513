"""What is installed: the command, the stubs, and the examples of the manual."""

import doctest
import importlib.metadata
import json
import re
import signal
import subprocess
import sys
import sysconfig
from pathlib import Path

import lagrangian as lg
import nbformat
import pytest
from nbclient import NotebookClient

ROOT = Path(__file__).parents[2]
COMMAND = Path(sysconfig.get_path("scripts"), "lagrange")


def answer(*arguments):
    return json.loads(subprocess.run([COMMAND, *arguments, "--json"], capture_output=True, check=True).stdout)


def test_it_needs_only_numpy():
    assert [re.match(r"\w+", need)[0] for need in importlib.metadata.requires("lagrangian")] == ["numpy"]
    program = "import sys, lagrangian as lg; lg.example('hoop').simulate()._repr_html_(); print(*sys.modules)"
    imported = subprocess.check_output([sys.executable, "-c", program], text=True).split()
    assert "numpy" in imported and not {"pandas", "scipy", "sympy"} & set(imported)


def test_the_command_and_the_package_agree_to_the_last_bit():
    model = lg.example("double_pendulum")
    assert answer("simulate", "double_pendulum")["state"] == {
        name: model.simulate().end[name] for name in model.state_names
    }
    assert answer("linearize", "double_pendulum")["A"] == model.linearize().A.tolist()
    assert answer("derive", "double_pendulum")["equations"] == model.derive().equations


def test_the_command_has_its_exit_statuses():
    wrong = ["check", "-e", "T = dot(x)^2, expect ddot(x) = 1"]
    calls = [["--version"], wrong, ["eval", "nowhere.lag"], ["--no-such-option"]]
    assert [subprocess.run([COMMAND, *call], capture_output=True, check=False).returncode for call in calls] == [
        0,
        1,
        2,
        2,
    ]


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_the_command_keeps_its_rows_after_a_signal(tmp_path, number):
    arguments = ["simulate", "simple_pendulum", "--until", "1e6", "--out", "-", "--events", tmp_path / "events.json"]
    with subprocess.Popen([COMMAND, *arguments], stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True) as process:
        for _ in range(100):
            process.stdout.readline()
        process.send_signal(number)
        message = process.communicate()[1]
    assert process.returncode == 1 and "interrupted" in message and "Traceback" not in message
    assert json.loads((tmp_path / "events.json").read_text())["rows"][0][:2] == ["low", "crossing"]


def test_the_stubs_pass_stubtest(tmp_path):
    command = [sys.executable, "-m", "mypy.stubtest", "lagrangian"]
    result = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True, check=False)
    assert result.returncode == 0, result.stdout + result.stderr


@pytest.mark.parametrize("page", ["README.md", "docs/python.md"])
def test_the_manuals_examples_run(page, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    blocks = re.findall(r"```python\n(.*?)```", (ROOT / page).read_text(encoding="utf-8"), re.DOTALL)
    assert blocks
    exec("\n".join(blocks), {})  # noqa: S102


def test_the_docstrings_example_runs():
    assert doctest.testmod(lg) == (0, 4)


def test_the_notebook_runs_and_shows_mathematics_and_an_animation(tmp_path):
    notebook = nbformat.read(ROOT / "examples/tour.ipynb", as_version=4)
    NotebookClient(notebook, kernel_name="python3", resources={"metadata": {"path": tmp_path}}).execute()
    shown = [output.get("data", {}) for cell in notebook.cells for output in cell.get("outputs", [])]
    assert {"text/latex", "text/markdown", "image/png"} <= {kind for data in shown for kind in data}
    pages = "".join(data.get("text/html", "") for data in shown)
    assert "<math" in pages and "<iframe" in pages
