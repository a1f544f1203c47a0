"""Results in words."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import Decimal
from fractions import Fraction
from typing import Any

from prsolve.core.result import Certification, Record, Result, Verification

Rows = list[tuple[str, str]]

_PROOFS = {
    "verified": "verified by the checker",
    "numerical": "numerical: it rests on a solver, with no certificate",
    None: "none",
}


def number(value: Any) -> str:
    if isinstance(value, float):
        return "∞" if value == math.inf else f"{value:.10g}"
    return str(value)


def some_of(items: Sequence[Any], one: str, many: str, spell: Callable[[Any], str] = str) -> str:
    """`edge a-b`, or `12 edges (a-b, a-c, …)`."""
    if len(items) == 1:
        return f"{one} {spell(items[0])}"
    return f"{len(items)} {many} ({', '.join(map(spell, items[:5]))}{', …' if len(items) > 5 else ''})"


def headline(result: Result | Certification) -> str:
    if isinstance(result, Result):
        return f"{result.problem}: {result.status}, objective {number(result.objective)}"
    if result.audit and result.audit.better:
        better = number(result.audit.better.objective)
        return (
            f"The given solution is not optimal: it scores {number(result.objective)}, and another {better}"
        )
    if result.verdict is None:
        return f"{result.problem}: threshold {_bracket(result.threshold)}"
    verdict = f"{result.verdict.replace('-', ' ')} at γ = {number(result.gamma)}"
    if result.shares is None or result.verdict == "resilient":
        return f"{result.problem}: {verdict}"
    return ", ".join(f"{_share(share)} {name}" for name, share in result.shares.items()) + f": {verdict}"


def _share(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _bracket(threshold: Record) -> str:
    if threshold.exact is None:
        return f"{number(threshold.lower)} ≤ γ* ≤ {number(threshold.upper)}"
    if "/" in threshold.exact and len(threshold.exact) < 40:
        return f"γ* = {threshold.exact} ({number(threshold.lower)})"
    return f"γ* = {number(threshold.lower)}"


def listing(record: dict[str, Any]) -> str:
    parts = []
    for key, value in record.items():
        words = key.replace("_", " ")
        if isinstance(value, list) and len(value) <= 30:
            parts.append(f"{words} {' '.join(map(number, value))}")
        elif value is True:
            parts.append(words)
        elif isinstance(value, str | int | float) and value is not False:
            parts.append(f"{words} {number(value)}")
    return ", ".join(parts)


def _relaxation(relaxation: Record) -> str:
    state = {True: "integral", False: "fractional", None: "integrality unknown"}[relaxation.integral]
    rejection = (
        f", so the instance is not {number(relaxation.rejects)}-resilient" if relaxation.rejects else ""
    )
    return f"{number(relaxation.value)}, {state}{rejection}"


def rows_of(result: Result | Certification) -> Rows:
    rows: Rows = []
    if isinstance(result, Certification):
        if result.verdict or result.audit:
            rows.append(("threshold", _bracket(result.threshold)))
        if result.weak:
            rows.append(("weakly", f"{result.weak.replace('-', ' ')}; proof {_PROOFS[result.weak_proof]}"))
        rows.append(("perturbs", result.perturbs))
        if result.witness:
            rows.append(("witness", result.witness.summary))
        rows.append(("objective", f"{number(result.objective)}, {result.status}"))
    if result.bound is not None and (result.status != "optimal" or isinstance(result, Result)):
        gap = abs(result.objective - result.bound) / max(abs(result.objective), abs(result.bound), 1e-300)
        rows.append(("bound", number(result.bound) + (f" (gap {100 * gap:.3g}%)" if gap else "")))
    rows.append(("proof", _PROOFS[result.proof]))
    if result.relaxation:
        rows.append(("relaxation", _relaxation(result.relaxation)))
    effort = f"{result.solver}, {result.seconds:.3g} s" + (", interrupted" if result.interrupted else "")
    if isinstance(result, Result):
        effort += "" if result.steps is None else f", {result.steps} step{'s' * (result.steps != 1)}"
    rows += [("details", details)] if (details := listing(result.details)) else []
    return [*rows, ("solver", effort), *input_rows(result.input)]


def input_rows(summary: dict[str, Any]) -> Rows:
    """How the input was understood, then the counts that this line does not already give."""
    told = (
        ("understood", "columns", "ignored", "names_from", "weight_attribute")
        if "understood" in summary
        else ()
    )
    rest = [("input", listing({key: value for key, value in summary.items() if key not in told}))]
    return [("read as", summary["understood"]), *rest] if told else rest


def readable(claim: Any) -> Any:
    """A certificate's exact fraction, as a decimal unless it is short."""
    if isinstance(claim, dict):
        return {key: readable(value) for key, value in claim.items()}
    if not isinstance(claim, str) or not re.fullmatch(r"-?\d+/\d+|-?\d{17,}", claim):
        return claim
    exact = Fraction(claim)
    decimal = f"{Decimal(exact.numerator) / exact.denominator:.10g}"
    return (
        decimal
        if Fraction(decimal) == exact
        else f"{claim} ({decimal})"
        if len(claim) < 10
        else f"≈ {decimal}"
    )


def verification_rows(verification: Verification) -> Rows:
    options = (verification.question or {}).items()
    question = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in options)
    rows = [("question", question)] if question else []
    for name, claim in readable(verification.claims).items():
        if name == "core":
            claim = {part: len(items) for part, items in claim.items()}
        rows.append((name, listing(claim) if isinstance(claim, dict) else "yes" if claim is True else claim))
    return [*rows, *input_rows(verification.input)] if verification.input else rows
