"""What a format hands to a problem: the input's content, before any problem has interpreted it."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field, fields
from fractions import Fraction
from os import PathLike
from typing import Any, ClassVar, Literal, NamedTuple, Protocol, TypeAlias, TypedDict

import numpy as np
from numpy.typing import ArrayLike

from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import Array, Rationals, joined

MAX_ITEMS = 20_000_000
"""The most vertices, cities or points that a header may declare."""
SHORTEST_PATH = "shortest-path"
"""The `distance` that makes a matrix or a graph a network of roads."""


class Graph(Protocol):
    """A NetworkX graph."""

    def is_directed(self) -> bool: ...


class Shaped(Protocol):
    """A NumPy array, a SciPy sparse matrix, a data frame or a dimod model."""

    @property
    def shape(self) -> tuple[int, ...]: ...


Path: TypeAlias = str | PathLike[str]
Input: TypeAlias = Path | Graph | Shaped | ArrayLike | Mapping[Any, object] | tuple[object, ...]
"""A file, or a Python object that some format reads."""


class ReadingOptions(TypedDict, total=False):
    """The fields of `Reading`, as the keyword arguments of the public functions."""

    problem: str | None
    format: str | None
    encoding: str | None
    sheet: str | None
    header: Literal["yes", "no"] | None
    totals: Literal["skip", "keep"] | None
    columns: str | Sequence[str | int] | None
    names: str | None
    undirected: Literal["sum", "once", "no"] | None
    terminals: str | Iterable[object] | None
    seeds: Input | None
    hold: Path | Iterable[Sequence[object]] | None
    free_unaries: bool
    contrast: float | None
    neighbourhood: int | None
    colour_weight: float | None
    mask: Input | None
    spacing: str | Sequence[float] | None
    k: int | None
    distance: str | None
    weights: str | ArrayLike | None
    sites: Input | None
    standardize: bool
    opening_costs: str | Fraction | ArrayLike | None
    maximize: bool
    path: bool
    first: object
    last: object
    watch: str | Iterable[object] | None
    uncertain: str | Iterable[object] | None
    ranges: Input | None


@dataclass(frozen=True)
class Reading:
    """The options that say how an input becomes an instance. `prsolve.read` explains each."""

    problem: str | None = None
    format: str | None = None
    encoding: str | None = None
    sheet: str | None = None
    header: str | None = None
    totals: str | None = None
    columns: list[str] | None = None
    names: str | None = None
    undirected: str | None = None
    terminals: Any = None
    seeds: object = None
    hold: Any = None
    free_unaries: bool = False
    contrast: float | None = None
    neighbourhood: int | None = None
    colour_weight: float | None = None
    mask: Input | None = None
    spacing: str | Sequence[float] | None = None
    k: int | None = None
    distance: str | None = None
    weights: Any = None
    sites: Any = None
    standardize: bool = False
    opening_costs: Any = None
    maximize: bool = False
    path: bool = False
    first: object = None
    last: object = None
    watch: object = None
    uncertain: object = None
    ranges: Any = None

    def given(self) -> dict[str, Any]:
        options = {option.name: getattr(self, option.name) for option in fields(self)}
        return {name: value for name, value in options.items() if value is not None and value is not False}


def unlocated(row: int, cause: str) -> InputError:
    return InputError(cause)


Fault = Callable[[int, str], InputError]
"""Makes an error that names the file and line of an edge, point or row."""


@dataclass(kw_only=True)
class Data:
    kind: ClassVar[str]
    made_for: str | None = None
    """The problem that this input means, unless the options say otherwise."""
    notes: dict[str, Any] = field(default_factory=dict)
    """What the reader chose or skipped; it joins the result's `input`."""
    fault: Fault = unlocated


@dataclass(kw_only=True)
class GraphData(Data):
    """Edges as listed: loops, repeats, zeros and negative weights included."""

    kind = "graph"
    names: Names
    tails: Array
    heads: Array
    weights: Rationals
    terminals: Array | None = None
    intervals: tuple[Rationals, Rationals] | None = None
    held: Array | None = None
    directed: bool = False
    """Whether the input tells the two directions of an edge apart."""
    infinite: Array | None = None
    """The edges that can never be cut. Their entries in `weights` are 0."""
    one_triangle: bool = False
    """The input is a symmetric matrix, of which each off-diagonal entry stands for two."""


@dataclass(kw_only=True)
class PointData(Data):
    kind = "points"
    names: Names
    coordinates: Array
    """Finite floats, a row per point."""
    distance: str | None = None
    """The distance that the file prescribes, such as TSPLIB's `EUC_2D`."""
    weights: Rationals | None = None
    opening_costs: Rationals | None = None
    fixed_edges: Array | None = None


class PairRanges(NamedTuple):
    pairs: Array
    """A row and a column of a matrix, for each entry that is held or has a range."""
    low: Rationals
    high: Rationals

    @classmethod
    def of_rows(
        cls, listed: Array, lengths: Rationals, bounds: Sequence[Rationals], held: Array
    ) -> "PairRanges":
        """From a list of roads. For each pair, `listed` has its row in the list, or -1."""
        plain, *ends = joined(lengths, *bounds or (lengths, lengths))
        pairs = np.argwhere((listed >= 0) & (held[listed] | bool(bounds)))
        rows = listed[tuple(pairs.T)]
        return cls(
            pairs, *(Rationals(np.where(held, plain.units, end.units)[rows], plain.unit) for end in ends)
        )


@dataclass(kw_only=True)
class MatrixData(Data):
    """Distances from rows to columns; with opening costs, rows are clients and columns facilities."""

    kind = "matrix"
    names: Names
    entries: Rationals
    column_names: Names | None = None
    absent: Array | None = None
    """The pairs that are infinite or not given. Their entries are 0."""
    ranges: PairRanges | None = None
    weights: Rationals | None = None
    """Of the rows."""
    opening_costs: Rationals | None = None
    fixed_edges: Array | None = None
    k: int | None = None
