import os
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

import prsolve

ROGUES = (
    "segfault",
    "quitter",
    "sleeper",
    "thrower",
    "chatty",
    "infeasible",
    "boaster",
    "forger",
    "tamperer",
)
ROGUES += ("picky", "counted")


def heed_ctrl_c():
    """A background job inherits SIGINT as ignored."""
    signal.signal(signal.SIGINT, signal.SIG_DFL)


@pytest.fixture(scope="session")
def folder(tmp_path_factory):
    """A planted instance, on which the LP is integral, and one on which it gives 150 for an optimum of 160."""
    folder = tmp_path_factory.mktemp("instances")
    prsolve.generate("multiway", 40, seed=1, output=folder / "planted.stp")
    prsolve.generate("multiway-fractional", 21, output=folder / "fractional.stp")
    return folder


@pytest.fixture
def launch(tmp_path):
    """Starts a Python module as a user would, with the solvers of rogues.py installed as plugins."""
    installed = tmp_path / "site" / "rogues-1.dist-info"
    installed.mkdir(parents=True)
    (installed / "METADATA").write_text("Name: rogues\nVersion: 1\n")
    entries = "".join(f"multiway.{name} = rogues:{name}\n" for name in ROGUES)
    (installed / "entry_points.txt").write_text(f"[prsolve.solvers]\n{entries}")
    paths = os.pathsep.join(map(str, (installed.parent, Path(__file__).parent)))
    started = []

    def launch(*arguments, cwd=tmp_path, quiet=False):
        output = subprocess.DEVNULL if quiet else subprocess.PIPE
        command = [sys.executable, "-m", *map(str, arguments)]
        environment = {**os.environ, "PYTHONPATH": paths}
        started.append(
            subprocess.Popen(
                command,
                cwd=cwd,
                env=environment,
                stdout=output,
                stderr=output,
                text=True,
                preexec_fn=heed_ctrl_c,
            )
        )
        return started[-1]

    yield launch
    for process in started:
        process.kill()
        process.communicate()


@pytest.fixture
def wait_until():
    def wait_until(condition):
        deadline = time.monotonic() + 240
        while not condition():
            assert time.monotonic() < deadline, "gave up waiting"
            time.sleep(0.02)

    return wait_until
