"""The errors that users and plugins meet."""

from collections.abc import Iterable


class InputError(ValueError):
    """Bad input or usage. The message is one line, and the command line exits with status 2."""


class LocatedError(InputError):
    """Its message already names the input at fault."""


class SolverError(RuntimeError):
    """A solver or its back end failed."""


class WrongAnswer(SolverError):
    """A solver returned something that does not hold."""


class Refused(Exception):
    """A certificate does not prove what it claims."""


def one_of(choices: Iterable[str]) -> str:
    """`a, b or c`, for messages."""
    *others, last = choices
    return f"{', '.join(others)} or {last}" if others else last
