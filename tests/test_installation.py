"""A fresh, read-only installation outside the checkout runs the README's examples. It downloads the dependencies."""

import json
import os
import re
import shutil
import subprocess
from pathlib import Path

import pytest

ROOT = Path(__file__).parents[1]


@pytest.mark.parametrize("route", ["wheel", "git"])
def test_installation(route, request, tmp_path):
    python = request.config.getoption("--install-on") or pytest.skip("needs --install-on PYTHON")
    environment = {**os.environ, "XDG_CACHE_HOME": str(tmp_path / "cache")}

    def run(*command):
        done = subprocess.run(
            list(map(str, command)), cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stderr
        return done.stdout

    run(python, "-m", "venv", "venv")
    package = f"git+{ROOT.as_uri()}"
    if route == "wheel":
        run("venv/bin/pip", "wheel", "--no-deps", ROOT)
        (package,) = tmp_path.glob("*.whl")
    run("venv/bin/pip", "install", package)
    assert list(tmp_path.glob("venv/lib/*/site-packages/prsolve/py.typed"))
    run("chmod", "-R", "a-w", "venv")
    # File modes bind root only once it has given up the right to override them.
    restricted = ["setpriv", "--bounding-set=-dac_override"] * (os.geteuid() == 0)
    prsolve = [*restricted, "venv/bin/prsolve"]
    try:
        for problem in ("multiway", "maxcut", "tsp", "kmedian"):
            k = ["-k", 3] if problem == "kmedian" else []
            reading = (problem, "--problem", problem, *k, "--json")
            run(*prsolve, "generate", problem, "-n", 12, *k, "-o", problem)
            assert json.loads(run(*prsolve, "solve", *reading))["status"] == "optimal"
            assert json.loads(run(*prsolve, "certify", *reading, "--gamma", 1.1))["verdict"] == "resilient"
        rows = json.loads(run(*prsolve, "compare", "multiway", "--html", "page.html", "--json"))["rows"]
        assert {row["status"] for row in rows} == {"optimal", "feasible"}
        shutil.copytree(ROOT / "instances", tmp_path / "instances")
        environment["PATH"] = f"{tmp_path / 'venv/bin'}{os.pathsep}{environment['PATH']}"
        readme = (ROOT / "README.md").read_text()
        printed = "".join(
            run(*restricted, *(["bash", "-euc"] if language == "sh" else ["venv/bin/python", "-c"]), code)
            for language, code in re.findall(r"^```(sh|python)\n(.*?)^```", readme, re.MULTILINE | re.DOTALL)
        )
        assert (
            re.search("^At most .*", readme, re.MULTILINE)[0] in printed and "certificate is valid" in printed
        )
        assert list(tmp_path.glob("cache/**/*.nbi")) and not list(tmp_path.glob("venv/**/prsolve/**/*.nbi"))
    finally:
        run("chmod", "-R", "u+w", "venv")
