"""Certificates that an instance has no optimum. They claim a `status`, and hold one item of evidence of that kind."""

import pkgutil

from prsolve.check.checker import Checker, Fields, require
from prsolve.core.instance import View


def proven_status(evidence: Fields, instance: View, checker_type: type[Checker]) -> str:
    kind = evidence.text("kind")
    require(kind in checker_type.no_optimum_rules, f"unknown kind of evidence {kind[:40]!r}")
    pkgutil.resolve_name(checker_type.no_optimum_rules[kind])(instance, evidence)
    return kind


def check_status(certificate: Fields, instance: View, checker_type: type[Checker]) -> dict[str, str]:
    claims, evidence = certificate.part("claims"), certificate.parts("evidence")
    require(len(claims.content) == len(evidence) == 1, "a status stands alone, with one item of evidence")
    status = proven_status(evidence[0], instance, checker_type)
    require(claims.text("status") == status, "the claim 'status' is not what the evidence proves")
    return {"status": status}
