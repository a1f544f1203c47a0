"""The command line: it parses, calls the public API and prints. Heavy imports wait until a command runs."""

import atexit
import codecs
import gc
import io
import os
import sys
import traceback
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any, NoReturn

import click

from prsolve.cli import commands, studies
from prsolve.core.errors import InputError, SolverError

REFUSED, BAD_INPUT, FAILED, INTERRUPTED, BROKEN_PIPE = 1, 2, 3, 130, 141
_IN_ASCII = str.maketrans(
    {"γ": "gamma", "σ": "sigma", "φ": "phi", "δ": "delta", "Δ": "Delta", "≤": "<=", "≥": ">=", "∞": "inf"}
)


def _spell_out(error: UnicodeError) -> tuple[str, int]:
    assert isinstance(error, UnicodeEncodeError)
    text = error.object[error.start : error.end].translate(_IN_ASCII)
    return text.encode("ascii", "backslashreplace").decode(), error.end


def _exit_on_lost_interrupt(unraisable: "sys.UnraisableHookArgs") -> None:
    """Python prints and drops a Ctrl-C that lands in one of the compiler's callbacks."""
    if unraisable.exc_type is KeyboardInterrupt:
        os._exit(INTERRUPTED)
    sys.__unraisablehook__(unraisable)


def _is_interrupt(error: BaseException | None) -> bool:
    return error is not None and (
        isinstance(error, KeyboardInterrupt | click.Abort) or _is_interrupt(error.__context__)
    )


def _diagnosis(error: BaseException) -> tuple[int, str | None]:
    if _is_interrupt(error):
        return INTERRUPTED, None
    if isinstance(error, BrokenPipeError):
        return BROKEN_PIPE, None
    if isinstance(error, InputError | click.ClickException):
        return BAD_INPUT, str(error)
    if isinstance(error, SolverError | OSError | MemoryError):
        return FAILED, str(error) or "out of memory"
    return FAILED, f"unexpected {type(error).__name__}: {error} (PRSOLVE_TRACEBACK=1 shows where)"


def _fail(error: BaseException) -> NoReturn:
    status, message = _diagnosis(error)
    with suppress(OSError):
        if os.environ.get("PRSOLVE_TRACEBACK"):
            traceback.print_exception(error)
        if message is not None:
            from prsolve.report.terminal import printable

            click.echo(f"error: {printable(message)}", err=True)
    for stream in filter(None, (sys.stdout, sys.stderr)):
        try:
            stream.flush()
        except OSError:  # Python would try again as it exits, and complain
            os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
    sys.exit(status)


@contextmanager
def _exit_statuses(context: click.Context | None = None) -> Iterator[None]:
    """Python and click end most failures with status 1, which here means a refused certificate alone."""
    try:
        yield
    except (click.UsageError, click.exceptions.Exit):
        raise
    except SystemExit as error:
        verifying = context is not None and context.invoked_subcommand == "verify"
        if not error.code or (verifying and error.code == REFUSED):
            raise
        _fail(error)
    except BaseException as error:
        _fail(error)


class _Group(click.Group):
    def make_context(self, *arguments: Any, **settings: Any) -> click.Context:
        sys.unraisablehook = _exit_on_lost_interrupt
        codecs.register_error("prsolve", _spell_out)
        for stream in (sys.stdout, sys.stderr):
            if isinstance(stream, io.TextIOWrapper):
                stream.reconfigure(errors="prsolve")
        with _exit_statuses():
            return super().make_context(*arguments, **settings)

    def invoke(self, context: click.Context) -> object:
        with _exit_statuses(context):
            return super().invoke(context)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="prsolve")
def main() -> None:
    """Solve cuts, tours, clusterings and integer programs, and prove how far the answer can be trusted."""
    # Importing Numba and leaving make and visit a million objects that are no garbage.
    gc.set_threshold(100_000)
    atexit.register(gc.freeze)


for _command in (*commands.COMMANDS, *studies.COMMANDS):
    main.add_command(_command)
