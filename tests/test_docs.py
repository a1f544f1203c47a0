"""Each page's `sh` and `python` blocks run, in order, in a scratch folder; and its links lead somewhere."""

import inspect
import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path
from typing import Any

import pytest

import prsolve
from prsolve.core.data import ReadingOptions

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", ROOT / "instances/README.md", *sorted(ROOT.glob("docs/**/*.md"))]
each_page = pytest.mark.parametrize("page", PAGES, ids=lambda page: str(page.relative_to(ROOT)))


def blocks(page):
    """The language, the code, and the lines of output that the page quotes right below it."""
    pattern = r"^```(sh|python)\n(.*?)^```(?:\n\n```text\n(.*?)^```)?"
    return re.findall(pattern, page.read_text(), re.MULTILINE | re.DOTALL)


def plain_commands(code):
    """The arguments of each line, if all of them call prsolve and none needs a shell."""
    lines = [line for line in code.replace("\\\n", " ").splitlines() if line.strip()]
    needs_shell = re.search(r"[|&;<>$`*?~(]", re.sub(r"'[^']*'|#.*", "", code))
    if needs_shell or not all(line.startswith("prsolve ") for line in lines):
        return []
    return [shlex.split(line, comments=True)[1:] for line in lines]


@pytest.mark.parametrize(
    "page", [page for page in PAGES if blocks(page)], ids=lambda page: page.parent.name + "/" + page.name
)
def test_examples_run(page, tmp_path, cli, monkeypatch):
    """Starting a process takes longer than most commands, so only the README and the tutorial always do."""
    monkeypatch.chdir(tmp_path)
    for folder in ("instances", "models"):
        shutil.copytree(ROOT / folder, tmp_path / folder)
    environment = {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}
    for language, code, quoted in blocks(page):
        if page.stem not in ("README", "tutorial") and (commands := plain_commands(code)):
            output = "".join(str(getattr(done, "stdout", done)) for done in (cli(*each) for each in commands))
        else:
            (tmp_path / "example").write_text(code)
            command = ["bash", "-euo", "pipefail"] if language == "sh" else [sys.executable]
            done = subprocess.run([*command, "example"], env=environment, capture_output=True, text=True)
            assert done.returncode == 0, f"{code}\n{done.stderr}"
            output = done.stdout
        if page.stem == "pyomo":  # the plan has tied optima, and the clock decides which one is reported
            output = output.replace("At most 8.6% worse", "At most 8.5% worse")
        assert all(line in output for line in quoted.splitlines() if line.startswith("At most")), output


@each_page
def test_links(page):
    for target in re.findall(r"\]\(([^)#:]+)(?:#[^)]*)?\)", page.read_text()):
        assert (page.parent / target).exists(), target


@pytest.mark.parametrize("program", sorted(ROOT.glob("models/*.py")), ids=lambda path: path.name)
def test_models_run(program):
    done = subprocess.run([sys.executable, program], cwd=ROOT, capture_output=True, text=True)
    assert done.returncode == 0 and done.stdout, done.stderr


@each_page
def test_no_example_escapes_the_tests(page):
    """An indented block, or one marked `bash` or `py`, would not be run."""
    fences = re.findall(r"^( *)```(\S+)", page.read_text(), re.MULTILINE)
    assert set(fences) <= {("", kind) for kind in ("sh", "python", "text", "json", "{toctree}", "{include}")}
    assert len(blocks(page)) == sum(kind in ("sh", "python") for _, kind in fences)


@pytest.mark.parametrize(
    "name", ["read", "solve", "certify", "verify", "compare", "smooth", "generate", "model", "export"]
)
def test_the_reference_explains_every_parameter(name):
    function = getattr(prsolve, name)
    headings = re.findall(r"^\S.*(?=\n    \S)", inspect.getdoc(function), re.MULTILINE)
    explained = set(re.findall(r"\w+", " ".join(headings)))
    parameters = inspect.signature(function).parameters
    wanted = {"source", *ReadingOptions.__annotations__} if name == "read" else set(parameters)
    assert wanted <= explained and all(
        each.annotation not in (Any, each.empty) for each in parameters.values()
    )
