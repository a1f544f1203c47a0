"""A model as the text of an LP file."""

import re
from collections.abc import Iterable
from fractions import Fraction

import numpy as np

from prsolve.check.milp.public import MilpView, is_finite
from prsolve.core.errors import InputError
from prsolve.core.numbers import decimal_text
from prsolve.formats.models.data import Exact, Limit


def _number(value: Limit) -> str:
    return decimal_text(Fraction(value)) if is_finite(value) else f"{value:+}"


def lp_text(view: MilpView) -> str:
    program, names = view.program, view.variables.texts()
    if odd := [name for name in names + view.row_names if not re.fullmatch(r"[^\W\d][\w.,()\[\]]*", name)]:
        raise InputError(f"an LP file cannot hold the name {odd[0]!r}")

    def terms(pairs: Iterable[tuple[int, Exact]]) -> str:
        return "".join(
            f"\n  {'-' if a < 0 else '+'} {_number(max(a, -a))} {names[column]}" for column, a in pairs
        )

    offset = f"\n  {'-' if view.offset < 0 else '+'} {_number(abs(view.offset))}" if view.offset else ""
    lines = [
        "Maximize" if view.maximize else "Minimize",
        f" objective:{terms(enumerate(program.cost * view.unit))}",
    ]
    lines[-1] += f"{offset}\nSubject To"
    for row, (name, lower, upper) in enumerate(zip(view.row_names, program.rows.lower, program.rows.upper)):
        body = terms(zip(*program.rows.terms(row))) or f" 0 {names[0]}"
        if lower == upper or not is_finite(upper):
            lines.append(f" {name}:{body} {'=' if lower == upper else '>='} {_number(lower)}")
        else:
            lines.append(f" {name}:{f' {lower} <=' if is_finite(lower) else ''}{body} <= {upper}")
    lines.append("Bounds")
    for name, lower, upper in zip(names, program.lower, program.upper):
        lines.append(f" {_number(lower)} <= {name} <= {_number(upper)}")
    lines += ["General", *(f" {names[column]}" for column in np.flatnonzero(program.integer)), "End\n"]
    return "\n".join(lines)
