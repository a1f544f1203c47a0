"""The errors that users and plugins meet."""

import shlex
from collections.abc import Iterable, Mapping


class InputError(ValueError):
    """Bad input or usage. The message is one line, and the command line exits with status 2."""


class LocatedError(InputError):
    """Its message already names the input at fault."""


Choice = tuple[Mapping[str, str], str]
"""Reading options, and what they do, as in `({"header": "yes"}, "if they are titles")`."""


class Question(LocatedError):
    """Several readings of an input remain. The message shows each, with the options that pick it."""

    def __init__(self, doubt: str, *choices: Choice) -> None:
        self.answers = [options for options, _ in choices]
        offers = ", or ".join(f"{_typed(options)} {effect}" for options, effect in choices)
        super().__init__(f"{doubt} Pass {offers}." if choices else doubt)


def flag(option: str) -> str:
    return ("-" if len(option) == 1 else "--") + option.replace("_", "-")


def _typed(options: Mapping[str, str]) -> str:
    return " ".join(f"{flag(name)} {shlex.quote(value)}" for name, value in options.items())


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
