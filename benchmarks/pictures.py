"""Segmentation inputs from the public-domain astronaut photograph that scikit-image ships.

`python -m benchmarks.pictures` redraws the README's map.
"""

import tempfile
from pathlib import Path

import numpy as np
from PIL import Image, ImageDraw
from skimage import data, transform

import prsolve
from prsolve.core.data import GraphData
from prsolve.core.graph import grid_edges
from prsolve.core.names import GridNames
from prsolve.core.numbers import Rationals
from prsolve.problems.multiway.from_data import assemble

SEED_CENTRES = [(0.24, 0.44), (0.62, 0.30), (0.2, 0.08), (0.12, 0.66)]
STROKES = {
    "red": [(215, 70), (225, 120), (230, 160)],
    "blue": [(400, 250), (410, 150), (330, 60), (310, 20), (130, 15), (120, 130), (40, 200)],
    "white": [(100, 330), (150, 280), (200, 330), (290, 300)],
    "magenta": [(330, 420), (380, 390), (420, 440)],
}


def astronaut_grid(side: int) -> prsolve.Instance:
    """A 4-neighbour grid with weights 1 + round(99·exp(-d² / (2·mean d²))) and four square seeds."""
    pixels = transform.resize(data.astronaut(), (side, side)).reshape(-1, 3)
    tails, heads, _ = grid_edges((side, side))
    squares = ((pixels[tails] - pixels[heads]) ** 2).sum(axis=1)
    weights = Rationals(1 + np.rint(99 * np.exp(-squares / (2 * squares.mean()))).astype(np.int64))
    pinned, reach = np.full((side, side), -1), 3 * side // 64
    for label, centre in enumerate(SEED_CENTRES):
        pinned[tuple(slice(int(at * side) - reach, int(at * side) + reach + 1) for at in centre)] = label
    graph = GraphData(names=GridNames((side, side)), tails=tails, heads=heads, weights=weights)
    return assemble(graph, [0, 1, 2, 3], pinned.ravel())


def save_astronaut(folder: Path) -> tuple[Path, Path]:
    """The photograph, and anti-aliased scribbles on a transparent ground."""
    canvas = Image.new("RGBA", (2048, 2048))
    for colour, points in STROKES.items():
        ImageDraw.Draw(canvas).line([(4 * x, 4 * y) for x, y in points], fill=colour, width=28, joint="curve")
    canvas.resize((512, 512), Image.LANCZOS).save(folder / "scribbles.png")
    Image.fromarray(data.astronaut()).save(folder / "photo.png")
    return folder / "photo.png", folder / "scribbles.png"


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        photo, scribbles = save_astronaut(Path(scratch))
        prsolve.certify(
            photo, 1.1, seeds=scribbles, plot=Path(__file__).parents[1] / "docs/images/astronaut.jpg"
        )
