"""`prsolve.verify`. Nothing here imports a solver."""

import os
from typing import Any

from prsolve.api.reading import READING_OPTIONS, read_view
from prsolve.check import certificate as certificates
from prsolve.check.checker import Fields, require
from prsolve.core.data import Reading
from prsolve.core.errors import InputError, Refused
from prsolve.core.files import MIB, read_bytes, read_start
from prsolve.core.instance import Instance, View
from prsolve.core.plugins import problem_named
from prsolve.core.result import Record, Verification
from prsolve.formats.source import Source

_ALWAYS_ALLOWED = 12 * MIB
"""A larger certificate is parsed only if its instance is large enough to need it."""
_OPTION_TYPES: dict[str, Any] = {
    **dict.fromkeys(("problem", "format", "distance"), str),
    **dict.fromkeys(("columns", "terminals", "hold"), list),
    **dict.fromkeys(("k", "neighbourhood", "maximize", "free_unaries"), int),
    "opening_costs": str | list,
    "contrast": int | float,
    "seeds": dict | list,
}
"""No option of a certificate may name a file, so that it cannot make `verify` open one."""


def verify(source: Any, certificate: Any, **reading: Any) -> Verification:
    """Check a certificate (a file, or a result's `certificate`) against an instance.

    The instance is read with the certificate's own reading options, unless others are given here.
    """
    given = Reading(**reading).given()
    instance = read_view(source, **given) if isinstance(source, Instance) else None
    try:
        if isinstance(certificate, str | os.PathLike):
            content = read_start(certificate, _ALWAYS_ALLOWED + 1)
            if len(content) > _ALWAYS_ALLOWED:
                instance = instance or _reread(source, certificates.instance_part(content), given)
                content = read_bytes(certificate, _ALWAYS_ALLOWED + instance.certificate_room)
            certificate = certificates.loads(content)
        fields = certificates.header(getattr(certificate, "certificate", certificate))
        instance = instance or _reread(source, fields.part("instance"), given)
        claims = certificates.check(fields, instance, problem_named(instance.problem).load("checker"))
    except Refused as refusal:
        return Verification(False, Record(), str(refusal))
    return Verification(True, Record(claims), None, Record(instance.input))


def _reread(source: Any, described: Fields, given: dict[str, Any]) -> View:
    source = Source(source)
    stored = dict(described.part("reading").content)
    for name, value in stored.items():
        known = name in READING_OPTIONS and isinstance(value, _OPTION_TYPES[name])
        require(known, f"its reading option {name[:40]!r} is malformed")
    if "terminals" in given or "seeds" in given:
        stored = {name: value for name, value in stored.items() if name not in ("terminals", "seeds")}
    # The same instance may have been saved in another format since.
    failures = []
    for options in (stored, {name: value for name, value in stored.items() if name != "format"}):
        try:
            return read_view(source, **{**options, **given})
        except (InputError, TypeError, ValueError, LookupError, AttributeError, OverflowError) as error:
            failures.append(error)
    raise Refused(f"the instance cannot be read as it describes ({failures[0]})")
