"""A model held by highspy: a `Highs`, a `HighsModel` or a `HighsLp`."""

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.models.data import ModelData, exact, limit, unsupported
from prsolve.formats.source import Format, Source, by_package


def _read(source: Source, reading: Reading) -> ModelData:
    whole = source.value.getModel() if hasattr(source.value, "getModel") else source.value
    if hasattr(whole, "hessian_") and any(whole.hessian_.value_):
        raise InputError(unsupported("quadratic terms"))
    if not hasattr(lp := getattr(whole, "lp_", whole), "a_matrix_"):
        raise InputError("expected a Highs, a HighsModel or a HighsLp")
    model = ModelData(maximize=lp.sense_.name == "kMaximize", offset=exact(lp.offset_))
    kinds = [kind.name for kind in lp.integrality_] or ["kContinuous"] * lp.num_col_
    names, row_names = list(lp.col_names_) + [""] * lp.num_col_, list(lp.row_names_) + [""] * lp.num_row_
    for column, (cost, lower, upper, kind) in enumerate(
        zip(lp.col_cost_, lp.col_lower_, lp.col_upper_, kinds)
    ):
        name = names[column] or f"c{column}"
        if kind.startswith("kSemi"):
            raise InputError(unsupported(f"the semi-continuous variable {name}"))
        if model.column(name, limit(lower), limit(upper), kind == "kInteger") != column:
            raise InputError(f"two variables are named {name}")
        model.cost[column] = exact(cost)
    for row, (lower, upper) in enumerate(zip(lp.row_lower_, lp.row_upper_)):
        model.add_row(row_names[row] or f"r{row}", {}, limit(lower), limit(upper))
    matrix = lp.a_matrix_
    starts, indices, values = matrix.start_, matrix.index_, matrix.value_
    by_columns = matrix.format_.name == "kColwise"
    for outer, (start, end) in enumerate(zip(starts, starts[1:])):
        for inner, value in zip(indices[start:end], values[start:end]):
            row, column = (inner, outer) if by_columns else (outer, inner)
            model.rows[row][column] = exact(value)
    return model


HIGHSPY = Format(("model",), by_package("highspy"), _read, holds="a linear model")
