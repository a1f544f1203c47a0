"""Multiway cut, Max-Cut, TSP and clustering, with proofs that anyone can check."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from prsolve.api.certifying import certify as certify
    from prsolve.api.generating import generate as generate
    from prsolve.api.models import export as export
    from prsolve.api.models import model as model
    from prsolve.api.reading import read as read
    from prsolve.api.solving import solve as solve
    from prsolve.api.verifying import verify as verify
    from prsolve.core.errors import InputError as InputError
    from prsolve.core.instance import Instance as Instance
    from prsolve.core.result import Certification as Certification
    from prsolve.core.result import Result as Result
    from prsolve.formats.energy.potts import Potts as Potts
    from prsolve.studies.compare.study import compare as compare
    from prsolve.studies.smooth.study import smooth as smooth

_HOMES = {
    "Certification": "core.result",
    "InputError": "core.errors",
    "Instance": "core.instance",
    "Potts": "formats.energy.potts",
    "Result": "core.result",
    "certify": "api.certifying",
    "compare": "studies.compare.study",
    "export": "api.models",
    "generate": "api.generating",
    "model": "api.models",
    "read": "api.reading",
    "smooth": "studies.smooth.study",
    "solve": "api.solving",
    "verify": "api.verifying",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'prsolve' has no attribute {name!r}")
    return getattr(import_module(f"prsolve.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
