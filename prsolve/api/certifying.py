"""`prsolve.certify`."""

import math
from collections.abc import Mapping
from fractions import Fraction
from typing import Any

from prsolve.api.reading import read
from prsolve.api.running import Progress, check_plottable, common_fields, session, write_extras
from prsolve.check.facts import RESILIENT, UNDECIDED, Conclusions
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, check_writable
from prsolve.core.numbers import fraction, plain, ratio_text
from prsolve.core.result import Certification, Record
from prsolve.report.item_table import write_item_table
from prsolve.resilience.ledger import Ledger
from prsolve.resilience.search import Search


def certify(
    source: Any,
    gamma: Any = None,
    *,
    weak: Any = None,
    solution: Any = None,
    margins: bool = False,
    solver: str = "auto",
    backend: str | None = None,
    options: Mapping[str, Any] | None = None,
    time_limit: float = DEFAULT_TIME_LIMIT,
    max_steps: int | None = None,
    seed: int = 0,
    threads: int | None = None,
    output: PathLike | None = None,
    certificate: PathLike | None = None,
    plot: PathLike | None = None,
    progress: Progress | None = None,
    **reading: Any,
) -> Certification:
    """Bracket the threshold γ*, and with `gamma` give a verdict and the stable core.

    `weak` is the share of items that may move; `solution` is one to audit. `margins` asks for each item's
    own threshold, as `output` and `plot` do when there is no `gamma`.
    """
    check_writable(
        output, certificate, plot, inputs=(source, solution, reading.get("seeds"), reading.get("hold"))
    )
    instance = read(source, **reading)
    check_plottable(instance, plot)
    if output is not None:
        instance.check_output(output, per_item=True)
    factor = instance.default_gamma if gamma is None else fraction(gamma, "gamma")
    delta = None if weak is None else fraction(weak, "--weak")
    if factor is not None and factor < 1:
        raise InputError(f"gamma must be at least 1, not {gamma}; weights within ±10% are gamma 11/9")
    if delta is not None and (factor is None or not 0 <= delta <= 1):
        raise InputError("--weak needs --gamma, and is a share from 0 to 1")
    audited = None if solution is None else instance.parse_solution(solution)
    margins = margins or (factor is None and (output is not None or plot is not None))
    with session(
        instance,
        solver=solver,
        backend=backend,
        options=options,
        time_limit=time_limit,
        max_steps=max_steps,
        seed=seed,
        threads=threads,
        start=None,
        progress=progress,
    ) as current:
        exact = current.solver.kind == "exact"
        search = Search(
            instance, current.problem.load("margins"), factor, delta, current.solve, exact, audited
        )
        search.run(current.run, with_item_margins=margins)
    ledger, known = search.ledger, search.ledger.known
    witness = None if known.verdict == RESILIENT else ledger.describe_witness()
    result = Certification(
        **common_fields(current, ledger),
        gamma=None if factor is None else plain(factor),
        verdict=known.verdict,
        proof=_proof(ledger),
        threshold=_threshold(known),
        weak=known.weak,
        weak_proof=None if known.weak in (None, UNDECIDED) else ledger.proof_of(lambda each: each.weak),
        perturbs=search.margins.perturbs,
        details=Record(search.margins.details()),
        witness=Record(witness) if witness else None,
        raw_rival=ledger.witness.rival if ledger.witness else None,
        audit=None if audited is None else _audit(search),
        stable=known.stable,
        fragile=known.fragile,
        margins=search.item_margins,
    )
    if output is not None and not instance.write_map(result.raw_solution, result.item_values(), output):
        write_item_table(result, search.margins.labels(), output)
    write_extras(result, certificate, plot)
    return result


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
