"""NIfTI volumes, through the extra `nifti`."""

from types import ModuleType

import numpy as np

from prsolve.core.data import MAX_ITEMS
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, replacing
from prsolve.core.numbers import Array
from prsolve.formats.source import Source

_SECOND_VERSION = (540).to_bytes(4, "little"), (540).to_bytes(4, "big")


def _nibabel() -> ModuleType:
    try:
        import nibabel
    except ImportError:
        raise InputError('NIfTI files need the extra `nifti`: pip install "prsolve[nifti]"') from None
    return nibabel


def read_nifti(source: Source) -> tuple[Array, list[float], Array]:
    """The voxels with any channels last, their spacing, and the affine map to the scanner's space."""
    nibabel = _nibabel()
    try:
        kind = nibabel.Nifti2Image if source.content.startswith(_SECOND_VERSION) else nibabel.Nifti1Image
        image = kind.from_bytes(source.content) if source.is_file else source.value
        if np.prod(image.shape, dtype=float) > 4 * MAX_ITEMS:
            raise ValueError(f"it has more than the limit of {MAX_ITEMS} voxels")
        voxels = np.asanyarray(nibabel.squeeze_image(image).dataobj)
    except Exception as error:  # NiBabel has no one error for a damaged file
        raise source.error(None, f"not a readable NIfTI volume ({error})") from None
    if voxels.dtype.names:
        voxels = np.stack([voxels[name] for name in voxels.dtype.names], axis=-1)
    spacing = [float(f"{length:.7g}") for length in image.header.get_zooms()[: min(voxels.ndim, 3)]]
    return np.ascontiguousarray(voxels), spacing, image.affine


def write_nifti(path: PathLike, voxels: Array, affine: Array) -> None:
    nibabel = _nibabel()
    with replacing(path) as scratch:
        nibabel.save(nibabel.Nifti1Image(voxels, affine), scratch)
