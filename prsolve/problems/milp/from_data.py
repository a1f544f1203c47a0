"""Models, made from the checker's view."""

from prsolve.check.milp import public
from prsolve.core.data import Data, Reading
from prsolve.problems.milp.instance import Milp


def build(data: Data, reading: Reading) -> Milp:
    return Milp.from_view(public.build(data, reading))
