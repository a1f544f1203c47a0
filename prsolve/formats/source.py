"""An input, be it a file or a Python object, and the plugin type that reads one."""

import io
import json
import os
import re
import zipfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from prsolve.core.data import Data, Reading
from prsolve.core.errors import InputError, LocatedError
from prsolve.core.files import LARGEST_UNPACKED, read_bytes, suffix_of
from prsolve.core.numbers import Array
from prsolve.formats.text.cells import WORKBOOK_SUFFIXES, Grid, grid_of_frame, grid_of_text, grid_of_workbook
from prsolve.formats.text.layout import table_in
from prsolve.formats.text.spelling import EXACT_NAMES
from prsolve.formats.text.table import Table
from prsolve.formats.text.totals import without_totals

NO, POSSIBLE, LIKELY, CERTAIN = range(4)

_USUAL_ENCODINGS = ["utf_8", "utf_16", "cp1252"]
_BINARY_STARTS = (b"\x93NUMPY", b"PK\x03\x04", b"\x89PNG", b"\xff\xd8\xff", b"II*\0", b"MM\0*", b"%PDF")
_JSON_START = re.compile(r"""\s*(\{\s*["}]|\[\s*[\[{"]|\[[-+\d\s.,e]*,[-+\d\s.,e]*(\]\s*)?$)""")


