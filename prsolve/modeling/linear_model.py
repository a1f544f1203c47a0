"""A linear model, written once as named sparse blocks."""

import math
import re
from collections.abc import Callable, Sequence
from dataclasses import dataclass, field, replace
from itertools import product
from typing import Literal

import numpy as np
from numpy.typing import ArrayLike

from prsolve.core.numbers import Array

_TOLERANCE = 1e-5

Status = Literal["optimal", "infeasible", "stopped"]
Labels = Callable[[], Sequence[Sequence[object]]]
"""The user's names along each axis of a block; only Pyomo and exported files ask for them."""


@dataclass(frozen=True)
class Block:
    name: str
    positions: Array
    lower: Array
    upper: Array
    labels: Labels | None

    def keys(self) -> list[tuple[object, ...]]:
        """An index for each entry, in order. A label that is a tuple, such as an edge, is spliced in."""
        axes = self.labels() if self.labels else [range(length) for length in self.positions.shape]
        spliced = [[label if isinstance(label, tuple) else (label,) for label in axis] for axis in axes]
        return [sum(parts, ()) for parts in product(*spliced)]


@dataclass
class LinearModel:
    """Minimise `cost · x + offset`."""

    name: str
    offset: float = 0.0
    variables: list[Block] = field(default_factory=list)
    constraints: list[Block] = field(default_factory=list)
    _costs: list[Array] = field(default_factory=list)
    _integer: list[Array] = field(default_factory=list)
    _entries: list[tuple[Array, Array, Array]] = field(default_factory=list)

    def add_variables(
        self,
        name: str,
        shape: tuple[int, ...],
        *,
        cost: ArrayLike = 0.0,
        lower: ArrayLike = 0.0,
        upper: ArrayLike = math.inf,
        integer: bool | Array = False,
        labels: Labels | None = None,
    ) -> Array:
        """The columns, in the given shape. `integer` takes effect only when the exact model is asked for."""
        columns = _append(self.variables, name, shape, lower, upper, labels)
        self._costs.append(_spread(cost, shape))
        self._integer.append(np.full(columns.size, integer))
        return columns

    def add_constraints(
        self,
        name: str,
        shape: tuple[int, ...],
        *,
        lower: ArrayLike = -math.inf,
        upper: ArrayLike = math.inf,
        labels: Labels | None = None,
    ) -> Array:
        """The rows, in the given shape, for `add_terms` to fill."""
        return _append(self.constraints, name, shape, lower, upper, labels)

    def add_terms(self, rows: Array, columns: Array, coefficients: ArrayLike = 1.0) -> None:
        """Put `coefficient · x[column]` into each row; the three broadcast. Give each pair once."""
        spread = np.broadcast_arrays(rows, columns, np.asarray(coefficients, np.float64))
        self._entries.append((spread[0].ravel(), spread[1].ravel(), spread[2].ravel()))

    @property
    def cost(self) -> Array:
        return np.concatenate([np.empty(0), *self._costs])

    @property
    def integer(self) -> Array:
        return np.concatenate([np.empty(0, bool), *self._integer])

    @property
    def entries(self) -> int:
        return sum(len(values) for *_, values in self._entries)

    def admits(self, point: Array, integer: bool) -> bool:
        """Whether a point meets the bounds, the rows and integrality, within a solver's usual tolerance."""
        sums, sizes = np.zeros((2, _count(self.constraints)))
        for rows, columns, values in self._entries:
            np.add.at(sums, rows, values * point[columns])
            np.add.at(sizes, rows, np.abs(values * point[columns]))
        misses = [np.abs(point - np.rint(point))[self.integer & integer]]
        for found, size, blocks in (point, np.abs(point), self.variables), (sums, sizes, self.constraints):
            misses.append(np.abs(found - found.clip(*bounds_of(blocks))) / (1 + size))
        return bool((np.concatenate(misses) <= _TOLERANCE).all())

    def unlabelled(self) -> "LinearModel":
        """A copy that can be pickled."""
        variables, constraints = (
            [replace(block, labels=None) for block in blocks] for blocks in (self.variables, self.constraints)
        )
        return replace(self, variables=variables, constraints=constraints)

    def by_rows(self) -> tuple[Array, Array, Array]:
        """The matrix as compressed rows: starts, columns and values."""
        nothing = np.empty(0, np.int64)
        rows, columns, values = map(np.concatenate, zip((nothing, nothing, np.empty(0)), *self._entries))
        order = np.argsort(rows, kind="stable")
        starts = np.searchsorted(rows[order], np.arange(_count(self.constraints) + 1))
        return starts.astype(np.int32), columns[order].astype(np.int32), values[order]


def _count(blocks: list[Block]) -> int:
    return sum(block.positions.size for block in blocks)


def _spread(values: ArrayLike, shape: tuple[int, ...]) -> Array:
    return np.broadcast_to(np.asarray(values, np.float64), shape).ravel()


def _append(
    blocks: list[Block],
    name: str,
    shape: tuple[int, ...],
    lower: ArrayLike,
    upper: ArrayLike,
    labels: Labels | None,
) -> Array:
    positions = (_count(blocks) + np.arange(math.prod(shape))).reshape(shape)
    blocks.append(Block(name, positions, _spread(lower, shape), _spread(upper, shape), labels))
    return positions


def bounds_of(blocks: list[Block]) -> tuple[Array, Array]:
    lower, upper = [block.lower for block in blocks], [block.upper for block in blocks]
    return np.concatenate([np.empty(0), *lower]), np.concatenate([np.empty(0), *upper])


def file_names(blocks: list[Block]) -> list[str]:
    """Distinct names that .lp and .mps files allow."""
    names: dict[str, None] = {}
    for block in blocks:
        for key in block.keys():  # noqa: SIM118
            parts = ",".join(re.sub(r"[^A-Za-z0-9_.]", "_", str(part)) for part in key)
            name = f"{block.name}({parts[:64]})"  # CBC drops every name if one has over 100 characters
            names[f"{name}_{len(names)}" if name in names else name] = None
    return list(names)


@dataclass(frozen=True)
class LinearSolution:
    status: Status
    """On the back end's word."""
    values: Array | None
    duals: Array | None
    """Row multipliers y, with reduced costs `cost - Aᵀy`."""
    objective: float
    bound: float


STOPPED = LinearSolution("stopped", None, None, math.inf, -math.inf)
QUICK_ENTRIES = 30_000
"""An LP with no more entries than this is solved in place; others where they can be abandoned."""


def cost_scale(cost: Array) -> float:
    """A power of two that takes the costs to where a solver's absolute tolerances do least harm."""
    sizes = np.abs(cost[cost != 0])
    if not sizes.size:
        return 1.0
    return 2.0 ** min(-math.floor(math.log2(sizes.min())), 24 - math.ceil(math.log2(sizes.max())))
