"""`prsolve.certify`."""

import math
from collections.abc import Mapping
from concurrent.futures import Executor
from fractions import Fraction
from typing import Unpack

import numpy as np

from prsolve.api.no_optimum import or_no_optimum
from prsolve.api.reading import read
from prsolve.api.running import Progress, check_extras, common_fields, session, write_extras
from prsolve.check.facts import RESILIENT, UNDECIDED, Conclusions
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.data import Input, ReadingOptions
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_writable, paths_in
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction, plain, ratio_text
from prsolve.core.plugins import Problem
from prsolve.core.result import Certification, Record, Sample
from prsolve.core.uncertainty import Number, Uncertainty
from prsolve.report.item_table import write_item_table
from prsolve.resilience.cores import Cores
from prsolve.resilience.draws import Plan
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.margins import Margins, NoMargins
from prsolve.resilience.search import Search


@or_no_optimum(Certification)
def certify(
    source: Input | Instance,
    gamma: Number | None = None,
    *,
    error: str | None = None,
    error_abs: Number | None = None,
    weak: Number | None = None,
    solution: Input | None = None,
    draws: int | None = None,
    sigma: float | None = None,
    scheduler: str | Executor | None = None,
    margins: bool = False,
    solver: str = "auto",
    backend: str | None = None,
    options: Mapping[str, object] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    plot: PathLike | None = None,
    html: PathLike | None = None,
    progress: Progress | None = None,
    **reading: Unpack[ReadingOptions],
) -> Certification:
    """Say how much the solution can lose when the weights are off, and which of its decisions are safe.

    Parameters
    ----------
    source
        A file, a Python object or an instance.
    gamma, error, error_abs
        One of: the factor by which each weight may grow in size, the share by which it may be off (`"5%"`), or the
        amount by which it may be off. With none, and no ranges in the input, only the threshold γ* is bracketed.
    weak
        Also ask whether more than this share of the labels can change at once.
    solution
        A solution of your own to judge, in place of the best one found.
    draws
        How often to solve again under random weights within the ranges. By default up to 100 draws are made if
        items stay undecided; 0 makes none.
    sigma
        Draw Gaussian noise of this standard deviation on the coordinates instead.
    scheduler
        A Dask address or an executor for the draws. By default they use this machine's cores.
    margins
        Find each vertex's or point's own threshold, as `output` and `plot` do when there is no uncertainty.
    output, certificate, plot, html
        Where to write a row per item, the proof, a picture, and a page with all of the answer.
    solver, options, backend
        The solver that finds the solution and solves the scenarios, its own options, and its back end.
    time_limit, max_steps
        Seconds for everything but reading and writing, and the most steps that a search may take.
    seed, threads
        The random seed, and how many threads to use. By default all cores are used.
    progress
        Called with the seconds so far, the best objective and the best bound.
    **reading
        The options of `read`.
    """
    uncertainty, plan = Uncertainty.asked(gamma, error, error_abs), Plan(draws, sigma, scheduler, seed)
    check_writable(output, certificate, plot, html, inputs=(source, solution, *paths_in(reading)))
    instance = read(source, **reading)
    check_extras(instance, certificate, plot)
    if output is not None:
        instance.check_output(output, per_item=True)
    if uncertainty is None and instance.default_gamma is not None:
        uncertainty = Uncertainty(instance.default_gamma)
    delta = None if weak is None else fraction(weak, "--weak")
    if delta is not None and (uncertainty is None or not 0 <= delta <= 1):
        raise InputError("--weak needs --gamma, --error or --error-abs, and is a share from 0 to 1")
    if sigma is not None:
        instance.displaced(sigma, np.random.default_rng(0))
    elif draws and uncertainty is None:
        raise InputError("--draws needs something to draw: give --gamma, --error, --error-abs or --sigma")
    audited = None if solution is None else instance.parse_solution(solution)
    margins = margins or (uncertainty is None and not plan.asked and (output is not None or plot is not None))
    with session(
        instance, solver, backend, options, time_limit, max_steps, seed, threads, progress
    ) as current:
        exact = current.solver.kind == "exact"
        problem = current.problem
        cores = Cores if problem.cores is None else problem.load("cores")
        margins_type = _margins_type(problem, instance)
        search = Search(
            instance, margins_type, cores, uncertainty, delta, current.solve, exact, audited, plan
        )
        search.run(current.run, with_item_margins=margins)
    ledger, known, tally = search.ledger, search.ledger.known, search.draws
    witness = None if known.verdict == RESILIENT else ledger.describe_witness()
    result = Certification(
        **common_fields(current, ledger),
        uncertainty=uncertainty,
        regret=_regret(ledger),
        stopped=search.stopped,
        verdict=known.verdict,
        proof=_proof(ledger),
        threshold=_threshold(known),
        weak=known.weak,
        weak_proof=None if known.weak in (None, UNDECIDED) else ledger.proof_of(lambda each: each.weak),
        perturbs=getattr(instance, "perturbs", search.margins.perturbs),
        details=Record(search.margins.details() | instance.remarks(ledger.solution, ledger.verified.stable)),
        witness=Record(witness) if witness else None,
        raw_rival=ledger.witness.rival if ledger.witness else None,
        audit=None if audited is None else _audit(search),
        items=ledger.items,
        statuses=None
        if known.stable is None
        else known.stable.astype(np.int8) - (~known.undecided & ~known.stable),
        core_proof=_core_proof(ledger),
        alternatives=ledger.alternatives,
        sample=None if tally is None else Sample(tally.kept, np.array(tally.regrets), tally.proven, sigma),
        margins=search.item_margins,
        sensitivity=search.item_table,
    )
    if output is not None and not instance.write_map(result.raw_solution, result.item_values(), output):
        write_item_table(result, search.margins.labels(), output)
    write_extras(result, certificate, plot)
    if html is not None:
        from prsolve.report.certification_page import write_page

        write_page(result, html, source, certificate)
    return result


