"""The command line: it parses, calls the public API and prints. Heavy imports wait until a command runs."""

import sys
from typing import Any

import click

from prsolve.cli import commands, studies
from prsolve.core.errors import InputError, SolverError

FAILED, BAD_INPUT, INTERRUPTED = 3, 2, 130


class _Group(click.Group):
    def invoke(self, context: click.Context) -> Any:
        try:
            return super().invoke(context)
        except (InputError, SolverError, MemoryError) as error:
            from prsolve.report.terminal import printable

            click.echo(f"error: {printable(str(error) or 'out of memory')}", err=True)
            sys.exit(BAD_INPUT if isinstance(error, InputError) else FAILED)
        except KeyboardInterrupt:
            sys.exit(INTERRUPTED)


@click.group(cls=_Group, context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 110})
@click.version_option(package_name="prsolve")
def main() -> None:
    """Solve multiway cut, Max-Cut, TSP and clustering, and prove how far the answer can be trusted."""


for _command in (*commands.COMMANDS, *studies.COMMANDS):
    main.add_command(_command)
