"""A picture and its scribbles as a multiway cut."""

import math
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.multiway.assembling import assemble
from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError, one_of
from prsolve.core.graph import grid_edges
from prsolve.core.names import GridNames
from prsolve.core.numbers import FLOAT_TOLERANCE, Array, Rationals
from prsolve.formats.energy.scribbles import read_scribbles
from prsolve.formats.solutions.label_pictures import Picture

_NEIGHBOURHOODS = {2: {4: 1, 8: 2}, 3: {6: 1, 18: 2, 26: 3}}
_WEIGHT_SCALE = 10**7
"""Nine digits for the heaviest weight: far finer than a grey level, and small enough for exact int64 flows."""


def build(data: Any, reading: Reading) -> MultiwayView:
    if reading.seeds is None:
        raise InputError("a picture needs --seeds: a scribble picture of the same size")
    scribbles = read_scribbles(reading.seeds, data)
    shape = tuple(scribbles["shape"])
    pixels = data.pixels.reshape(*shape, -1)[..., : 3 if data.coloured else None]
    choices = _NEIGHBOURHOODS[len(shape)]
    neighbourhood = min(choices) if reading.neighbourhood is None else reading.neighbourhood
    contrast = 1.0 if reading.contrast is None else reading.contrast
    if neighbourhood not in choices or not 0 <= contrast < math.inf:
        raise InputError(f"--neighbourhood must be {one_of(map(str, choices))}, and --contrast at least 0")
    tails, heads, squared_lengths = grid_edges(shape, choices[neighbourhood])
    if "masked" in scribbles:
        inside = ~(np.isin(tails, scribbles["masked"]) | np.isin(heads, scribbles["masked"]))
        tails, heads, squared_lengths = tails[inside], heads[inside], squared_lengths[inside]
    weights = _weights(pixels.reshape(-1, pixels.shape[-1]), tails, heads, contrast) / np.sqrt(
        squared_lengths
    )
    units = np.rint(weights * _WEIGHT_SCALE).astype(np.int64)

    labels, pinned = list(scribbles["pixels"]), np.full(math.prod(shape), FREE)
    for label, positions in enumerate(scribbles["pixels"].values()):
        pinned[positions] = label
    graph = GraphData(
        names=GridNames(shape), tails=tails, heads=heads, weights=Rationals(units, Fraction(1, _WEIGHT_SCALE))
    )
    instance = assemble(graph, labels, pinned, reading)
    colours = [list(bytes.fromhex(label[1:])) if label.startswith("#") else [int(label)] for label in labels]
    instance.shape, instance.picture, instance.tolerance = (
        shape,
        Picture(pixels, np.array(colours)),
        FLOAT_TOLERANCE,
    )
    instance.resolved_options["seeds"] = scribbles
    instance.input.update(shape=list(shape), labels=labels, neighbourhood=neighbourhood, contrast=contrast)
    return instance


def _weights(values: Array, tails: Array, heads: Array, contrast: float) -> Array:
    """1 + 99·exp(-contrast·d² / (2·mean d²)), by basic operations only, so that every machine gets the same bits."""
    squares = np.zeros(len(tails))
    for channel in values.T:
        steps = channel[tails].astype(np.float64) - channel[heads]
        squares += steps * steps
    total = float(np.cumsum(squares)[-1]) if len(squares) else 0.0
    part = np.minimum(squares * (contrast * len(squares) / (2 * total) if total else 0.0), 60) / 4096
    decay = 1 - part * (1 - part / 2 * (1 - part / 3 * (1 - part / 4)))
    for _ in range(12):
        decay *= decay
    return 1 + 99 * decay
