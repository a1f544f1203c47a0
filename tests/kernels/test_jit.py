import os
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

import prsolve
from prsolve.kernels import jit
from prsolve.kernels.jit import kernel

CALLEE = "from prsolve.kernels.jit import kernel\n@kernel\ndef inner(): return {}\n"
CALLER = """import logging
logging.basicConfig(level=logging.INFO)
from prsolve.kernels import jit
from prsolve.kernels.jit import kernel
from callee import inner
@kernel
def outer(): return inner()
print(outer())
"""


def run(script):
    """What it printed, and whether it compiled."""
    environment = {key: value for key, value in os.environ.items() if key != "NUMBA_CACHE_DIR"}
    done = subprocess.run([sys.executable, script], capture_output=True, text=True, env=environment)
    assert done.returncode == 0, done.stderr
    return float(done.stdout), "Compiling" in done.stderr


def test_the_cache_follows_a_callee_in_another_file_and_compiling_is_announced(write):
    caller, runs = write("caller.py", CALLER), []
    for value in (1, 1, 22):
        write("callee.py", CALLEE.format(value))
        runs.append(run(caller))
    assert runs == [(1, True), (1, False), (22, True)]


def test_the_cache_follows_the_shared_intrinsics(write, tmp_path):
    shutil.copytree(
        Path(prsolve.__file__).parent, tmp_path / "prsolve", ignore=shutil.ignore_patterns("__pycache__")
    )
    callee = "from prsolve.kernels.lanes import splat, total\n" + CALLEE.format("total(splat(1.0))")
    write("callee.py", callee)
    caller, lanes = write("caller.py", CALLER), tmp_path / "prsolve" / "kernels" / "lanes.py"
    assert run(caller) == (8, True)
    lanes.write_text(lanes.read_text().replace("fadd", "fmul"))
    assert run(caller) == (1, True)


def flipped(content):
    return content[:300] + bytes(255 - byte for byte in content[300:900]) + content[900:]


def test_a_damaged_cache_is_compiled_again_and_mended(write, tmp_path):
    write("callee.py", CALLEE.format(5))
    run(caller := write("caller.py", CALLER))
    for pattern, damage in ("*.nbc", lambda _: b""), ("*.nbc", flipped), ("*.nbi", lambda whole: whole[:40]):
        for path in tmp_path.rglob(pattern):
            path.write_bytes(damage(path.read_bytes()))
        assert run(caller) == (5, True)
    assert run(caller) == (5, False)


def test_a_cache_that_cannot_be_written_is_done_without(write):
    write("callee.py", CALLEE.format(5))
    no_room = "import resource\nresource.setrlimit(resource.RLIMIT_FSIZE, (0, 0))\n"
    assert run(write("caller.py", no_room + CALLER)) == (5, True)


def test_a_numba_that_has_moved_its_cache_is_named(monkeypatch):
    monkeypatch.setattr(jit, "Kernel", lambda *_: object())
    with pytest.raises(ImportError, match="does not support Numba"):
        kernel(flipped)
