"""Telling a study's inputs from its outputs, which may lie in the same folder."""

import os
import re
from collections.abc import Iterable
from contextlib import suppress
from pathlib import Path
from typing import TypeGuard

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_writable, read_start

_OUTPUT_START = re.compile(
    rb'(\xef\xbb\xbf)?(\{"format":"prsolve-(compare|smooth)"|<!doctype html><html lang="en"><head><meta '
    rb"|instance,solver,seed,status,objective,bound,gap,seconds,problem,kind,"
    rb"|instance,n,(sigma|phi),solver,pivot,init,)"
)


def is_path(source: object) -> TypeGuard[PathLike]:
    return isinstance(source, str | os.PathLike)


def text_of(path: PathLike) -> str:
    """File names need not be UTF-8."""
    return os.fspath(path).encode(errors="replace").decode()


def _is_output(path: Path) -> bool:
    with suppress(InputError):
        return bool(_OUTPUT_START.match(read_start(path, 100)))
    return False


def files_in(folder: Path) -> list[Path]:
    """All files below a folder, except hidden ones and those that a study wrote."""
    found = (path for path in folder.rglob("*") if path.is_file())
    visible = (path for path in found if not any(p.startswith(".") for p in path.relative_to(folder).parts))
    return sorted(path for path in visible if not _is_output(path))


def check_outputs(*outputs: PathLike | None, inputs: Iterable[object]) -> None:
    """Refuse to write over an input, or over a file that an input folder would supply."""
    paths = [Path(each) for each in inputs if is_path(each)]
    supplied = [file for path in paths if path.is_dir() for file in files_in(path) if file.stat().st_size]
    check_writable(*outputs, inputs=(*paths, *supplied))
