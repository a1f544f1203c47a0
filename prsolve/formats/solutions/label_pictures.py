"""The labels of a picture's pixels, painted in the colours of its scribbles."""

from dataclasses import dataclass

import numpy as np

from prsolve.core.files import PathLike, replacing, suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.energy.picture import is_picture, read_picture
from prsolve.formats.source import Source


@dataclass(frozen=True)
class Picture:
    pixels: Array
    """The last axis holds the channels."""
    colours: Array
    """Each label's scribble colour: one grey value, or red, green and blue."""

    def can_write(self, path: PathLike) -> bool:
        """Only lossless files keep labels, and only a TIFF a volume."""
        return suffix_of(path) in (".tif", ".tiff", *([".png"] if self.pixels.ndim == 3 else []))

    def write_labels(self, labels: Array, path: PathLike) -> None:
        from PIL import Image

        painted = self.colours.astype(np.min_scalar_type(self.colours.max()))[labels]
        painted = painted[..., 0] if painted.shape[-1] == 1 else painted
        first, *others = map(Image.fromarray, painted if labels.ndim == 3 else [painted])
        with replacing(path) as scratch:
            first.save(scratch, save_all=bool(others), append_images=others)

    def labels_in(self, source: Source, labels: list[str]) -> Array | None:
        """The names of the labels that a label picture or array shows."""
        if not is_picture(source):
            return source.array
        drawn = read_picture(source)
        colours = drawn.pixels if drawn.coloured else drawn.pixels[..., None]
        matches = [(colours[..., : len(colour)] == colour).all(axis=-1) for colour in self.colours]
        return np.array([*labels, ""])[np.argmax([*matches, np.ones_like(matches[0])], axis=0)]
