"""`prsolve.solve`."""

from collections.abc import Mapping
from typing import Unpack

from prsolve.api.no_optimum import or_no_optimum
from prsolve.api.reading import read
from prsolve.api.running import Progress, check_extras, common_fields, session, write_extras
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.data import Input, ReadingOptions
from prsolve.core.files import PathLike, check_writable, paths_in
from prsolve.core.instance import Instance
from prsolve.core.result import Record, Result
from prsolve.resilience.ledger import Ledger


@or_no_optimum(Result)
def solve(
    source: Input | Instance,
    *,
    solver: str = "auto",
    backend: str | None = None,
    options: Mapping[str, object] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    start: Input | None = None,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> Result:
    """Solve an instance, or anything that `read` takes. At the time limit or Ctrl-C, return the best so far.

    Parameters
    ----------
    source
        A file, a Python object or an instance.
    solver, options
        The solver's name and its own options, as `prsolve solvers` lists them.
    backend
        `highs`, `pyomo:NAME` or `cvxpy:NAME`, for a solver that builds a model.
    time_limit, max_steps
        Seconds for solving and checking, and the most steps that a search may take.
    seed, threads
        The random seed, and how many threads to use. By default all cores are used.
    start
        A solution to start from, as a file or as the `solution` of a result.
    output, certificate, plot
        Where to write the solution, the proof and a picture.
    progress
        Called with the seconds so far, the best objective and the best bound.
    **reading
        The options of `read`.
    """
    check_writable(output, certificate, plot, inputs=(source, *paths_in(reading)))
    instance = read(source, **reading)
    check_extras(instance, certificate, plot)
    if output is not None:
        instance.check_output(output)
    with session(
        instance, solver, backend, options, time_limit, max_steps, seed, threads, progress, start
    ) as current:
        outcome = current.solve(instance, current.run)
        ledger = Ledger(instance, outcome)
    proof = ledger.proof_of(lambda conclusions: conclusions.optimal or conclusions.bound)
    result = Result(
        **common_fields(current, ledger),
        proof=None if ledger.known.bound is None else proof,
        steps=outcome.steps,
        details=Record(outcome.details | instance.remarks(ledger.solution, None)),
        trace=current.trace.points,
    )
    if output is not None:
        instance.write_solution(result.raw_solution, output)
    write_extras(result, certificate, plot)
    return result
