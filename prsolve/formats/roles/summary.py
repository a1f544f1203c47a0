"""The line that tells the user how a table was understood."""

from collections import defaultdict
from collections.abc import Iterable, Mapping, Sequence
from typing import Any

from prsolve.formats.text.table import Table

_MAX_LISTED = 12


def account_of(table: Table, opening: str, roles: Mapping[str, Sequence[int]]) -> dict[str, Any]:
    """Notes for the result's `input`. Each column that has no role in `roles` is named as ignored."""
    used = {column for columns in roles.values() for column in columns}
    ignored = [column for column in range(table.width) if column not in used]
    parts = [f"{role} {_columns(table, columns)}" for role, columns in roles.items() if columns and role]
    sentences = [", ".join([opening, *parts])]
    sentences += [f"ignored {_columns(table, ignored)}"] if ignored else []
    notes = {"understood": "; ".join([*sentences, *skipped_lines(table.skipped)])}
    return {**notes, "ignored": table.titles(ignored)} if ignored else notes


def skipped_lines(skipped: Mapping[int, str]) -> list[str]:
    lines = defaultdict(list)
    for line, kind in sorted(skipped.items()):
        lines[kind].append(str(line))
    listed = [f"line{'s' * (len(each) > 1)} {_some(each, 4)} ({kind})" for kind, each in lines.items()]
    return ["skipped " + ", ".join(listed)] if listed else []


def _columns(table: Table, columns: Sequence[int]) -> str:
    if not table.header:
        return f"column{'s' * (len(columns) > 1)} {_some(table.titles(columns))}"
    titles = (f"'{title}'" if (title := table.header[each]) else f"column {each + 1}" for each in columns)
    units = (f" in {table.units[each]}" if each in table.units else "" for each in columns)
    return _some(map(str.__add__, titles, units))


def _some(items: Iterable[str], most: int = _MAX_LISTED) -> str:
    *others, last = listed = list(items)
    if len(listed) > most:
        others, last = listed[: most - 1], f"{len(listed) - most + 1} more"
    return f"{', '.join(others)} and {last}" if others else last
