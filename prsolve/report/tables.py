"""Tables of records, for the terminal, a page or a spreadsheet."""

import shutil
import sys
import textwrap
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from typing import Any, NamedTuple

import click

from prsolve.core.files import PathLike, write_text
from prsolve.formats.text.writing import csv_text
from prsolve.report.summary import number
from prsolve.report.terminal import printable


def short(value: float) -> str:
    """Three digits, or all those before the point."""
    return f"{value:.0f}" if 100 <= abs(value) < 1e9 else f"{value:.3g}"


def percent(share: float) -> str:
    return f"{short(100 * share)}%"


def counted(count: int, noun: str) -> str:
    return f"{count} {noun}{'s' * (count != 1)}"


def yes_or_no(value: bool) -> str:
    return "yes" if value else "no"


class Column(NamedTuple):
    key: str
    title: str
    spell: Callable[[Any], str] = number

    @property
    def is_text(self) -> bool:
        return self.spell in (str, yes_or_no)

    def cell(self, record: Mapping[str, Any]) -> str:
        return "" if record.get(self.key) is None else self.spell(record[self.key])


@dataclass(frozen=True)
class Listing:
    columns: Sequence[Column]
    records: Sequence[Mapping[str, Any]]

    @property
    def filled(self) -> list[Column]:
        return [column for column in self.columns if any(map(column.cell, self.records))]


def print_listing(title: str, listing: Listing) -> None:
    columns = listing.filled
    lines = [[column.title for column in columns]]
    lines += [[printable(column.cell(record)) for column in columns] for record in listing.records]
    widths = [max(map(len, cells)) for cells in zip(*lines)]
    click.secho(printable(title), bold=True)
    for position, line in enumerate(lines):
        cells = (
            cell.ljust(width) if column.is_text else cell.rjust(width)
            for cell, width, column in zip(line, widths, columns)
        )
        click.secho(("  " + "  ".join(cells)).rstrip(), dim=position == 0 or None)
    click.echo()


def print_sentences(sentences: Sequence[str]) -> None:
    width = min(shutil.get_terminal_size().columns, 120) if sys.stdout.isatty() else sys.maxsize
    for sentence in sentences:
        click.echo(textwrap.fill(printable(sentence), width, subsequent_indent="  ", break_on_hyphens=False))


def write_records(path: PathLike, keys: Sequence[str], records: Sequence[Mapping[str, Any]]) -> None:
    write_text(path, csv_text(keys, ([record.get(key) for key in keys] for record in records)))


@contextmanager
def progress_bar(activity: str) -> Iterator[Callable[[int, int], None] | None]:
    """A count of finished runs, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich import progress
    from rich.console import Console

    columns = activity, progress.BarColumn(), progress.MofNCompleteColumn(), progress.TimeElapsedColumn()
    with progress.Progress(
        *columns, console=Console(stderr=True), transient=True, redirect_stdout=False
    ) as bar:
        task = bar.add_task(activity, total=None)
        yield lambda done, total: bar.update(task, completed=done, total=total)
