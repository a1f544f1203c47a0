"""Whether a method fits this machine."""

import psutil

from prsolve.core.errors import InputError


def has_memory(bytes_needed: float) -> bool:
    return bytes_needed < 2**26 or bytes_needed <= 0.5 * psutil.virtual_memory().total


def require_memory(bytes_needed: float, method: str) -> None:
    if not has_memory(bytes_needed):
        raise InputError(
            f"{method} would need about {bytes_needed / 2**30:.0f} GB, over half of this machine's memory; "
            "the solver auto needs far less"
        )
