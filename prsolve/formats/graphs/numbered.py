"""What the graph formats share."""

from collections.abc import Sequence

from prsolve.core.data import MAX_ITEMS, GraphData
from prsolve.core.names import Names
from prsolve.core.numbers import Rationals
from prsolve.formats.source import Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table, fixed_table


def declared(source: Source, line: int | None, count: str | int, what: str, most: int = MAX_ITEMS) -> int:
    """A count from a header, within the limit."""
    if not is_count(str(count)):
        raise source.error(line, f"the number of {what} must be a whole number, not {str(count)[:40]!r}")
    if int(count) > most:
        raise source.error(line, f"{count} {what} are more than the limit of {most}")
    return int(count)


def check_count(source: Source, line: int | None, promised: str | int, found: int, what: str) -> None:
    if declared(source, line, promised, what, 10**18) != found:
        raise source.error(line, f"the header promises {promised} {what}, but the file has {found}")


def numbered_graph(table: Table, size: int, first: int = 1) -> GraphData:
    """Rows of `u v` or `u v w`, with vertices numbered from `first`."""
    ends = table.indices([0, 1], first, size)
    return GraphData(
        names=Names(range(first, first + size), from_file=True),
        tails=ends[:, 0],
        heads=ends[:, 1],
        weights=table.exact([2], "weight")[:, 0] if table.width > 2 else Rationals.ones(len(table)),
        fault=table.fault,
    )


def split_tagged(
    source: Source, tags: str, widths: Sequence[int]
) -> tuple[Table, list[tuple[int, list[str]]]]:
    """The lines that start with one of the letters `tags`, and the lower-case words of all the others."""
    starts = tuple(tag + space for tag in tags + tags.upper() for space in " \t")
    lines, numbers, others = [], [], []
    for number, line in enumerate(map(str.lstrip, source.lines), 1):
        if line.startswith(starts):
            lines.append(line[2:])
            numbers.append(number)
        elif line:
            others.append((number, line.lower().split()))
    return fixed_table(lines, numbers, source.error, widths), others
