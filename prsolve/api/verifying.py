"""`prsolve.verify`. Nothing here imports a solver."""

import os
import re
from collections.abc import Mapping
from typing import Unpack

from prsolve.api.reading import read_view, reading_of
from prsolve.api.rereading import question_of, reread
from prsolve.check import certificate as certificates
from prsolve.check.checker import Fields
from prsolve.core.data import Input, Path, ReadingOptions
from prsolve.core.errors import Refused
from prsolve.core.files import MIB, read_bytes, read_start
from prsolve.core.instance import Instance
from prsolve.core.plugins import problem_named
from prsolve.core.result import Certification, Record, Result, Verification

_ALWAYS_ALLOWED = 12 * MIB
"""A larger certificate is parsed only if its instance is large enough to need it."""


def verify(
    source: Input | Instance,
    certificate: Path | Mapping[str, object] | Result | Certification,
    **reading: Unpack[ReadingOptions],
) -> Verification:
    """Check a certificate against an instance, without any solver.

    Parameters
    ----------
    source
        The instance: a file or an object, as for `prsolve.read`.
    certificate
        A certificate's file or content, or a result that has one.
    **reading
        Options of `prsolve.read`. The instance is read with those that the certificate stores, and a
        certificate that contradicts one given here is refused.

    Returns
    -------
    Verification
        Whether it is `valid`, the `question` that it answers and its `claims`, or the `reason` for refusing it.
    """
    given = reading_of(reading).given()
    instance = read_view(source, reading_of(given)) if isinstance(source, Instance) else None
    content: object = getattr(certificate, "certificate", certificate)
    try:
        if isinstance(certificate, str | os.PathLike):
            text = read_start(certificate, _ALWAYS_ALLOWED + 1)
            if len(text) > _ALWAYS_ALLOWED:
                old = bool(re.search(rb'"version"\s*:\s*1\b', text[:4096]))
                instance = instance or reread(source, certificates.instance_part(text), given, old)
                text = read_bytes(certificate, _ALWAYS_ALLOWED + instance.certificate_room)
            content = certificates.loads(text)
        fields = certificates.header(content)
        old = Fields(content).fraction("version") == 1
        instance = instance or reread(source, fields.part("instance"), given, old)
        claims = certificates.check(fields, instance, problem_named(instance.problem).load("checker"))
    except Refused as refusal:
        return Verification(False, Record(), str(refusal))
    # The claims of version 1 are about other items, and for a QUBO about other numbers.
    question = question_of(instance) | ({"certificate_version": "1"} if "migrated" in fields else {})
    return Verification(True, Record(claims), None, Record(instance.input), Record(question))
