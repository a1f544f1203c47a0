"""The labels of a picture's pixels, painted in the colours of its scribbles."""

from dataclasses import dataclass

import numpy as np

from prsolve.core.files import PathLike, replacing, suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.energy.nifti import write_nifti
from prsolve.formats.energy.picture import is_nifti, is_picture, read_picture
from prsolve.formats.source import Source


@dataclass(frozen=True)
class Picture:
    pixels: Array
    """The last axis holds the channels."""
    colours: Array
    """Each label's scribble colour: one grey value, or red, green and blue."""
    spacing: list[float] | None = None
    affine: Array | None = None

    def can_write(self, path: PathLike) -> bool:
        """Only lossless files keep labels, and only TIFF and NIfTI a volume."""
        nifti = suffix_of(path) == ".nii" and self.colours.shape[1] == 1
        return nifti or suffix_of(path) in (".tif", ".tiff", *([".png"] if self.pixels.ndim == 3 else []))

    def write_labels(self, labels: Array, path: PathLike) -> None:
        from PIL import Image

        painted = np.vstack([self.colours, 0 * self.colours[:1]]).astype(
            np.min_scalar_type(self.colours.max())
        )[labels]
        painted = painted[..., 0] if painted.shape[-1] == 1 else painted
        if suffix_of(path) == ".nii":
            scales = np.diag([*(self.spacing or []), 1, 1, 1, 1][:4])
            return write_nifti(path, painted, scales if self.affine is None else self.affine)
        first, *others = map(Image.fromarray, painted if labels.ndim == 3 else [painted])
        with replacing(path) as scratch:
            first.save(scratch, save_all=bool(others), append_images=others)

    def labels_in(self, source: Source, labels: list[str]) -> Array | None:
        """The names of the labels that a label picture or array shows."""
        if not is_picture(source):
            return read_picture(source).pixels.astype(np.int64) if is_nifti(source) else source.array
        drawn = read_picture(source)
        colours = drawn.pixels if drawn.coloured else drawn.pixels[..., None]
        matches = [(colours[..., : len(colour)] == colour).all(axis=-1) for colour in self.colours]
        return np.array([*labels, ""])[np.argmax([*matches, np.ones_like(matches[0])], axis=0)]
