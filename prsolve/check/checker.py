"""The base of each problem's checker, and strict access to untrusted evidence."""

import math
import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping
from fractions import Fraction
from typing import Any, ClassVar

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.rounding import MAX_INPUT_ERROR
from prsolve.core.errors import Refused
from prsolve.core.numbers import Array, Ratio

Shape = tuple[int | None, ...]
"""None stands for any length."""

_FRACTION = re.compile(r"-?[0-9]{1,2000}(/[1-9][0-9]{0,2000})?")


def require(condition: object, reason: str) -> None:
    if not condition:
        raise Refused(reason)


class Fields:
    """A JSON object from a certificate, or the same with NumPy arrays and fractions in it."""

    def __init__(self, content: object) -> None:
        if not isinstance(content, Mapping):
            raise Refused("an object is expected where there is none")
        self.content = content

    def __contains__(self, key: str) -> bool:
        return self.content.get(key) is not None

    def _get(self, key: str, kind: Any, described: str) -> Any:
        value = self.content.get(key)
        require(isinstance(value, kind), f"{key} is missing or is not {described}")
        return value

    def text(self, key: str) -> str:
        return self._get(key, str, "text")

    def part(self, key: str) -> "Fields":
        return Fields(self._get(key, Mapping, "an object"))

    def parts(self, key: str) -> list["Fields"]:
        return [Fields(each) for each in self._get(key, list | tuple, "a list")]

    def fraction(self, key: str) -> Fraction:
        value = self._get(key, str | int | Fraction, "a fraction")
        well_formed = _FRACTION.fullmatch(value) if isinstance(value, str) else not isinstance(value, bool)
        require(well_formed, f"{key} is not a fraction")
        return Fraction(value)

    def ratio(self, key: str) -> Ratio:
        value = self.content.get(key)
        return (
            math.inf if isinstance(value, str | float) and value in ("inf", math.inf) else self.fraction(key)
        )

    def integers(self, key: str, shape: Shape) -> Array:
        """int64. Whoever adds or multiplies them must first bound their size."""
        return self._array(key, shape, "i", "64-bit integers").astype(np.int64, copy=False)

    def indices(self, key: str, shape: Shape, count: int) -> Array:
        """Integers from 0 to `count` - 1."""
        array = self.integers(key, shape)
        require(
            not array.size or 0 <= array.min() <= array.max() < count, f"{key} holds a value out of range"
        )
        return array

    def floats(self, key: str, shape: Shape) -> Array:
        array = self._array(key, shape, "if", "numbers").astype(np.float64, copy=False)
        require(np.isfinite(array).all(), f"{key} holds a value that is not finite")
        return array

    def _array(self, key: str, shape: Shape, kinds: str, described: str) -> Array:
        value = self._get(key, list | np.ndarray, "an array")
        try:
            # Letting NumPy choose the type would pad every entry to the length of one long string.
            array = value if isinstance(value, np.ndarray) else _numeric(np.array(value, dtype=object))
        except (ValueError, OverflowError):
            raise Refused(f"{key} is not an array of {described}") from None
        if not array.size and array.ndim < len(shape) and shape[0] in (0, None):
            array = array.reshape([length or 0 for length in shape])
        require(not array.size or array.dtype.kind in kinds, f"{key} is not an array of {described}")
        fits = array.ndim == len(shape) and all(want in (None, got) for want, got in zip(shape, array.shape))
        require(fits, f"{key} has the wrong shape")
        return array


def _numeric(objects: Array) -> Array:
    types = set(map(type, objects.ravel().tolist()))
    if not types <= {int, float}:
        raise ValueError
    return objects.astype(np.float64 if float in types else np.int64)


def rules_in(checker_module: str, *kinds: str, function: str = "check") -> dict[str, str]:
    """For each kind, a function in the file of that name in the folder `rules` beside a checker."""
    package = checker_module.rpartition(".")[0]
    return {kind: f"{package}.rules.{kind.replace('-', '_')}:{function}" for kind in kinds}


class Checker(ABC):
    """Checks evidence about one solution S. A rule returns the `Facts` that follow, or raises `Refused`.

    Evidence of kind `x-y` goes to the method `check_x_y`, or else to its entry in `rules`.
    """

    rules: ClassVar[Mapping[str, str]] = {}
    """By kind, the `module:name` of a function of the checker and the evidence."""

    def __init__(self, instance: Any, solution: Fields, gamma: Fraction | None) -> None:
        self.instance = instance
        self.gamma = gamma
        self.objective = self.score(solution)

    @abstractmethod
    def score(self, holder: Fields) -> Fraction:
        """Keep the array `solution` of the holder as S if it is feasible, and return its objective."""

    def asked_gamma(self) -> Fraction:
        require(self.gamma, "this evidence needs a gamma")
        return self.gamma or Fraction(1)

    def check(self, evidence: Fields) -> Facts:
        kind = evidence.text("kind")
        method = getattr(self, "check_" + kind.replace("-", "_"), None)
        require(kind in self.rules or method, f"unknown kind of evidence {kind[:40]!r}")
        facts: Facts = method(evidence) if method else pkgutil.resolve_name(self.rules[kind])(self, evidence)
        blurred = kind != "bound" and self.instance.input_error >= MAX_INPUT_ERROR
        return Facts(bound=facts.bound) if blurred else facts
