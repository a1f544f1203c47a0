import subprocess
import sys

CALLEE = "from prsolve.kernels.jit import kernel\n@kernel\ndef inner(): return {}\n"
CALLER = """import logging
logging.basicConfig(level=logging.INFO)
from prsolve.kernels.jit import kernel
from callee import inner
@kernel
def outer(): return inner()
print(outer())
"""


def test_the_cache_follows_a_callee_in_another_file_and_compiling_is_announced(write):
    caller, runs = write("caller.py", CALLER), []
    for value in (1, 1, 22):
        write("callee.py", CALLEE.format(value))
        done = subprocess.run([sys.executable, caller], capture_output=True, text=True, check=True)
        runs.append((int(done.stdout), "Compiling" in done.stderr))
    assert runs == [(1, True), (1, False), (22, True)]
