"""A picture and its scribbles as a multiway cut."""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.multiway.appearance import likeness, misfits
from prsolve.check.multiway.assembling import assemble, with_unaries
from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError, one_of
from prsolve.core.graph import grid_edges
from prsolve.core.names import GridNames
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.formats.energy.picture import PictureData
from prsolve.formats.energy.scribbles import masked_pixels, read_scribbles
from prsolve.formats.solutions.label_pictures import Picture

_NEIGHBOURHOODS = {2: {4: 1, 8: 2}, 3: {6: 1, 18: 2, 26: 3}}
_WEIGHT_SCALE = 10**7
"""Nine digits for the heaviest weight: far finer than a grey level, and small enough for exact int64 flows."""


def rounded(weights: Array) -> Rationals:
    return Rationals(np.rint(weights * _WEIGHT_SCALE).astype(np.int64), Fraction(1, _WEIGHT_SCALE))


def strength(given: float | None, option: str) -> float:
    if given is not None and not 0 <= given <= 1e6:
        raise InputError(f"{option} must be a number from 0 to a million")
    return 1.0 if given is None else given


def _spacing(given: object, axes: int) -> list[float] | None:
    if given is None:
        return None
    try:
        spacing = np.array(given.split(",") if isinstance(given, str) else given, np.float64)
    except (TypeError, ValueError):
        spacing = np.empty(0)
    if (
        spacing.shape != (axes,)
        or not (spacing > 1e-50).all()
        or not spacing.max() <= min(1e4 * spacing.min(), 1e50)
    ):
        raise InputError(
            f"--spacing needs {axes} lengths above 0, one for each axis, within a factor of 10,000"
        )
    return spacing.tolist()


def _lengths(shape: tuple[int, ...], tails: Array, heads: Array, spacing: list[float]) -> Array:
    """The squared lengths of the edges, as multiples of the shortest."""
    squares = np.zeros(len(tails))
    for axis, length in enumerate(spacing):
        stride = math.prod(shape[axis + 1 :])
        squares += (tails // stride % shape[axis] != heads // stride % shape[axis]) * (
            length / min(spacing)
        ) ** 2
    return squares


def build(data: PictureData, reading: Reading) -> MultiwayView:
    if reading.seeds is None:
        raise InputError("a picture needs --seeds: a scribble picture of the same size")
    scribbles = read_scribbles(reading.seeds, data)
    shape = tuple(scribbles["shape"])
    pixels = data.pixels.reshape(*shape, -1)[..., : 3 if data.coloured and data.affine is None else None]
    values, choices = pixels.reshape(-1, pixels.shape[-1]), _NEIGHBOURHOODS[len(shape)]
    neighbourhood = min(choices) if reading.neighbourhood is None else reading.neighbourhood
    if neighbourhood not in choices:
        raise InputError(f"--neighbourhood must be {one_of(map(str, choices))}")
    contrast = strength(reading.contrast, "--contrast")
    colour_weight = strength(reading.colour_weight, "--colour-weight")
    spacing = _spacing(data.spacing if reading.spacing is None else reading.spacing, len(shape))
    masked, resolved = masked_pixels(scribbles, reading.mask, data)
    tails, heads, squared_lengths = grid_edges(shape, choices[neighbourhood])
    if masked.any():
        inside = ~(masked[tails] | masked[heads])
        tails, heads, squared_lengths = tails[inside], heads[inside], squared_lengths[inside]
    if spacing and len(set(spacing)) > 1:
        squared_lengths = _lengths(shape, tails, heads, spacing)
    weights = rounded(likeness(values, tails, heads, contrast) / np.sqrt(squared_lengths))

    labels, pinned = list(scribbles["pixels"]), np.full(math.prod(shape), FREE)
    for label, positions in enumerate(scribbles["pixels"].values()):
        pinned[positions] = label
    pinned[masked] = FREE
    seeds = [np.flatnonzero(pinned == label) for label in range(len(labels))]
    if bare := [label for label, positions in zip(labels, seeds) if not len(positions)]:
        raise InputError(f"the label {bare[0]} has no seed inside the mask")
    graph = GraphData(names=GridNames(shape), tails=tails, heads=heads, weights=weights)
    if colour_weight and len(labels) > 1:
        unary = misfits(values, tails, heads, seeds) * (colour_weight * ((pinned == FREE) & ~masked))[:, None]
        instance = with_unaries(graph, rounded(unary), labels, pinned, reading)
        instance.input.update(edges=len(tails), seeds=int((pinned != FREE).sum()))
        instance.input.pop("weights_held", None)
        instance.perturbs = (
            "the weights between neighbours"
            + (", and the" if reading.free_unaries else ", but not the")
            + " colour costs"
        )
    else:
        instance = assemble(graph, labels, pinned, reading)
    colours = [list(bytes.fromhex(label[1:])) if label.startswith("#") else [int(label)] for label in labels]
    instance.shape, instance.tolerance = shape, FLOAT_TOLERANCE
    instance.picture = Picture(pixels, np.array(colours), spacing, data.affine)
    instance.resolved_options.update(
        resolved, seeds=scribbles, **({"spacing": spacing} if reading.spacing is not None else {})
    )
    instance.input.update(
        shape=list(shape),
        labels=labels,
        neighbourhood=neighbourhood,
        contrast=contrast,
        colour_weight=colour_weight,
    )
    instance.input.update({"spacing": spacing} if spacing else {})
    return instance
