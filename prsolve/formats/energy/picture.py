"""Pictures and volumes: image files, `.npy` files and NumPy arrays."""

import io
import os
import re
import warnings
from dataclasses import dataclass
from typing import Any

import numpy as np

from prsolve.core.data import MAX_ITEMS, Data, Reading
from prsolve.core.files import suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.energy.nifti import read_nifti
from prsolve.formats.source import CERTAIN, NO, Format, Source

PICTURE_SUFFIXES = (".png", ".tif", ".tiff", ".jpg", ".jpeg", ".bmp", ".gif", ".webp", ".pgm", ".ppm")
_DECODERS = ("PNG", "TIFF", "JPEG", "BMP", "GIF", "WEBP", "PPM")
_BITS_PER_SAMPLE, _ORIENTATION, _PLANAR = 258, 274, 284
_PNG_BIT_DEPTH = 24


@dataclass(kw_only=True)
class PictureData(Data):
    kind = "picture"
    pixels: Array
    coloured: bool | None
    """Whether the last axis holds channels; None for an array, where the scribbles' shape tells."""
    spacing: list[float] | None = None
    affine: Array | None = None
    """Where a NIfTI volume lies."""


def is_nifti(source: Source) -> bool:
    return source.suffix == ".nii" or source.is_from("nibabel")


def is_picture(source: Source) -> bool:
    return source.suffix in PICTURE_SUFFIXES or source.is_from("PIL")


def read_picture(source: Source) -> PictureData:
    """Pictures keep their depth, and all but grey ones become RGB or RGBA. The pages of a TIFF become a volume."""
    if not is_picture(source):
        array, spacing, affine = read_nifti(source) if is_nifti(source) else (source.array, None, None)
        if array is None or not 2 <= array.ndim <= 4 or array.dtype.kind not in "biuf" or not array.size:
            raise source.error(None, "expected a picture, or an array of numbers with 2 to 4 axes")
        if not np.isfinite(array).all():
            raise source.error(None, "a pixel is NaN or infinite")
        return PictureData(
            pixels=array, coloured=None if affine is None else array.ndim > 3, spacing=spacing, affine=affine
        )
    from PIL import Image, ImageOps, ImageSequence

    try:
        with warnings.catch_warnings(action="ignore", category=Image.DecompressionBombWarning):
            image = (
                Image.open(io.BytesIO(source.content), formats=_DECODERS) if source.is_file else source.value
            )
        pages = getattr(image, "n_frames", 1) if image.format == "TIFF" else 1
        if image.width * image.height * pages > MAX_ITEMS:
            raise ValueError(f"it has more than the limit of {MAX_ITEMS} pixels")
        grey = len(image.getbands()) == 1 and image.mode != "P" and not image.has_transparency_data
        if source.is_file and not grey and _is_deep(image, source.content):
            return PictureData(pixels=_deep_pixels(image, source.content, pages), coloured=True)
        frames = (ImageOps.exif_transpose(ImageSequence.Iterator(image)[page]) for page in range(pages))
        pixels = np.stack([np.asarray(frame if grey else frame.convert("RGBA")) for frame in frames])
    except (OSError, ValueError, RuntimeError, SyntaxError, Image.DecompressionBombError) as error:
        cause = "its kind is unknown" if isinstance(error, Image.UnidentifiedImageError) else error
        raise source.error(None, f"not a readable picture: {cause}") from None
    if not np.isfinite(pixels).all():
        raise source.error(None, "a pixel is NaN or infinite")
    return PictureData(pixels=pixels if pages > 1 else pixels[0], coloured=not grey)


def _is_deep(image: Any, content: bytes) -> bool:
    """Whether a channel has more than the 8 bits that Pillow keeps of a colour."""
    if image.format == "TIFF":
        return bool(np.max(image.tag_v2.get(_BITS_PER_SAMPLE, 8)) > 8)
    if image.format == "PPM":
        return int(re.sub(rb"#.*", b"", content[:1000]).split()[3]) > 255
    return image.format == "PNG" and content[_PNG_BIT_DEPTH] > 8


def _deep_pixels(image: Any, content: bytes, pages: int) -> Array:
    from imagecodecs import png_decode, tiff_decode

    if image.format == "PPM" or image.getexif().get(_ORIENTATION, 1) != 1:
        raise ValueError("save a picture of more than 8 bits a channel as an upright PNG or TIFF")
    pixels = png_decode(content) if image.format == "PNG" else tiff_decode(content, None if pages > 1 else 0)
    if image.format == "TIFF" and image.tag_v2.get(_PLANAR) == 2:
        pixels = np.moveaxis(pixels, -3, -1)
    return pixels[..., [0, 0, 0, 1]] if pixels.shape[-1] == 2 else pixels


def _sniff(source: Source, reading: Reading) -> int:
    seeds = reading.seeds
    scribbled = np.ndim(seeds) > 1 if isinstance(seeds, np.ndarray | list) else False
    if isinstance(seeds, str | os.PathLike):
        scribbled = suffix_of(seeds) in (*PICTURE_SUFFIXES, ".npy", ".nii")
    return (
        CERTAIN if is_picture(source) or is_nifti(source) or (scribbled and source.array is not None) else NO
    )


PICTURE = Format(("picture",), _sniff, lambda source, _: read_picture(source))
