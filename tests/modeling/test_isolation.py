import os
import time

import pytest

from prsolve.core.budget import Budget
from prsolve.core.errors import InputError, SolverError
from prsolve.modeling.isolation import call_apart


def backend(behaviour, padding, budget):
    print("noise from a solver")
    if behaviour == "hang":
        time.sleep(600)
    if behaviour == "die":
        os._exit(7)
    if behaviour == "refuse":
        raise InputError("no such solver")
    return len(padding)


def test_answers_errors_deaths_and_hangs():
    assert call_apart(backend, ("answer", bytes(10**6)), Budget()) == 10**6
    assert call_apart(backend, ("hang", b""), Budget(0.1)) is None
    with pytest.raises(InputError, match="no such solver"):
        call_apart(backend, ("refuse", b""), Budget())
    with pytest.raises(SolverError, match="status 7"):
        call_apart(backend, ("die", b""), Budget())
