"""Reading an instance as a certificate describes it, and saying which question that makes."""

import re
from collections import deque
from collections.abc import Callable, Iterator, Mapping
from fractions import Fraction
from functools import cache
from itertools import islice
from typing import Any

from prsolve.api.reading import read_view, reading_of
from prsolve.check.checker import Fields, require
from prsolve.core.data import Input
from prsolve.core.errors import InputError, Question, Refused, flag
from prsolve.core.instance import Instance, View
from prsolve.formats.source import Source

Options = dict[str, Any]

_MAX_READINGS = 40
_TABLE_OPTIONS = ("encoding", "sheet", "header", "totals")


def _of(*kinds: type) -> Callable[[object], bool]:
    return lambda value: type(value) in kinds


def _list_of(fits: Callable[[object], bool]) -> Callable[[object], bool]:
    return lambda value: isinstance(value, list) and all(map(fits, value))


_TEXT = _of(str)
_STORED: dict[str, Callable[[object], bool]] = {
    **dict.fromkeys(
        ("problem", "format", "distance", "names", "undirected", "first", "last", *_TABLE_OPTIONS), _TEXT
    ),
    **dict.fromkeys(("columns", "terminals"), _list_of(_of(str, int))),
    **dict.fromkeys(("k", "neighbourhood", "maximize", "free_unaries", "standardize"), _of(int, bool)),
    **dict.fromkeys(("opening_costs", "weights"), lambda given: _TEXT(given) or _list_of(_TEXT)(given)),
    **dict.fromkeys(("watch", "uncertain"), _list_of(_TEXT)),
    **dict.fromkeys(("contrast", "colour_weight"), _of(int, float)),
    **dict.fromkeys(("sites", "mask", "seeds"), _of(dict)),
    "hold": _list_of(lambda pair: _list_of(_TEXT)(pair) and len(pair) == 2),  # type: ignore[arg-type]
    "ranges": _list_of(_list_of(_TEXT)),
    "path": _of(bool),
    "spacing": _list_of(_of(int, float)),
}
"""What a certificate may store. No option may name a file, so that it cannot make `verify` open one."""


def reread(given: Input | Instance, described: Fields, options: Options, migrated: bool) -> View:
    """The instance, read with the stored options and then the user's. `migrated` marks version 1."""
    stored = dict(described.part("reading").content)
    for name, value in stored.items():
        require(name in _STORED and _STORED[name](value), f"its reading option {name[:40]!r} is malformed")
    if migrated and stored.get("format") == "picture":
        stored["colour_weight"] = 0
    relabelled = ("terminals", "seeds") if "terminals" in options or "seeds" in options else ()
    first = {name: value for name, value in stored.items() if name not in relabelled}

    @cache
    def source(*table_options: str | None) -> Source:
        return Source(given, reading_of(dict(zip(_TABLE_OPTIONS, table_options))))

    # The same instance may have been saved in another format since.
    plain = {name: value for name, value in first.items() if name not in ("format", "encoding", "sheet")}
    own = source(*map({**first, **options}.get, _TABLE_OPTIONS))
    pending, views, failures = deque([first, plain]), [], []
    if migrated:
        pending += islice(_readings_of_version_1(own, first), _MAX_READINGS // 2)
    for _ in range(_MAX_READINGS):
        if not pending:
            break
        reading = reading_of((tried := pending.popleft()) | options)
        try:
            views.append(read_view(source(*(getattr(reading, name) for name in _TABLE_OPTIONS)), reading))
        except InputError as error:
            failures.append(error)
            if migrated and isinstance(error, Question):
                pending += (tried | dict(answer) for answer in error.answers if "problem" not in answer)
        else:
            if views[-1].digest == described.text("sha256"):
                return views[-1]
            del views[1:]
    _refuse_contradiction(stored, options, views[0].reading if views else options)
    if not views:
        raise Refused(f"the instance cannot be read as it describes ({failures[0]})")
    return views[0]


def _readings_of_version_1(source: Source, stored: Options) -> Iterator[Options]:
    """Version 1 stored no option for what its reader took for granted. The digest tells which reading it was."""
    yield stored | {"undirected": "sum"}
    stored = stored | ({} if stored.get("problem") == "tsp" else {"weights": "none"})
    if stored.get("format") != "points" or not source.is_table:
        return
    try:
        table = source.table
    except InputError:
        return
    numeric = [str(column + 1) for column in range(table.width) if table.is_numeric(column)]
    planar = {"distance": "euclidean", "totals": "keep"} | stored
    yield planar
    for columns in (None, numeric, numeric[1:]):
        for names in (None, "none", "1", "2"):
            yield {"columns": columns, "names": names} | planar


def _refuse_contradiction(stored: Options, options: Options, resolved: Mapping[str, object]) -> None:
    for name in options:
        if (value := resolved.get(name)) != stored.get(name):
            made = (
                f"with {flag(name)} {spelled(name, stored[name])}"
                if name in stored
                else f"without {flag(name)}"
            )
            raise Refused(
                f"it is about another instance: it was made {made}, not with {spelled(name, value)}"
            )


def question_of(instance: View) -> dict[str, str]:
    """Every option that the instance was read with, in words."""
    options = {"problem": instance.problem, **getattr(instance, "reading", {})}
    return {name: spelled(name, value) for name, value in options.items()}


def spelled(name: str, value: object, most: int = 12) -> str:
    if isinstance(value, Mapping) and isinstance(pixels := value.get("pixels"), Mapping):
        value = [f"{len(positions)} pixels of {label}" for label, positions in pixels.items()]
    elif isinstance(value, Mapping) and name == "mask":
        return f"{sum(value.get('runs', [])[1::2])} pixels left out"
    elif isinstance(value, Mapping) and name == "sites":
        value = value.get("names")
    elif isinstance(value, Mapping):
        value = [f"{key} as {label}" for key, label in value.items()]
    if isinstance(value, list):
        items = [
            " - ".join(map(str, item)) if isinstance(item, list) else spelled(name, item)
            for item in value[:most]
        ]
        return ", ".join(items) + (f" and {len(value) - most} more" if len(value) > most else "")
    if (
        name == "opening_costs"
        and isinstance(value, str)
        and re.fullmatch(r"\d{1,200}/[1-9]\d{0,200}", value)
    ):
        return f"{float(Fraction(value)):.15g}"
    return "yes" if value is True else str(value)[:200]
