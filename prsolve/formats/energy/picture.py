"""Pictures and volumes: image files, `.npy` files and NumPy arrays."""

import io
import os
import warnings
from dataclasses import dataclass

import numpy as np

from prsolve.core.data import MOST_ITEMS, Data, Reading
from prsolve.core.files import suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.source import CERTAIN, NO, Format, Source

PICTURE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pgm", ".ppm")
_DECODERS = ("PNG", "TIFF", "JPEG", "BMP", "GIF", "WEBP", "PPM")


@dataclass(kw_only=True)
class PictureData(Data):
    kind = "picture"
    pixels: Array
    coloured: bool | None
    """Whether the last axis holds channels; None for an array, where the scribbles' shape tells."""


def is_picture(source: Source) -> bool:
    return source.suffix in PICTURE_SUFFIXES or source.is_from("PIL")


def read_picture(source: Source) -> PictureData:
    """Grey pictures keep their depth; all others become RGBA. The pages of a TIFF become a volume."""
    if not is_picture(source):
        array = source.array
        if array is None or not 2 <= array.ndim <= 4 or array.dtype.kind not in "biuf" or not array.size:
            raise source.error(None, "expected a picture, or an array of numbers with 2 to 4 axes")
        if not np.isfinite(array).all():
            raise source.error(None, "a pixel is NaN or infinite")
        return PictureData(pixels=array, coloured=None)
    from PIL import Image, ImageOps, ImageSequence

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = (
                Image.open(io.BytesIO(source.content), formats=_DECODERS) if source.is_file else source.value
            )
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if image.width * image.height * pages > MOST_ITEMS:
            raise ValueError(f"it has more than the limit of {MOST_ITEMS} pixels")
        grey = len(image.getbands()) == 1 and image.mode != "P" and not image.has_transparency_data
        frames = (ImageOps.exif_transpose(ImageSequence.Iterator(image)[page]) for page in range(pages))
        pixels = np.stack([np.asarray(frame if grey else frame.convert("RGBA")) for frame in frames])
    except (OSError, ValueError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "its kind is unknown" if isinstance(error, Image.UnidentifiedImageError) else error
        raise source.error(None, f"not a readable picture: {cause}") from None
    if not np.isfinite(pixels).all():
        raise source.error(None, "a pixel is NaN or infinite")
    return PictureData(pixels=pixels if pages > 1 else pixels[0], coloured=not grey)


def _sniff(source: Source, reading: Reading) -> int:
    seeds = reading.seeds
    scribbled = np.ndim(seeds) > 1 if isinstance(seeds, np.ndarray | list) else False
    if isinstance(seeds, str | os.PathLike):
        scribbled = suffix_of(seeds) in (*PICTURE_SUFFIXES, ".npy")
    return CERTAIN if is_picture(source) or (scribbled and source.array is not None) else NO


PICTURE = Format(("picture",), _sniff, lambda source, _: read_picture(source))
