"""The instances of a comparison, and the values known for them."""

import os
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from decimal import Decimal
from pathlib import Path, PurePosixPath
from typing import Any

from prsolve.api.reading import read
from prsolve.core.data import ReadingOptions
from prsolve.core.errors import InputError
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction, plain
from prsolve.formats.source import Source
from prsolve.formats.text.numerals import is_number
from prsolve.formats.text.writing import unguarded
from prsolve.studies.runner.files import files_in, is_path, text_of

NAME_TITLES = ("instance", "file", "name")
_VALUE_TITLES = ("value", "known", "optimum", "optimal", "best", "best known", "best_known", "objective")
_MAX_ROUNDING = 1e-4


def named_sources(sources: Sequence[object]) -> Iterator[tuple[str | None, object]]:
    for source in sources:
        if isinstance(source, Mapping) and source and all(isinstance(name, str) for name in source):
            yield from source.items()
        elif isinstance(source, list | tuple) and not any(isinstance(each, list | tuple) for each in source):
            yield from named_sources(source)
        else:
            yield text_of(source) if is_path(source) else None, source


def read_cases(
    sources: Sequence[tuple[str | None, Any]], reading: ReadingOptions, others: Sequence[object]
) -> tuple[dict[str, Instance], list[str]]:
    """The instances by name, and why files in folders were skipped. `others` are the study's own files."""
    own = [Path(each).resolve() for each in others if is_path(each)]
    cases: dict[str, Instance] = {}
    skipped: list[str] = []
    for position, (name, source) in enumerate(sources, 1):
        if not (is_path(source) and Path(source).is_dir()):
            cases[name or f"instance {position}"] = read(source, **reading)
            continue
        before, readable = len(skipped), False
        for path in files_in(Path(source)):
            if not any(map(path.resolve().is_relative_to, own)):
                try:
                    cases[text_of(path)], readable = read(path, **reading), True
                except InputError as error:
                    skipped.append(text_of(str(error)))
        if not readable:
            raise InputError(
                f"{name}: no instance is in this folder"
                + "".join(f"; {each}" for each in skipped[before:][:1])
            )
    return cases, skipped


def closeness(listed_name: str, name: str) -> int:
    """How well a name in a table fits an instance's: by its last folders, its file name or its stem; or 0."""
    theirs, ours = (
        PurePosixPath(each.replace("\\", "/").removesuffix(".gz")) for each in (listed_name, name)
    )
    shared = len(os.path.commonprefix([theirs.parts[::-1], ours.parts[::-1]]))
    return 1 + shared if shared else int(listed_name == ours.stem)


@dataclass(frozen=True)
class _Known:
    name: str
    value: int | float
    rounding: float
    problem: str = ""
    k: str = ""
    optimal: bool = False

    def fits(self, instance: Instance) -> bool:
        return self.problem in ("", instance.problem) and self.k in ("", str(getattr(instance, "k", self.k)))


def _known_in(source: Source) -> Iterator[_Known]:
    if isinstance(source.value, Mapping):
        yield from (_Known(str(name), plain(fraction(value)), 0.0) for name, value in source.value.items())
        return
    if not source.is_file:
        raise InputError("known values are a file, or a mapping from an instance's name to its value")
    table = source.table
    if table.header is None and len(table) > 1 and not any(map(is_number, table.row(0))):
        table = table.with_first_row_as("header")
    named, valued = table.find(*NAME_TITLES), table.find(*_VALUE_TITLES)
    if named is None or valued is None:
        if table.width != 2:
            raise source.error(None, "expected rows of instance,value, or a header with those two titles")
        named, valued = 0, 1
    values = table.exact([valued])
    extras = [table.find(title) for title in ("problem", "k", "kind")]
    columns = [[""] * len(table) if each is None else table.texts(each) for each in (named, valued, *extras)]
    for row, (name, text, problem, k, kind) in enumerate(zip(*columns)):
        if "bound" not in kind.lower():
            value = plain(values.value((row, 0)))
            places = -int(Decimal(repr(value)).as_tuple().exponent)
            if not isinstance(value, int) and "e" not in text.lower():
                places = max(places, len(text.replace(",", ".").rpartition(".")[2]))
            rounding = min(10.0**-places, _MAX_ROUNDING * abs(value))
            yield _Known(
                unguarded(name),
                value,
                rounding,
                problem.lower(),
                k.removesuffix(".0"),
                kind.lower() == "optimal",
            )


def known_values(known: object, cases: Mapping[str, Instance]) -> dict[str, dict[str, Any]]:
    """By instance: the best `value` listed, its `rounding`, and whether it is listed as `optimal`."""
    rows = [] if known is None else list(_known_in(Source(known)))
    found = {}
    for name, instance in cases.items():
        sign = -1 if instance.maximize else 1
        fitting = [(closeness(row.name, name), -sign * row.value, row) for row in rows if row.fits(instance)]
        fit, _, row = max(fitting, key=lambda each: each[:2], default=(0, 0, None))
        if fit and row:
            found[name] = {"value": row.value, "rounding": row.rounding, "optimal": row.optimal}
    return found
