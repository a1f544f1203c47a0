"""Potts models from NumPy: a `Potts`, or a mapping or `.npz` file with `unary`, `edges` and `weights`."""

import io
from collections.abc import Mapping
from dataclasses import dataclass
from fractions import Fraction
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike

from prsolve.core.data import Data, GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.graph import grid_edges
from prsolve.core.names import GridNames, Names
from prsolve.core.numbers import Array, Rationals
from prsolve.formats.source import CERTAIN, NO, Format, Source


class Potts(NamedTuple):
    """The energy Σ unary[v, label of v] + Σ weights[e] over the edges whose ends differ.

    `unary` has a row per vertex, and `edges` a row of two vertices. Without `edges`, the leading axes of
    `unary` are a grid, and each cell is joined to the next along every axis.

    An infinite unary cost forbids its label. With a `guide` picture, which has a value or a colour for each vertex,
    the weights fall to a hundredth across the picture's edges.
    """

    unary: ArrayLike
    edges: ArrayLike | None = None
    weights: ArrayLike = 1
    guide: ArrayLike | None = None


@dataclass(kw_only=True)
class PottsData(Data):
    kind = "potts"
    unary: Rationals
    pairs: GraphData
    shape: tuple[int, ...]
    tolerance: Fraction = Fraction(0)
    forbidden: Array | None = None
    guide: Array | None = None


def _sniff(source: Source, reading: Reading) -> int:
    named = isinstance(source.value, Mapping) and "unary" in source.value
    return CERTAIN if named or isinstance(source.value, Potts) or source.suffix == ".npz" else NO


def _arrays(source: Source) -> object:
    if not source.is_file:
        return source.value._asdict() if isinstance(source.value, Potts) else source.value
    source.check_unpacked_size()
    try:
        return dict(np.load(io.BytesIO(source.content), allow_pickle=False))
    except Exception as error:  # NumPy has no one error for a damaged file
        raise source.error(None, f"not a readable .npz file ({error})") from None


def _read(source: Source, reading: Reading) -> PottsData:
    arrays = _arrays(source)
    if not isinstance(arrays, Mapping) or "unary" not in arrays or not set(arrays) <= set(Potts._fields):
        raise source.error(None, "a Potts model has the arrays unary, edges, weights and guide")
    model = Potts(**arrays)
    unary = np.asarray(model.unary)
    if unary.ndim < 2 or not unary.size:
        raise source.error(None, "unary needs a row per vertex and a column per label")
    shape, size = unary.shape[:-1], unary[..., 0].size
    edges = np.column_stack(grid_edges(shape)[:2]) if model.edges is None else np.asarray(model.edges)
    edges = edges if edges.size else np.zeros((0, 2), np.int64)
    if edges.shape[1:] != (2,) or edges.dtype.kind not in "iu" or ((edges < 0) | (edges >= size)).any():
        raise source.error(None, f"edges needs rows of two vertices, numbered from 0 to {size - 1}")
    weights = np.asarray(model.weights)
    if weights.shape not in ((), (len(edges),)):
        raise source.error(None, f"weights must be one number, or one for each of the {len(edges)} edges")

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"edge {row}: {cause}")

    pairs = GraphData(
        names=GridNames(shape) if len(shape) > 1 else Names(range(size), from_file=source.is_file),
        tails=edges[:, 0],
        heads=edges[:, 1],
        weights=Rationals.of(np.broadcast_to(weights, len(edges))),
        fault=fault,
    )
    guide = None if model.guide is None else np.asarray(model.guide)
    if guide is not None:
        if (
            shape not in (guide.shape, guide.shape[:-1])
            or guide.dtype.kind not in "biuf"
            or not np.isfinite(guide).all()
        ):
            raise source.error(
                None, f"the guide needs a finite value or colour for each of the {shape} vertices"
            )
        guide = guide.reshape(size, -1)
    unary = unary.reshape(size, -1)
    infinite = unary == np.inf
    finite = Rationals.of(np.where(infinite, 0, unary) if infinite.any() else unary)
    return PottsData(
        unary=finite, pairs=pairs, shape=shape, forbidden=infinite if infinite.any() else None, guide=guide
    )


POTTS = Format(("potts",), _sniff, _read)