def _margins_type(problem: Problem, instance: Instance) -> type[Margins]:
    if not instance.has_threshold or (problem.margins is None and problem.cores is not None):
        return NoMargins
    return problem.load("margins")


def _regret(ledger: Ledger) -> Record | None:
    """The bracket's ends are rounded outward, unless they meet."""
    known = ledger.known
    if known.verdict is None:
        return None
    lower, upper, share = known.regret_lower, known.regret_upper, known.regret_share
    return Record(
        lower=plain(lower, None if lower == upper else -math.inf),
        upper=plain(upper, None if lower == upper else math.inf),
        share=None if share is None else plain(share, math.inf),
        proof=None
        if upper == math.inf
        else ledger.proof_of(lambda each: (each.regret_lower, each.regret_upper)),
    )


def _core_proof(ledger: Ledger) -> str | None:
    if ledger.known.stable is None:
        return None
    return ledger.proof_of(lambda each: each.stable is not None and int(each.stable.sum()))


def _proof(ledger: Ledger) -> str | None:
    """It concerns the verdict or, without a γ, the bracket."""
    known = ledger.known
    if known.verdict is not None:
        return None if known.verdict == UNDECIDED else ledger.proof_of(lambda each: each.verdict)
    if (known.lower, known.upper) == (Fraction(1), math.inf):
        return None
    return ledger.proof_of(lambda each: (each.lower, each.upper))


def _threshold(known: Conclusions) -> Record:
    if known.lower == known.upper:
        return Record(lower=plain(known.lower), upper=plain(known.upper), exact=ratio_text(known.lower))
    return Record(lower=plain(known.lower, 0), upper=plain(known.upper, math.inf), exact=None)


def _audit(search: Search) -> Record:
    if search.better is None:
        return Record(optimal=True if search.ledger.known.optimal else None, better=None)
    instance = search.instance
    better = Record(
        objective=plain(instance.evaluate(search.better)), solution=instance.describe(search.better)
    )
    return Record(optimal=False, better=better)
