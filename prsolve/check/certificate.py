"""The certificate file: writing its claims, and holding them to its evidence."""

import json
import math
import re
from collections.abc import Iterable
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Checker, Fields, require
from prsolve.check.facts import RESILIENT, UNDECIDED, Conclusions, Facts, Question
from prsolve.check.migration import migrated
from prsolve.core.errors import Refused
from prsolve.core.instance import Solution, View
from prsolve.core.numbers import ratio_text
from prsolve.core.solver import Evidence

FORMAT = "prsolve-certificate"
VERSION = 2
MAX_EVIDENCE = 32


def question_for(
    instance: View, objective: Fraction, gamma: Fraction | None, delta: Fraction | None
) -> Question:
    rounding = instance.rounding_in(objective)
    return Question(objective, instance.maximize, instance.tolerance, instance.size, gamma, delta, rounding)


def claims_of(conclusions: Conclusions) -> dict[str, Any]:
    """Everything that follows, leaving out what says nothing."""
    question = conclusions.question
    claims: dict[str, Any] = {"objective": str(question.objective)}
    if conclusions.bound is not None:
        claims["bound"] = str(conclusions.bound)
    if conclusions.optimal:
        claims["optimal"] = True
    if conclusions.lower > 1 or conclusions.upper < math.inf:
        claims["threshold"] = {"lower": ratio_text(conclusions.lower), "upper": ratio_text(conclusions.upper)}
    if question.gamma is not None:
        claims["gamma"] = str(question.gamma)
    if conclusions.verdict not in (None, UNDECIDED):
        claims["verdict"] = conclusions.verdict
    if conclusions.weak not in (None, UNDECIDED):
        claims["weak"] = {"delta": str(question.delta), "verdict": conclusions.weak}
    if conclusions.stable is not None and conclusions.fragile is not None:
        masks = {"stable": conclusions.stable, "fragile": conclusions.fragile}
        claims["core"] = {name: np.flatnonzero(mask).tolist() for name, mask in masks.items()}
    return claims


def assemble(
    instance: View, solution: Solution, conclusions: Conclusions, evidence: Iterable[Evidence]
) -> dict[str, Any]:
    return {
        "format": FORMAT,
        "version": VERSION,
        "problem": instance.problem,
        "instance": {"sha256": instance.digest, "reading": getattr(instance, "reading", {})},
        "claims": claims_of(conclusions),
        "solution": solution,
        "evidence": list(evidence),
    }


def dumps(certificate: dict[str, Any]) -> str:
    def encode(value: object) -> object:
        return value.tolist() if isinstance(value, np.ndarray | np.generic) else str(value)

    return json.dumps(certificate, default=encode, separators=(",", ":"), allow_nan=False) + "\n"


def loads(content: bytes) -> Any:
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
    gamma = claims.fraction("gamma") if "gamma" in claims else None
    delta = claims.part("weak").fraction("delta") if "weak" in claims else None
    require(gamma is None or gamma >= 1, "gamma is below 1")
    require(delta is None or (gamma is not None and 0 <= delta <= 1), "delta needs a gamma, and is a share")
    checker = checker_type(instance, certificate, gamma)
    facts = Facts()
    require(len(certificate.parts("evidence")) <= MAX_EVIDENCE, "it holds more evidence than any claim needs")
    for evidence in certificate.parts("evidence"):
        facts = facts.joined(checker.check(evidence), instance.maximize)
    proven = Conclusions(facts, question_for(instance, checker.objective, gamma, delta))
    require(not proven.contradictory, "its evidence contradicts itself")
    for name in sorted({"objective", *claims.content}, key=str):
        holds = _follows(name, claims, proven, instance.size) or (
            "migrated" in certificate and _follows_in_version_1(name, claims, proven, instance)
        )
        require(holds, f"the claim {str(name)[:40]!r} is not what the evidence proves")
    return dict(claims.content)


def _follows(name: str, claims: Fields, proven: Conclusions, size: int) -> bool:
    match name:
        case "objective":
            return claims.fraction(name) == proven.question.objective
        case "bound":
            sign = -1 if proven.question.maximize else 1
            return proven.bound is not None and sign * claims.fraction(name) <= sign * proven.bound
        case "optimal":
            return claims.content[name] is True and proven.optimal
        case "threshold":
            bracket = claims.part(name)
            ends = bracket.ratio("lower") <= proven.lower and proven.upper <= bracket.ratio("upper")
            return ends and len(bracket.content) == 2
        case "gamma":
            return name in claims
        case "verdict":
            return claims.text(name) in (proven.verdict, UNDECIDED)
        case "weak":
            weak = claims.part(name)
            return weak.text("verdict") in (proven.weak, UNDECIDED) and len(weak.content) == 2
        case "core":
            core = claims.part(name)
            for key, known in (("stable", proven.stable), ("fragile", proven.fragile)):
                items = core.indices(key, (None,), size)
                if known is None or not known[items].all() or (np.diff(items) <= 0).any():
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
