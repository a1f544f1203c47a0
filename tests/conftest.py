import json
import logging
import os
from pathlib import Path

import pytest
from click.testing import CliRunner

from prsolve.cli import main

# Hundreds of child processes import prsolve, and each would otherwise compile its source again.
os.environ.pop("PYTHONDONTWRITEBYTECODE", None)


def pytest_addoption(parser):
    parser.addoption("--instances", type=Path, help="the folder of public instances, for the optional tests")
    parser.addoption(
        "--install-on", metavar="PYTHON", help="an interpreter for the optional installation tests"
    )


@pytest.fixture
def instances(request):
    return request.config.getoption("--instances") or pytest.skip("needs --instances FOLDER")


@pytest.fixture(autouse=True)
def no_refused_evidence(request):
    """The checker hides a solver's bad evidence from users, so tests must not let it pass."""
    refusals = []
    logger = logging.getLogger("prsolve")

    def note(record):
        if "checker refused" in record.msg:
            refusals.append(record.getMessage())
        return True

    logger.addFilter(note)
    yield refusals
    logger.removeFilter(note)
    assert not refusals


@pytest.fixture
def write(tmp_path):
    def write(name, text):
        (tmp_path / name).write_bytes(text if isinstance(text, bytes) else text.encode())
        return tmp_path / name

    return write


@pytest.fixture
def cli():
    """Runs a command in this process; returns its JSON if it was asked for, else click's result."""

    def run(*arguments, status=0):
        result = CliRunner().invoke(main, list(map(str, arguments)), catch_exceptions=False)
        assert result.exit_code == status, result.output
        return json.loads(result.stdout) if "--json" in arguments and status < 2 else result

    return run


@pytest.fixture(autouse=True)
def no_compile_notice(monkeypatch):
    """Otherwise it lands in the output of whichever test happens to compile first."""
    monkeypatch.setattr("prsolve.kernels.jit._Announce.announced", True)
