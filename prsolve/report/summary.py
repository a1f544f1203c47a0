"""Results in words."""

import math
import re
from collections.abc import Callable, Sequence
from decimal import ROUND_CEILING, ROUND_FLOOR, Context, Decimal
from fractions import Fraction
from typing import Any

from prsolve.core.result import Certification, Record, Result, Verification

Rows = list[tuple[str, str]]

_PROOFS = {
    "verified": "verified by the checker",
    "numerical": "numerical: it rests on a solver, with no certificate",
    None: "none",
}
_STOPS = {
    "settled": "everything is settled",
    "time-limit": "at the time limit; a longer --time-limit may settle more",
    "interrupted": "interrupted",
    "no-method": "no method is left that could settle more",
}
_SHOWN = 3
_NO_OPTIMUM = {
    "infeasible": "infeasible, since nothing meets all the constraints",
    "unbounded": "unbounded, since the objective can be improved without end",
    "unknown": "unknown, since no solution was found and none was ruled out",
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
    if result.objective is None:
        return f"{result.problem}: {_NO_OPTIMUM[result.status]}"
    if isinstance(result, Result):
        return f"{result.problem}: {result.status}, objective {number(result.objective)}"
    if result.audit and result.audit.better:
        better = number(result.audit.better.objective)
        return (
            f"The given solution is not optimal: it scores {number(result.objective)}, and another {better}"
        )
    if result.verdict is None:
        return f"{result.problem}: threshold {_bracket(result.threshold)}"
    verdict = _verdict(result)
    if result.shares is None or result.verdict == "resilient":
        return f"{result.problem}: {verdict}"
    return ", ".join(f"{_share(share)} {name}" for name, share in result.shares.items()) + f": {verdict}"


def _verdict(result: Certification) -> str:
    words, uncertainty = str(result.verdict).replace("-", " "), result.uncertainty
    if uncertainty is not None and (uncertainty.error or uncertainty.error_abs):
        return f"{words} within {uncertainty}"
    return f"{words} at γ = {number(result.gamma)}"


def opening(result: Result | Certification) -> list[str]:
    """The lines that someone can act on."""
    if isinstance(result, Result) or result.objective is None:
        return [headline(result)]
    lines = [headline(result)] if result.verdict is None or (result.audit and result.audit.better) else []
    lines += [_regret_line(result)] if result.regret else []
    lines += [_core_line(result)] if result.shares else []
    lines += [_sites_line(result)] if result.sites else []
    return lines + ([_draws_line(result)] if result.sample else [])


def _rounded(value: float | Fraction, up: bool, digits: int = 3) -> str:
    """A bound stays a bound in fewer digits."""
    if isinstance(value, int) and abs(value) < 10**9:
        return str(value)
    context = Context(digits, ROUND_CEILING if up else ROUND_FLOOR)
    return number(float(context.create_decimal(f"{float(value):.12g}")))


def _regret_line(result: Certification) -> str:
    assert result.regret is not None
    regret, (worse, weights) = result.regret, result.items.loss_words
    whatever = f"whatever the {weights} within {result.uncertainty}"
    if regret.proof is None:
        return f"No limit was proven on how much {worse} it can be within {result.uncertainty}"
    if regret.upper == 0:
        return f"Never {worse}, {whatever} ({regret.proof})"
    if regret.share is None:
        return f"At most {_rounded(regret.upper, True, 4)} {worse}, {whatever} ({regret.proof})"
    percent = _rounded(100 * regret.share, True, 2 + (regret.share >= 0.1))
    return f"At most {percent}% {worse}, {whatever} ({regret.proof})"


def _core_line(result: Certification) -> str:
    items, statuses = result.items, result.item_statuses()
    stable, fragile, undecided = (int((statuses == status).sum()) for status in (1, -1, 0))
    if stable == items.count:
        return f"All {stable:,} {items.words[1]} {items.stable_means}"
    line = f"{stable:,} of {items.count:,} {items.words[1]} {items.stable_means}, {fragile:,} can change"
    return line + (f", {_are(undecided)} undecided" if undecided else "")


def _sites_line(result: Certification) -> str:
    assert result.sites is not None
    opened, closed, fragile = map(len, result.sites.values())
    undecided = result.items.sites - opened - closed - fragile
    line = f"Of {result.items.sites:,} sites, {_are(opened)} open and {closed:,} closed in every optimum"
    return f"{line}, {fragile:,} can change" + (f", {_are(undecided)} undecided" if undecided else "")


def _are(count: int) -> str:
    return f"{count:,} {'is' if count == 1 else 'are'}"


def _draws_line(result: Certification) -> str:
    assert result.sample is not None
    sample, items = result.sample, result.items
    count, unmoved = len(sample.regrets), int((sample.kept[: items.count] == 1).sum())
    noise = "" if sample.sigma is None else f" with noise of {number(sample.sigma)}"
    return (
        f"In {count:,} random draw{'s' * (count != 1)}{noise}, {unmoved:,} of {items.count:,} {items.words[1]} "
        f"never changed and the loss was at most {_rounded(sample.regrets.max(), True)} (an estimate, not a proof)"
    )


def name_text(name: object) -> str:
    """An item, an edge, or several edges."""
    if not isinstance(name, list):
        return number(name)
    return (
        " and ".join(map(name_text, name)) if name and isinstance(name[0], list) else "-".join(map(str, name))
    )


def _uncertainty_rows(result: Certification) -> Rows:
    rows = [("verdict", _verdict(result))] if result.verdict else []
    if (regret := result.regret) and regret.upper != 0:
        exact = regret.upper - regret.lower <= 2 * result.instance.tolerance * abs(result.objective)
        upper = "∞" if regret.upper == math.inf else _rounded(regret.upper, True, 7)
        rows.append(("regret", upper if exact else f"between {_rounded(regret.lower, False, 7)} and {upper}"))
    if pairs := result.replacements:
        shown = "; ".join(f"{name_text(name)} → {name_text(other)}" for name, other in pairs[:_SHOWN])
        rows.append(("can change", shown + ("; … (-o writes all)" if len(pairs) > _SHOWN else "")))
    if result.core_proof == "numerical":
        rows.append(("core", _PROOFS["numerical"]))
    if (sample := result.sample) is not None:
        mean = f"mean loss {_rounded(sample.regrets.mean(), True)}"
        rows.append(("draws", f"{sample.proven} of {len(sample.regrets)} solved to optimality, {mean}"))
    return rows


def _share(share: float) -> str:
    """Never 0% or 100% unless it is so."""
    return "<0.1%" if 0 < share < 0.001 else ">99.9%" if 0.999 < share < 1 else f"{share:.1%}"


def _bracket(threshold: Record) -> str:
    if threshold.exact is None:
        lower, upper = number(threshold.lower), number(threshold.upper)
        return f"γ* ≈ {lower}" if lower == upper else f"{lower} ≤ γ* ≤ {upper}"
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
    if result.objective is None:
        rows += [] if result.bound is None else [("bound", number(result.bound))]
    elif isinstance(result, Certification):
        rows += _uncertainty_rows(result)
        if result.verdict or result.audit:
            rows.append(("threshold", _bracket(result.threshold)))
        if result.weak:
            rows.append(("weakly", f"{result.weak.replace('-', ' ')}; proof {_PROOFS[result.weak_proof]}"))
        rows.append(("perturbs", result.perturbs))
        if result.witness:
            rows.append(("witness", result.witness.summary))
        rows.append(("objective", f"{number(result.objective)}, {result.status}"))
    if (
        result.objective is not None
        and result.bound is not None
        and (result.status != "optimal" or isinstance(result, Result))
    ):
        gap = abs(result.objective - result.bound) / max(abs(result.objective), abs(result.bound), 1e-300)
        rows.append(("bound", number(result.bound) + (f" (gap {100 * gap:.3g}%)" if gap > 1e-9 else "")))
    undecided = isinstance(result, Certification) and result.verdict == "undecided"
    rows.append(
        ("proof", _PROOFS[result.proof] + (" for the verdict" if undecided and not result.proof else ""))
    )
    if result.relaxation:
        rows.append(("relaxation", _relaxation(result.relaxation)))
    effort = f"{result.solver}, {result.seconds:.3g} s" + (", interrupted" if result.interrupted else "")
    if isinstance(result, Result):
        effort += "" if result.steps is None else f", {result.steps} step{'s' * (result.steps != 1)}"
    others = {key: value for key, value in result.details.items() if key not in ("sizes", "hardly_grown")}
    rows += _size_rows(result.details) + ([("details", details)] if (details := listing(others)) else [])
    rows += [("stopped", _STOPS[result.stopped])] if isinstance(result, Certification) else []
    return [*rows, ("solver", effort), *input_rows(result.input)]


def _size_rows(details: Record) -> Rows:
    """Of a picture's labels."""
    rows = []
    for size in details.get("sizes", [])[:12]:
        limits = (
            f" (from {number(size.least)} to {number(size.greatest)} in any optimum)"
            if "least" in size
            else ""
        )
        rows.append((f"size of {size.label}", number(size.size) + limits))
    if stunted := details.get("hardly_grown"):
        advice = "hardly grew beyond the seeds; draw longer strokes, or raise --colour-weight"
        rows.append(("note", f"{some_of(stunted, 'the label', 'labels')} {advice}"))
    return rows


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


def _regret_claim(claim: dict[str, str]) -> str:
    upper = "∞" if claim["upper"] == "inf" else _rounded(Fraction(claim["upper"]), True, 7)
    text = f"at most {upper}"
    if "share" in claim:
        text += f", or {_rounded(100 * Fraction(claim['share']), True)}% of the optimum"
    return f"{text}; at least {_rounded(Fraction(claim['lower']), False, 7)}"


def verification_rows(verification: Verification) -> Rows:
    options = (verification.question or {}).items()
    question = "; ".join(f"{name.replace('_', ' ')}: {value}" for name, value in options)
    rows = [("question", question)] if question else []
    for name, claim in readable(verification.claims).items():
        if name in ("core", "sites"):
            claim = {part: len(items) for part, items in claim.items()}
        elif name == "error":
            claim = f"±{number(float(100 * Fraction(verification.claims[name])))}%"
        elif name == "regret":
            claim = _regret_claim(verification.claims[name])
        rows.append(
            (
                name.replace("_", "-"),
                listing(claim) if isinstance(claim, dict) else "yes" if claim is True else claim,
            )
        )
    return [*rows, *input_rows(verification.input)] if verification.input else rows
