"""A Pyomo model, and the way back into it."""

import math
from collections.abc import Mapping
from typing import Any

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.models.data import Exact, Limit, ModelData, exact, limit, unsupported
from prsolve.formats.source import Format, Source, by_package

_UNSUPPORTED = {
    "SOSConstraint": "the SOS constraint",
    "Disjunct": "the disjunct",
    "Disjunction": "the disjunction",
    "LogicalConstraint": "the logical constraint",
    "Complementarity": "the complementarity condition",
}


def _exact(value: float) -> Exact:
    return value if isinstance(value, int) and abs(value) < 10**100 else exact(float(value))


def _limits(lower: float | None, upper: float | None) -> tuple[Limit, Limit]:
    return -math.inf if lower is None else limit(lower), math.inf if upper is None else limit(upper)


def _read(source: Source, reading: Reading) -> ModelData:
    import pyomo.environ as pyo
    from pyomo.repn import generate_standard_repn

    given, model = source.value, ModelData()
    if not isinstance(given, pyo.Block) or not given.is_constructed():
        raise InputError("a Pyomo model must be concrete; call create_instance on an abstract one")
    for component in given.component_objects(active=True):
        if (kind := component.ctype.__name__) in _UNSUPPORTED:
            raise InputError(unsupported(f"{_UNSUPPORTED[kind]} {component.name}"))
    objectives = list(given.component_data_objects(pyo.Objective, active=True))
    if len(objectives) > 1:
        raise InputError(f"the model has {len(objectives)} active objectives; deactivate all but one")
    constraints = list(given.component_data_objects(pyo.Constraint, active=True))
    sums = [generate_standard_repn(each.body, quadratic=False) for each in constraints]
    sums += [generate_standard_repn(each.expr, quadratic=False) for each in objectives]
    for owner, terms in zip(constraints + objectives, sums):
        if not terms.is_linear():
            raise InputError(unsupported(f"the nonlinear term in {owner.name}"))
    used = {id(variable): variable for terms in sums for variable in terms.linear_vars}
    declared = {
        id(each): each for each in given.component_data_objects(pyo.Var) if id(each) in used or each.fixed
    }
    columns = {}
    for key, variable in (declared | used).items():
        if not (variable.is_integer() or variable.is_continuous()):
            raise InputError(unsupported(f"the domain of {variable.name}"))
        bounds = _limits(*([variable.value] * 2 if variable.fixed else variable.bounds))
        whole = variable.is_integer() and not variable.fixed
        columns[key] = model.column(variable.name, *bounds, whole)
    if len(model.columns) < len(columns):
        raise InputError("two variables have the same name; does one belong to another model?")

    def coefficients(terms: Any) -> dict[int, Exact]:
        return {columns[id(x)]: _exact(a) for x, a in zip(terms.linear_vars, terms.linear_coefs)}

    for constraint, terms in zip(constraints, sums):
        lower, upper = (side - _exact(terms.constant) for side in _limits(constraint.lb, constraint.ub))
        model.add_row(constraint.name, coefficients(terms), lower, upper)
    if objectives:
        model.maximize, model.offset = objectives[0].sense == pyo.maximize, _exact(sums[-1].constant)
        for column, cost in coefficients(sums[-1]).items():
            model.cost[column] = cost
    return model


def load_values(given: Any, values: Mapping[str, float]) -> set[str]:
    """Set the variables that have these names, and return the names that were found."""
    import pyomo.environ as pyo

    variables = {each.name: each for each in given.component_data_objects(pyo.Var)}
    if variables.keys() >= values.keys():
        for name, value in values.items():
            variables[name].set_value(value, skip_validation=True)
    return set(variables)


PYOMO = Format(("model",), by_package("pyomo"), _read, holds="a linear model")
