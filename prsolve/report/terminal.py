"""Printing summaries, and showing progress on a terminal."""

import logging
import sys
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

import click

from prsolve.report.summary import Rows, number


def printable(text: str) -> str:
    """Names from a file cannot send control codes to the terminal."""
    return "".join(character if character.isprintable() else repr(character)[1:-1] for character in text)


def print_rows(title: str | list[str], rows: Rows) -> None:
    for line in [title] if isinstance(title, str) else title:
        click.secho(printable(line), bold=True)
    width = max((len(name) for name, _ in rows), default=0)
    for name, text in rows:
        click.echo(f"  {click.style(name.ljust(width), dim=True)}  {printable(text)}")


class _ToStandardError(logging.Handler):
    def emit(self, record: logging.LogRecord) -> None:
        print(printable(record.getMessage()), file=sys.stderr)


def show_notices() -> None:
    logger = logging.getLogger("prsolve")
    logger.handlers, logger.propagate = [_ToStandardError()], False
    logger.setLevel(logging.INFO)


@contextmanager
def live_progress(activity: str) -> Iterator[Callable[[float, float | None, float | None], None] | None]:
    """A status line with the best value, the bound and the time, if standard error is a terminal."""
    if not sys.stderr.isatty():
        yield None
        return
    from rich.console import Console
    from rich.live import Live

    started = time.monotonic()
    best: dict[str, float | None] = {}

    def line() -> str:
        values = "".join(f"  {name} {number(value)}" for name, value in best.items() if value is not None)
        return f"{activity}{values}  {time.monotonic() - started:.1f} s"

    with Live(get_renderable=line, console=Console(stderr=True), transient=True, redirect_stdout=False):
        yield lambda _, objective, bound: best.update(best=objective, bound=bound)
