"""`prsolve.verify`. Nothing here imports a solver."""

import os
from typing import Any

from prsolve.api.reading import READING_OPTIONS, read
from prsolve.check import certificate as certificates
from prsolve.check.checker import Fields, require
from prsolve.core.data import Reading
from prsolve.core.errors import InputError, Refused
from prsolve.core.files import LARGEST_UNPACKED, MIB, read_bytes
from prsolve.core.instance import Instance
from prsolve.core.plugins import problem_named
from prsolve.core.result import Record, Verification
from prsolve.formats.source import Source

_OPTION_TYPES: dict[str, Any] = {
    **dict.fromkeys(("problem", "format", "distance"), str),
    **dict.fromkeys(("columns", "terminals", "hold"), list),
    **dict.fromkeys(("k", "neighbourhood", "maximize", "free_unaries"), int),
    "contrast": int | float,
    "seeds": dict | list,
}
"""No option of a certificate may name a file, so that it cannot make `verify` open one."""


def verify(source: Any, certificate: Any, **reading: Any) -> Verification:
    """Check a certificate (a file, or a result's `certificate`) against an instance.

    The instance is read with the certificate's own reading options, unless others are given here.
    """
    given = Reading(**reading).given()
    room = _room_for(source)
    try:
        if isinstance(certificate, str | os.PathLike):
            certificate = certificates.loads(read_bytes(certificate, room))
        fields = certificates.header(getattr(certificate, "certificate", certificate))
        instance = read(source, **given) if isinstance(source, Instance) else _reread(source, fields, given)
        claims = certificates.check(fields, instance, problem_named(instance.problem).load("checker"))
    except Refused as refusal:
        return Verification(False, Record(), str(refusal))
    return Verification(True, Record(claims), None, Record(instance.input))


def _room_for(source: Any) -> int:
    """The most bytes that a certificate may take, in proportion to the input."""
    if not isinstance(source, str | os.PathLike):
        return 4 * LARGEST_UNPACKED
    content = Source(source).content
    return min(4 * LARGEST_UNPACKED, 24 * MIB + 500 * len(content))


def _reread(source: Any, certificate: Fields, given: dict[str, Any]) -> Instance:
    stored = dict(certificate.part("instance").part("reading").content)
    for name, value in stored.items():
        known = name in READING_OPTIONS and isinstance(value, _OPTION_TYPES[name])
        require(known, f"its reading option {name[:40]!r} is malformed")
    if "terminals" in given or "seeds" in given:
        stored = {name: value for name, value in stored.items() if name not in ("terminals", "seeds")}
    # The same instance may have been saved in another format since.
    failures = []
    for options in (stored, {name: value for name, value in stored.items() if name != "format"}):
        try:
            return read(source, **{"problem": certificate.text("problem"), **options, **given})
        except (InputError, TypeError, ValueError) as error:
            failures.append(error)
    raise Refused(f"the instance cannot be read as it describes ({failures[0]})")
