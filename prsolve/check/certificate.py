"""The certificate file: writing its claims, and holding them to its evidence."""

import json
import math
import re
from collections.abc import Iterable
from typing import Any

import numpy as np

from prsolve.check.checker import CUMULATIVE, MAX_EVIDENCE, Checker, Fields, require
from prsolve.check.facts import RESILIENT, UNDECIDED, Conclusions, Facts, question_for
from prsolve.check.migration import migrated
from prsolve.check.no_optimum import check_status
from prsolve.core.errors import Refused
from prsolve.core.instance import Solution, View
from prsolve.core.numbers import Array, Ratio, ratio_text
from prsolve.core.solver import Evidence
from prsolve.core.uncertainty import Uncertainty

FORMAT = "prsolve-certificate"
VERSION = 2
_UNCERTAINTIES = ("gamma", "error", "error_abs")


def claims_of(conclusions: Conclusions) -> dict[str, object]:
    """Everything that follows, leaving out what says nothing."""
    question = conclusions.question
    claims: dict[str, Any] = {"objective": str(question.objective)}
    if conclusions.bound is not None:
        claims["bound"] = str(conclusions.bound)
    if conclusions.optimal:
        claims["optimal"] = True
    if conclusions.lower > 1 or conclusions.upper < math.inf:
        claims["threshold"] = {"lower": ratio_text(conclusions.lower), "upper": ratio_text(conclusions.upper)}
    if (uncertainty := question.uncertainty) is not None:
        name = "error" if uncertainty.error else "error_abs" if uncertainty.error_abs else "gamma"
        claims[name] = str(getattr(uncertainty, name))
        if conclusions.regret_lower > 0 or conclusions.regret_upper < math.inf:
            claims["regret"] = {
                "lower": str(conclusions.regret_lower),
                "upper": ratio_text(conclusions.regret_upper),
            }
            if conclusions.regret_share is not None:
                claims["regret"]["share"] = str(conclusions.regret_share)
    if conclusions.verdict not in (None, UNDECIDED):
        claims["verdict"] = conclusions.verdict
    if conclusions.weak not in (None, UNDECIDED):
        claims["weak"] = {"delta": str(question.delta), "verdict": conclusions.weak}
    for name, masks in _cores(conclusions).items():
        if any(mask.any() for mask in masks.values()):
            claims[name] = {status: np.flatnonzero(mask).tolist() for status, mask in masks.items()}
    return claims


def _cores(conclusions: Conclusions) -> dict[str, dict[str, Array]]:
    stable, fragile, items = conclusions.stable, conclusions.fragile, conclusions.question.items
    if stable is None or fragile is None:
        return {}
    count = len(stable) if items is None else items.count
    parts = {"core": slice(count), "sites": slice(count, None)}
    return {name: {"stable": stable[part], "fragile": fragile[part]} for name, part in parts.items()}


def opening(instance: View) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "problem": instance.problem,
        "instance": {"sha256": instance.digest, "reading": getattr(instance, "reading", {})},
    }


def assemble(
    instance: View, solution: Solution, conclusions: Conclusions, evidence: Iterable[Evidence]
) -> dict[str, object]:
    return {
        **opening(instance),
        "claims": claims_of(conclusions),
        "solution": solution,
        "evidence": list(evidence),
    }


