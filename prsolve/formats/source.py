"""An input, be it a file or a Python object, and the plugin type that reads one."""

import io
import os
from collections.abc import Callable
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.core.data import Data, Reading
from prsolve.core.errors import InputError, LocatedError
from prsolve.core.files import read_bytes, suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.text.layout import parse_table
from prsolve.formats.text.table import Table

NO, POSSIBLE, LIKELY, CERTAIN = range(4)


class Source:
    def __init__(self, given: Any) -> None:
        self.is_file = isinstance(given, str | os.PathLike)
        self.value: Any = None if self.is_file else given
        self.name = os.fspath(given) if self.is_file else f"the {type(given).__name__}"
        self.suffix = suffix_of(given) if self.is_file else ""
        self.content = read_bytes(given) if self.is_file else b""

    def error(self, line: int | None, cause: str) -> InputError:
        return LocatedError(f"{self.name}: {cause}" if line is None else f"{self.name}, line {line}: {cause}")

    def is_from(self, package: str) -> bool:
        """Whether the object's class comes from a package, which is then never imported in vain."""
        return any(base.__module__.startswith(package) for base in type(self.value).__mro__)

    @cached_property
    def head(self) -> str:
        """The beginning, in lower case, for telling formats apart."""
        return self.content[:65536].decode("utf-8-sig", "replace").lower()

    @cached_property
    def text(self) -> str:
        try:
            return io.TextIOWrapper(io.BytesIO(self.content), encoding="utf-8-sig").read()
        except UnicodeDecodeError as error:
            line = self.content.count(b"\n", 0, error.start) + 1
            raise self.error(line, "this is not UTF-8 text; save the file as UTF-8") from None

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def table(self) -> Table:
        return parse_table(self.lines, self.error)

    @property
    def is_text(self) -> bool:
        return self.is_file and b"\0" not in self.content[:4096] and self.suffix != ".npy"

    @cached_property
    def array(self) -> Array | None:
        """The content of a `.npy` file, a NumPy array or a nested list."""
        try:
            if self.content.startswith(b"\x93NUMPY"):
                return np.load(io.BytesIO(self.content), allow_pickle=False)
            return np.asarray(self.value) if isinstance(self.value, np.ndarray | list | tuple) else None
        except Exception as error:  # NumPy has no one error for a damaged file
            raise self.error(None, f"not a readable array ({error})") from None


@dataclass(frozen=True)
class Format:
    kinds: tuple[str, ...]
    """The kinds of `Data` that it can return."""
    sniff: Callable[[Source, Reading], int]
    """NO; POSSIBLE; LIKELY, by extension or by matching counts; or CERTAIN, by keyword or type."""
    read: Callable[[Source, Reading], Data]
    parses_to_sniff: bool = False
    """Whether `sniff` needs `Source.table`. Such formats are asked last, and only if their kind is wanted."""
