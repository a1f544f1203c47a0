"""The answer of `solve` and `certify` when there is no solution to report."""

import logging
import math
from collections.abc import Callable
from dataclasses import fields
from functools import partial, wraps
from typing import Any, ParamSpec, TypeVar

from prsolve.api.running import Unsolved, write_extras
from prsolve.check import certificate
from prsolve.check.checker import Fields
from prsolve.check.no_optimum import proven_status
from prsolve.core.errors import Refused
from prsolve.core.numbers import plain
from prsolve.core.result import Certification, Record, Result

Arguments = ParamSpec("Arguments")
Answer = TypeVar("Answer", Result, Certification)


def or_no_optimum(
    answer_type: type[Answer],
) -> Callable[[Callable[Arguments, Answer]], Callable[Arguments, Answer]]:
    """Let a public function return an answer whose status says why all else in it is None."""

    def decorate(function: Callable[Arguments, Answer]) -> Callable[Arguments, Answer]:
        @wraps(function)
        def answering(*arguments: Arguments.args, **options: Arguments.kwargs) -> Answer:
            try:
                return function(*arguments, **options)
            except Unsolved as unsolved:
                known = _known(unsolved)
            members: dict[str, Any] = {each.name: known.get(each.name) for each in fields(answer_type)}
            answer, paths = answer_type(**members), dict[str, Any](options)
            if answer.proof == "verified":
                write_extras(answer, paths.pop("certificate", None), None)
            for option in ("output", "certificate", "plot", "html"):
                if paths.get(option) is not None:
                    logging.getLogger("prsolve").warning(
                        "%s is not written, since the status is %s.", paths[option], answer.status
                    )
            return answer

        return answering

    return decorate


def _known(unsolved: Unsolved) -> dict[str, object]:
    instance, session, report = unsolved.instance, unsolved.session, unsolved.report
    status, evidence, refusals = str(report.status), [], []
    if report.evidence is not None:
        try:
            status = proven_status(Fields(report.evidence), instance, session.problem.load("checker"))
            evidence.append(report.evidence)
        except Refused as refusal:
            logging.getLogger("prsolve").warning("The checker refused a solver's evidence: %s", refusal)
            status, refusals = "unknown", [str(refusal)]
    claims = {"status": status} if evidence else {}
    budget, outward = session.run.budget, math.inf if instance.maximize else -math.inf
    return {
        "instance": instance,
        "solver": session.solver.name,
        "status": status,
        "bound": None if report.bound is None else plain(report.bound, outward),
        "proof": "verified"
        if evidence
        else None
        if status == "unknown" and report.bound is None
        else "numerical",
        "seconds": budget.elapsed,
        "details": Record(report.details),
        "interrupted": budget.interrupted,
        "stopped": "interrupted"
        if budget.interrupted
        else "time-limit"
        if status == "unknown"
        else "settled",
        "refusals": refusals,
        "trace": session.trace.points,
        "make_certificate": partial(dict, certificate.opening(instance), claims=claims, evidence=evidence),
    }
