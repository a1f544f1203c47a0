"""Scribble pictures: which pixels carry which label, without the fringes of anti-aliased strokes."""

import math
import re
from collections.abc import Mapping
from typing import Any

import numpy as np

from prsolve.core.graph import components, grid_edges
from prsolve.core.numbers import Array
from prsolve.formats.energy.picture import PictureData, is_picture, read_picture
from prsolve.formats.source import Source

_LITERAL_UP_TO = 32
"""Grey values no higher than this are label numbers, not shades."""
_FAINT = 0.12
_ALIKE = 0.16
"""In a picture with fringes, colours this close (as shares of the brightest) are one label."""

Scribbles = dict[str, Any]
"""`shape`; `pixels`, each label's flat positions; and any `masked` ones. Certificates hold this as it is."""


def read_scribbles(given: object, picture: PictureData) -> Scribbles:
    source = Source(given)
    scribbles = _checked(source, given) if isinstance(given, Mapping) else _from_picture(source, picture)
    pixels, shape = picture.pixels, tuple(scribbles.get("shape", ()))
    fitting = {True: [pixels.shape[:-1]], False: [pixels.shape], None: [pixels.shape, pixels.shape[:-1]]}
    if shape not in fitting[picture.coloured] or not 2 <= len(shape) <= 3:
        raise source.error(
            None, f"the scribbles have shape {shape}, but the picture has {fitting[picture.coloured][0]}"
        )
    return scribbles


def _aligned(source: Source, picture: PictureData) -> PictureData:
    drawn = read_picture(source)
    if (
        drawn.affine is not None
        and picture.affine is not None
        and not np.allclose(drawn.affine, picture.affine, atol=1e-3)
    ):
        raise source.error(
            None, "it lies elsewhere in space than the volume; resample it to the volume's grid"
        )
    return drawn


def masked_pixels(scribbles: Scribbles, mask: Any, picture: PictureData) -> tuple[Array, dict[str, Any]]:
    """The pixels to leave out, and the option as a certificate stores it: the lengths of runs inside and outside."""
    shape, source = tuple(scribbles["shape"]), Source(mask)
    masked = np.zeros(math.prod(shape), bool)
    if isinstance(mask, Mapping):
        runs = mask.get("runs")
        if (
            not isinstance(runs, list)
            or set(map(type, runs)) != {int}
            or min(runs) < 0
            or sum(runs) != len(masked)
        ):
            raise source.error(None, "a mask's `runs` must add up to the number of pixels")
        masked = np.repeat(np.arange(len(runs)) % 2 == 1, runs)
    elif mask is not None:
        drawn = _aligned(source, picture)
        if drawn.pixels.shape[: drawn.pixels.ndim - bool(drawn.coloured)] != shape:
            raise source.error(None, f"the mask has shape {drawn.pixels.shape}, but the picture has {shape}")
        channels = drawn.pixels.reshape(len(masked), -1)
        masked = np.asarray(~channels[:, :3].any(axis=1) | ~channels[:, 3:].all(axis=1))
    edges = np.flatnonzero(np.diff(masked, prepend=False))
    resolved = (
        {} if mask is None else {"mask": {"runs": np.diff(edges, prepend=0, append=len(masked)).tolist()}}
    )
    masked[scribbles.get("masked", [])] = True
    return masked, resolved


def _checked(source: Source, given: Mapping[str, Any]) -> Scribbles:
    shape, pixels = given.get("shape"), given.get("pixels")
    lists = [shape, given.get("masked", []), *(pixels.values() if isinstance(pixels, Mapping) else [None])]
    if all(isinstance(each, list) and set(map(type, each)) <= {int} for each in lists):
        inside = all(0 <= min(each) <= max(each) < math.prod(given["shape"]) for each in lists[1:] if each)
        if inside and all(re.fullmatch(r"#[0-9a-f]{6}|[0-9]{1,18}", str(label)) for label in given["pixels"]):
            return dict(given)
    raise source.error(None, "scribbles need a `shape`, and `pixels` with the positions of each label")


