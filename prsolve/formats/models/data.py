"""A linear model as its author wrote it, in exact numbers."""

import math
from dataclasses import dataclass, field
from decimal import Decimal
from fractions import Fraction
from functools import lru_cache

from prsolve.core.data import Data
from prsolve.core.errors import InputError
from prsolve.core.numbers import LARGEST_EXPONENT

Exact = int | Fraction
Limit = int | Fraction | float
"""An exact number or ±∞; never another float."""

_SOLVERS_INFINITY = 10**20
_MAX_DIGITS = 200


@dataclass(kw_only=True)
class ModelData(Data):
    kind = "model"
    made_for: str | None = "milp"
    maximize: bool = False
    offset: Exact = 0
    columns: dict[str, int] = field(default_factory=dict)
    cost: list[Exact] = field(default_factory=list)
    lower: list[Limit] = field(default_factory=list)
    upper: list[Limit] = field(default_factory=list)
    integer: list[bool] = field(default_factory=list)
    row_names: list[str] = field(default_factory=list)
    rows: list[dict[int, Exact]] = field(default_factory=list)
    row_lower: list[Limit] = field(default_factory=list)
    row_upper: list[Limit] = field(default_factory=list)

    def column(self, name: str, lower: Limit = 0, upper: Limit = math.inf, integer: bool = False) -> int:
        """The position of a variable, which is added if it is new."""
        if name not in self.columns:
            self.columns[name] = len(self.cost)
            self.cost.append(0)
            self.lower.append(lower)
            self.upper.append(upper)
            self.integer.append(integer)
        return self.columns[name]

    def add_row(self, name: str, terms: dict[int, Exact], lower: Limit, upper: Limit) -> None:
        self.row_names.append(name)
        self.rows.append(terms)
        self.row_lower.append(lower)
        self.row_upper.append(upper)


def unsupported(what: str) -> str:
    return f"{what} cannot be used: a model must be linear, with continuous and integer variables"


def whole_if_possible(value: Exact) -> Exact:
    return value.numerator if value.denominator == 1 else value


@lru_cache(maxsize=2**16)
def exact(written: str | float) -> Exact:
    """A decimal as written. A float means its shortest decimal, unless that is a rounded 1/3 or 0.1 + 0.2."""
    try:
        text = written.lower().replace("d", "e") if isinstance(written, str) else repr(float(written))
        decimal = Decimal(text)
    except ArithmeticError:
        raise InputError(f"{str(written)[:40]!r} is not a number") from None
    if not decimal.is_finite() or "_" in text:
        raise InputError(f"a coefficient must be a finite number, not {written}")
    if abs(decimal.adjusted()) > LARGEST_EXPONENT or len(text) > _MAX_DIGITS:
        raise InputError(
            f"{text[:40]} lies outside 1e-{LARGEST_EXPONENT} to 1e{LARGEST_EXPONENT}, or is too long"
        )
    value = Fraction(decimal)
    if not isinstance(written, str) and len(text) > 16 and written % 1:
        if abs(float(short := f"{written:.9g}") - written) <= 2 * math.ulp(written):
            value = Fraction(short)
        elif abs(written) < 1000 and float(simple := value.limit_denominator(1000)) == written:
            value = simple
    return whole_if_possible(value)


def limit(written: str | float) -> Limit:
    """A bound or a right-hand side. As in every solver, 1e20 and more stands for infinity."""
    if isinstance(written, int) and abs(written) < _SOLVERS_INFINITY:
        return int(written)
    try:
        if abs(size := float(written)) >= _SOLVERS_INFINITY:
            return math.copysign(math.inf, size)
    except ValueError:
        pass
    return exact(written)
