"""`prsolve.model` and `prsolve.export`."""

from typing import Any

from prsolve.api.reading import read
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_writable
from prsolve.core.plugins import problem_named
from prsolve.modeling.linear import LinearModel


def model(source: Any, *, integer: bool = False, **reading: Any) -> Any:
    """The relaxation as a Pyomo model or a CVXPY problem; with `integer`, the exact Pyomo model."""
    instance = read(source, **reading)
    built = problem_named(instance.problem).load("model")(instance, integer)
    if not isinstance(built, LinearModel):
        return built
    from prsolve.modeling.pyomo_backend import to_pyomo

    return to_pyomo(built, integer)


def export(source: Any, output: PathLike, *, integer: bool = False, **reading: Any) -> None:
    """Write the linear model as `.lp` or `.mps`."""
    from prsolve.modeling.highs import write_model

    check_writable(output, inputs=(source,))
    instance = read(source, **reading)
    built = problem_named(instance.problem).load("model")(instance, integer)
    if not isinstance(built, LinearModel):
        raise InputError(f"the relaxation of {instance.problem} is an SDP, which .lp and .mps cannot hold")
    write_model(built, output, integer)