def _from_picture(source: Source, picture: PictureData) -> Scribbles:
    drawn = _aligned(source, picture)
    values, coloured = drawn.pixels, drawn.coloured
    if coloured is None:
        coloured = values.ndim > 2 and values.shape[-1] in (3, 4) and values.ndim >= picture.pixels.ndim
    if not is_picture(source) and not coloured and ((values < -1) | (values != np.floor(values))).any():
        raise source.error(
            None, "an array of seeds holds whole numbers: labels from 1, 0 for none, -1 for masked"
        )
    masked, values = np.flatnonzero(values == -1), np.maximum(values, 0)
    if values.dtype == np.uint16 and coloured and values[..., :3].max() > 255:
        values = values >> 8
    if values.dtype.kind == "f" and coloured and values.max() <= 1:
        values = np.rint(values * 255)
    shape = values.shape[:-1] if coloured else values.shape
    colours = values.reshape(np.prod(shape), -1).astype(np.int64)
    marked = np.asarray(colours[:, :3].any(axis=1))
    if colours.shape[1] == 4:
        opaque = 2 * colours[:, 3] > colours[:, 3].max()
        black_is_ink = (opaque & ~marked).sum() < (~opaque).sum()
        marked, colours = opaque if black_is_ink else opaque & marked, colours[:, :3]
    if marked.all() and is_picture(source):
        raise source.error(None, "every pixel has a colour; make the unlabelled ones transparent or black")
    if (colours[marked] == colours[marked, :1]).all():
        colours = colours[:, :1]
    positions = np.flatnonzero(marked)
    codes = colours[positions] @ (256 ** np.arange(colours.shape[1])[::-1])
    literal = colours.shape[1] == 1 and (not is_picture(source) or codes.max(initial=0) <= _LITERAL_UP_TO)
    if not literal and len(positions):
        codes = _without_fringes(shape, marked, colours[positions], codes)
    spell = str if colours.shape[1] == 1 else "#{:06x}".format
    labels = np.unique(codes[codes >= 0]).tolist()
    return {
        "shape": list(shape),
        "pixels": {spell(code): positions[codes == code].tolist() for code in labels},
        **({"masked": masked.tolist()} if len(masked) else {}),
    }


def _without_fringes(shape: tuple[int, ...], marked: Array, colours: Array, codes: Array) -> Array:
    """Each marked pixel's label colour, or -1.

    A piece of one colour is a stroke's body if it holds a 2 × 2 block or touches no other colour; other pieces
    are fringes. A stroke too thin to have a body takes the colour of its brightest pixel.
    """
    tails, heads, _ = grid_edges(shape, len(shape))
    number, count = np.cumsum(marked) - 1, len(codes)
    tails, heads = (number[ends[marked[tails] & marked[heads]]] for ends in (tails, heads))
    same = codes[tails] == codes[heads]
    brightness = colours.max(axis=1)
    faint = (brightness > 0) & (brightness < _FAINT * brightness.max())
    visible = ~(faint[tails] | faint[heads])
    pieces, strokes = (components(count, tails[joins], heads[joins]) for joins in (same, visible))
    grid = np.full(marked.shape, -1)
    grid[marked] = codes
    grid, blocks = grid.reshape(shape), np.zeros(shape, bool)
    corner = grid[..., :-1, :-1]
    blocks[..., :-1, :-1] = (
        (corner == grid[..., 1:, :-1]) & (corner == grid[..., :-1, 1:]) & (corner == grid[..., 1:, 1:])
    )
    touching = np.isin(pieces, pieces[np.r_[tails[~same], heads[~same]]])
    body = ~touching | np.isin(pieces, pieces[blocks.ravel()[marked]])
    if body.all():
        return codes

    brightest = np.zeros(count, np.int64)
    order = np.argsort(brightness, kind="stable")
    brightest[strokes[order]] = order
    peak = brightest[strokes]
    # Lossy compression leaves flat patches in the halo of a stroke, too.
    body &= (brightness == 0) | (~faint & (3 * brightness >= brightness[peak]))
    thin = ~np.isin(strokes, strokes[body]) & ~faint & (2 * brightness > brightness[peak])
    model = np.where(thin, peak, np.arange(count))
    result = np.full(count, -1)
    chosen: list[int] = []
    kinds, firsts, sizes = np.unique(codes[model[body | thin]], return_index=True, return_counts=True)
    samples = colours[model[body | thin][firsts]]
    for kind in np.argsort(-sizes, kind="stable"):
        members = (body | thin) & (codes[model] == kinds[kind])
        # A solid stroke of its own is meant as it is, even if its colour resembles another's.
        derived = thin[members].all() or (result[np.isin(strokes, strokes[members])] >= 0).any()
        limit = (_ALIKE if derived else _ALIKE / 4) * brightness.max()
        near = (each for each in chosen if np.abs(samples[each] - samples[kind]).max() <= limit)
        if (label := next(near, None)) is None:
            chosen.append(label := kind)
        result[members] = kinds[label]
    return result