def dumps(certificate: dict[str, object]) -> str:
    def encode(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    return json.dumps(certificate, default=encode, separators=(",", ":"), allow_nan=False) + "\n"


def loads(content: bytes) -> object:
    try:
        return json.loads(content)
    except (ValueError, RecursionError) as error:
        raise Refused(f"it is not JSON ({error})") from None


def instance_part(start: bytes) -> Fields:
    """The member `instance`, from the start of a large certificate."""
    text = start.decode(errors="replace")
    found = re.search(r'"instance"\s*:\s*', text)
    try:
        return Fields(json.JSONDecoder().raw_decode(text, found.end() if found else len(text))[0])
    except (ValueError, RecursionError):
        raise Refused("it is very large, and does not begin by naming its instance") from None


def header(certificate: object) -> Fields:
    fields = Fields(certificate)
    require(fields.content.get("format") == FORMAT, "it is not a prsolve certificate")
    version = fields.fraction("version")
    require(version in (1, VERSION), f"this release reads certificates up to version {VERSION} only")
    return migrated(fields) if version == 1 else fields


def check(certificate: Fields, instance: View, checker_type: type[Checker]) -> dict[str, Any]:
    """The certificate's claims, if they are no stronger than what its evidence proves about this instance."""
    require(
        certificate.text("problem") == instance.problem, f"it is not about the problem {instance.problem}"
    )
    require(certificate.part("instance").text("sha256") == instance.digest, "it is about another instance")
    claims = certificate.part("claims")
    if "status" in claims:
        return check_status(certificate, instance, checker_type)
    uncertainty = _uncertainty_in(claims)
    delta = claims.part("weak").fraction("delta") if "weak" in claims else None
    require(delta is None or (uncertainty and 0 <= delta <= 1), "delta needs a gamma, and is a share")
    checker = checker_type.under(instance, certificate, uncertainty)
    items = checker.items if uncertainty else None
    kinds = [evidence.content.get("kind") for evidence in certificate.parts("evidence")]
    cumulative = min(sum(kind in CUMULATIVE for kind in kinds), 3 * items.total if items else 0)
    require(len(kinds) - cumulative <= MAX_EVIDENCE, "it holds more evidence than any claim needs")
    facts = Facts().with_all(map(checker.check, certificate.parts("evidence")), instance.maximize)
    proven = Conclusions(facts, question_for(instance, checker.objective, uncertainty, delta, items))
    require(not proven.contradictory, "its evidence contradicts itself")
    for name in sorted({"objective", *claims.content}, key=str):
        holds = _follows(name, claims, proven) or (
            "migrated" in certificate and _follows_in_version_1(name, claims, proven, instance)
        )
        require(holds, f"the claim {str(name)[:40]!r} is not what the evidence proves")
    return dict(claims.content)


def _uncertainty_in(claims: Fields) -> Uncertainty | None:
    given = {name: claims.fraction(name) for name in _UNCERTAINTIES if name in claims}
    require(len(given) <= 1, "it names more than one uncertainty")
    require(given.get("gamma", 1) >= 1, "gamma is below 1")
    require(min(given.values(), default=0) >= 0, "an error is negative")
    return Uncertainty(**given) if given else None


def _covers(bracket: Fields, lower: Ratio, upper: Ratio) -> bool:
    return bracket.ratio("lower") <= lower and upper <= bracket.ratio("upper")


def _follows(name: str, claims: Fields, proven: Conclusions) -> bool:
    match name:
        case "objective":
            return claims.fraction(name) == proven.question.objective
        case "bound":
            sign = -1 if proven.question.maximize else 1
            return proven.bound is not None and sign * claims.fraction(name) <= sign * proven.bound
        case "optimal":
            return claims.content[name] is True and proven.optimal
        case "threshold":
            return (
                _covers(claims.part(name), proven.lower, proven.upper) and len(claims.part(name).content) == 2
            )
        case "gamma" | "error" | "error_abs":
            return name in claims
        case "regret":
            bracket, share = claims.part(name), proven.regret_share
            ends = _covers(bracket, proven.regret_lower, proven.regret_upper)
            shared = "share" not in bracket or (share is not None and share <= bracket.fraction("share"))
            whole = len(bracket.content) == 2 + ("share" in bracket)
            return proven.verdict is not None and ends and shared and whole
        case "verdict":
            return claims.text(name) in (proven.verdict, UNDECIDED)
        case "weak":
            weak = claims.part(name)
            return weak.text("verdict") in (proven.weak, UNDECIDED) and len(weak.content) == 2
        case "core" | "sites" if proven.verdict is not None:
            core = claims.part(name)
            for status, known in _cores(proven)[name].items():
                items = core.indices(status, (None,), len(known))
                if not known[items].all() or (np.diff(items) <= 0).any():
                    return False
            return len(core.content) == 2
    return False


def _follows_in_version_1(name: str, claims: Fields, proven: Conclusions, instance: View) -> bool:
    """It measured weak resilience from the optimum S alone, and wrote an irrational radius as the nearest float."""
    if name == "weak":
        near = (
            proven.gap <= 0
            and proven.facts.moves_from_solution <= (proven.question.delta or 0) * instance.size
        )
        return near and claims.part(name).text("verdict") == RESILIENT
    value = {"objective": proven.question.objective, "bound": proven.bound}.get(name)
    if value is None or not instance.rounding_in(value):
        return False
    return abs(claims.fraction(name) - value) <= value / 2**52
