"""Reading within limits, and writing whole or not at all."""

import gzip
import os
import uuid
import zlib
from collections.abc import Iterator, Mapping
from contextlib import contextmanager
from pathlib import Path

import numpy as np

from prsolve.core.errors import InputError, LocatedError, one_of
from prsolve.core.numbers import Array

PathLike = str | os.PathLike[str]

MIB = 2**20
LARGEST_FILE = 4096 * MIB
LARGEST_UNPACKED = 256 * MIB
"""An archive may also unpack to no more than 100 times its size, once past 16 MiB."""
_PLAIN_SUFFIXES = ("", ".txt", ".text", ".dat", ".out", ".sol", ".solution", ".opt", ".best", ".tmp")
"""These promise no particular format."""


def read_start(path: PathLike, size: int) -> bytes:
    """Up to `size` bytes of a file, unpacked if its name ends in `.gz`."""
    try:
        with gzip.open(path) if _is_packed(path) else open(path, "rb") as file:
            return file.read(size)
    except (OSError, EOFError, zlib.error) as error:
        raise LocatedError(f"{path}: {getattr(error, 'strerror', None) or error}") from error


def read_bytes(path: PathLike, limit: int = LARGEST_FILE) -> bytes:
    """The whole content, or an error if it exceeds the limit."""
    size = os.path.getsize(path) if os.path.isfile(path) else None
    if size is None:  # a pipe, or nothing at all
        limit = min(limit, LARGEST_UNPACKED)
    elif _is_packed(path):
        limit = min(limit, LARGEST_UNPACKED, max(16 * MIB, 100 * size))
    elif size <= limit:
        return read_start(path, -1)
    if (size or 0) > limit or len(content := read_start(path, limit + 1)) > limit:
        remedy = "; unpack it first" if _is_packed(path) else ""
        raise InputError(f"{path}: its content is larger than the limit of {limit // MIB} MiB{remedy}")
    return content


def _is_packed(path: PathLike) -> bool:
    return Path(path).suffix.lower() == ".gz"


def suffix_of(path: PathLike) -> str:
    """The lower-case extension, ignoring a final `.gz`."""
    return Path(Path(path).name.lower().removesuffix(".gz")).suffix


def paths_in(options: Mapping[str, object]) -> list[PathLike]:
    """The files and folders that reading options name."""
    values = (value for name, value in options.items() if name not in ("problem", "format"))
    return [value for value in values if isinstance(value, str | os.PathLike) and os.path.exists(value)]


def identity(path: PathLike) -> object:
    """Equal for all names of one file, also where the file system ignores case."""
    status = os.stat(path) if os.path.isfile(path) else None
    return (status.st_dev, status.st_ino) if status and status.st_ino else os.path.realpath(path)


def check_suffix(path: PathLike, known: tuple[str, ...]) -> None:
    """Refuse an extension that promises another kind of file than would be written."""
    suffix = suffix_of(path)
    if _is_packed(path) and suffix in (".npy", ".png", ".tif", ".tiff"):
        raise InputError(f"{path}: only text files can be packed; leave out .gz")
    if suffix not in (*known, *_PLAIN_SUFFIXES) and not suffix[1:].isdecimal():
        hint = "; --plot draws a picture" if suffix in (".png", ".jpg", ".svg", ".pdf") else ""
        raise InputError(f"{path}: -o cannot write {suffix} here; choose {one_of([*known, '.txt'])}{hint}")


def check_writable(*paths: PathLike | None, inputs: tuple[object, ...] = ()) -> None:
    """Refuse a bad output path before any work is done."""
    taken = {identity(each) for each in inputs if isinstance(each, str | os.PathLike)}
    for path in (Path(each) for each in paths if each is not None):
        if identity(path) in taken:
            raise InputError(f"{path}: writing here would overwrite an input or another output")
        taken.add(identity(path))
        target = path.resolve()
        if target.is_dir():
            raise InputError(f"{path}: this is a folder, not a file")
        if not target.parent.is_dir():
            raise InputError(f"{path}: its folder does not exist")
        if not _is_device(path) and not os.access(target.parent, os.W_OK):
            raise InputError(f"{path}: its folder is not writable")


def _is_device(path: Path) -> bool:
    return path.exists() and not path.is_file() and not path.is_dir()


@contextmanager
def replacing(path: PathLike) -> Iterator[Path]:
    """A scratch path with the same extension, which becomes `path` once the block has succeeded."""
    if _is_device(Path(path)):
        yield Path(path)
        return
    target = Path(path).resolve()
    scratch = target.with_name(f".{uuid.uuid4().hex[:12]}{''.join(Path(path).suffixes[-2:])[-12:]}")
    try:
        yield scratch
        if target.exists():
            scratch.chmod(target.stat().st_mode)
        scratch.replace(target)
    except OSError as error:
        raise InputError(f"{path}: {error.strerror or error}") from error
    finally:
        scratch.unlink(missing_ok=True)


def write_text(path: PathLike, text: str) -> None:
    """UTF-8, packed if the name ends in `.gz`."""
    content = text.encode()
    if _is_packed(path):
        content = gzip.compress(content, compresslevel=3, mtime=0)
    with replacing(path) as scratch:
        scratch.write_bytes(content)


def write_array(path: PathLike, array: Array) -> None:
    with replacing(path) as scratch, scratch.open("wb") as file:
        np.save(file, array)
