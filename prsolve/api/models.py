"""`prsolve.model` and `prsolve.export`."""

from typing import TYPE_CHECKING, Unpack

from prsolve.api.reading import read
from prsolve.core.data import Input, ReadingOptions
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_writable, paths_in
from prsolve.core.instance import Instance
from prsolve.core.plugins import problem_named
from prsolve.modeling.linear import LinearModel

if TYPE_CHECKING:
    from cvxpy import Problem
    from pyomo.environ import ConcreteModel


def model(
    source: Input | Instance, *, integer: bool = False, **reading: Unpack[ReadingOptions]
) -> "ConcreteModel | Problem":
    """Build an instance's model, for you to extend and solve: in Pyomo, or in CVXPY if it is an SDP.

    Parameters
    ----------
    source
        An instance, or anything that `read` takes.
    integer
        Whether to build the exact integer program in place of the relaxation.
    **reading
        The options of `read`.
    """
    instance = read(source, **reading)
    built = problem_named(instance.problem).load("model")(instance, integer)
    if not isinstance(built, LinearModel):
        return built
    from prsolve.modeling.pyomo_backend import to_pyomo

    return to_pyomo(built, integer)


def export(
    source: Input | Instance, output: PathLike, *, integer: bool = False, **reading: Unpack[ReadingOptions]
) -> None:
    """Write an instance's linear model for another solver.

    Parameters
    ----------
    source
        An instance, or anything that `read` takes.
    output
        The file to write, whose name ends in `.lp` or `.mps`.
    integer
        Whether to write the exact integer program in place of the relaxation.
    **reading
        The options of `read`.
    """
    from prsolve.modeling.export import write_model

    check_writable(output, inputs=(source, *paths_in(reading)))
    instance = read(source, **reading)
    if problem_named(instance.problem).model is None:
        raise InputError(f"there is nothing to export for the problem {instance.problem}")
    built = problem_named(instance.problem).load("model")(instance, integer)
    if not isinstance(built, LinearModel):
        raise InputError(f"the relaxation of {instance.problem} is an SDP, which .lp and .mps cannot hold")
    write_model(built, output, integer)