class Source:
    def __init__(self, given: object, reading: Reading | None = None) -> None:
        self.reading = reading or Reading()
        self.is_file = isinstance(given, str | os.PathLike)
        self.value: Any = None if self.is_file else given
        self.name, self.suffix, self.content = f"the {type(given).__name__}", "", b""
        if isinstance(given, str | os.PathLike):
            self.name, self.suffix, self.content = os.fspath(given), suffix_of(given), read_bytes(given)

    def error(self, line: int | None, cause: str) -> InputError:
        return LocatedError(f"{self.name}: {cause}" if line is None else f"{self.name}, line {line}: {cause}")

    def fault(self, row: int | None, cause: str) -> InputError:
        """For the rows of an array or a list, which have no lines."""
        return self.error(None, cause)

    def is_from(self, package: str) -> bool:
        """Whether the object's class comes from a package, which is then never imported in vain."""
        return any(base.__module__.startswith(package) for base in type(self.value).__mro__)

    @property
    def is_workbook(self) -> bool:
        return self.suffix in WORKBOOK_SUFFIXES

    @property
    def is_text(self) -> bool:
        binary = (
            self.is_workbook or self.suffix in (".npy", ".nii") or self.content.startswith(_BINARY_STARTS)
        )
        return self.is_file and not binary

    @property
    def is_json(self) -> bool:
        return self.is_text and (
            self.suffix.endswith(("json", "jsonl")) or bool(_JSON_START.match(self.head))
        )

    @property
    def is_table(self) -> bool:
        """Whether it is a file of rows and columns."""
        return self.is_workbook or (self.is_text and not self.is_json)

    @cached_property
    def text(self) -> str:
        from charset_normalizer import from_bytes

        if encoding := self.reading.encoding:
            try:
                text = self.content.decode(encoding)
            except (LookupError, ValueError) as error:
                raise self.error(None, f"it cannot be read with --encoding {encoding} ({error})") from None
        else:
            matches = from_bytes(self.content, cp_isolation=_USUAL_ENCODINGS, threshold=np.inf)
            if not matches:
                raise self.error(None, "this is not UTF-8, UTF-16 or Windows text; name its --encoding")
            # Almost any bytes pass for cp1252, so its score says little.
            text = str(min(matches, key=lambda match: match.encoding == "cp1252"))
        if "\0" in text:
            line = text.count("\n", 0, text.index("\0")) + 1
            raise self.error(line, "it holds a NUL character; remove it, or name the file's --encoding")
        return io.IncrementalNewlineDecoder(None, True).decode(text.removeprefix("\ufeff"), final=True)

    @cached_property
    def head(self) -> str:
        """The beginning of a text in lower case, for telling formats apart."""
        return self.text[:65536].lower() if self.is_text else ""

    @cached_property
    def lines(self) -> list[str]:
        return self.text.split("\n")

    @cached_property
    def json(self) -> Any:
        return self.parsed_json(self.text)

    def parsed_json(self, text: str, line: int | None = None) -> object:
        """Of the whole text, or of one line."""
        try:
            return json.loads(text)
        except (ValueError, RecursionError) as error:
            raise self.error(line or getattr(error, "lineno", None), "this is not JSON") from None

    @cached_property
    def grid(self) -> Grid:
        """Every cell, whether or not it belongs to the table."""
        if self.is_from("pandas"):
            return grid_of_frame(self.value, self.error)
        if self.is_workbook:
            self.check_unpacked_size()
            return grid_of_workbook(self.content, self.reading.sheet, self.error)
        if not self.is_table:
            raise self.error(None, f"{'JSON' if self.is_json else 'this'} is not a table of rows and columns")
        return grid_of_text(self.lines, self.error)

    @cached_property
    def table(self) -> Table:
        """The table, without the titles, comments and notes around it."""
        table = table_in(self.grid, "yes" if self.is_from("pandas") else self.reading.header)
        return replace(table, exact_names=not self.is_file or self.reading.names == EXACT_NAMES)

    @cached_property
    def records(self) -> Table:
        """The table without its rows of totals."""
        return without_totals(self.table, self.reading.totals)

    @cached_property
    def array(self) -> Array | None:
        """The content of a `.npy` file, a NumPy array or a nested list."""
        value = self.json if self.is_json and re.match(r"[\s\[]*\[\s*[-\d]", self.head) else self.value
        if np.ma.is_masked(value):
            cell = ", ".join(map(str, np.argwhere(np.ma.getmaskarray(value))[0]))
            raise self.error(None, f"the cell [{cell}] is masked; fill it in, or leave its row out")
        try:
            if self.content.startswith(b"\x93NUMPY"):
                return np.load(io.BytesIO(self.content), allow_pickle=False)
            return np.asarray(value) if isinstance(value, np.ndarray | list | tuple) else None
        except Exception as error:  # NumPy has no one error for a damaged file
            raise self.error(None, f"not a readable array ({error})") from None

    def check_unpacked_size(self) -> None:
        """Refuse a zip archive that would fill the memory."""
        try:
            members = zipfile.ZipFile(io.BytesIO(self.content)).infolist()
        except (zipfile.BadZipFile, ValueError, NotImplementedError):
            return
        if sum(member.file_size for member in members) > LARGEST_UNPACKED:
            raise self.error(None, f"it unpacks to more than the limit of {LARGEST_UNPACKED >> 20} MiB")


@dataclass(frozen=True)
class Format:
    kinds: tuple[str, ...]
    """The kinds of `Data` that it can return."""
    sniff: Callable[[Source, Reading], int]
    """NO; POSSIBLE; LIKELY, by extension or by matching counts; or CERTAIN, by keyword or type."""
    read: Callable[[Source, Reading], Data]
    parses_to_sniff: bool = False
    """Whether `sniff` needs `Source.table`. Such formats are asked last, and only if their kind is wanted."""
    holds: str = ""
    """What such an input holds, in plain words, for the summary and for a question between formats."""


def by_keyword(pattern: str, *suffixes: str) -> Callable[[Source, Reading], int]:
    """A `sniff` for texts whose beginning holds the pattern, in lower case, and for files with these suffixes."""
    return lambda source, _: (
        CERTAIN if source.suffix in suffixes or re.search(pattern, source.head, re.M) else NO
    )


def by_package(package: str) -> Callable[[Source, Reading], int]:
    """A `sniff` for the objects of one library."""
    return lambda source, _: CERTAIN if source.is_from(package) else NO
