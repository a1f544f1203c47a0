"""The base of each problem's checker, and strict access to untrusted evidence."""

import math
import pkgutil
import re
from abc import ABC, abstractmethod
from collections.abc import Mapping, Sequence
from dataclasses import replace
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar, Generic, Self, TypeVar, cast

import numpy as np

from prsolve.check.facts import Conclusions, Facts, factor_for, padded, question_for
from prsolve.check.rounding import MAX_INPUT_ERROR
from prsolve.core.errors import Refused
from prsolve.core.instance import View
from prsolve.core.items import Items
from prsolve.core.numbers import Array, Ratio
from prsolve.core.scenarios import Restriction, Scenarios
from prsolve.core.uncertainty import Uncertainty

Shape = tuple[int | None, ...]
"""None stands for any length."""

ScenariosType = TypeVar("ScenariosType", bound=Scenarios)
MAX_EVIDENCE = 32
CUMULATIVE = ("stable", "optimum", "all-solutions")
"""The kinds of evidence that settle a core bit by bit. They do not count toward `MAX_EVIDENCE`."""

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


_SHARED_RULES = rules_in(__name__, "regret", "loss", "optimum", "all-solutions")


class Checker(ABC, Generic[ScenariosType]):
    """Checks evidence about one solution S. A rule returns the `Facts` that follow, or raises `Refused`.

    Evidence of kind `x-y` goes to the method `check_x_y`, or else to its entry in `rules`, or else to a shared rule.
    A rule may rely on `stable`, which holds what the evidence before it has proven.
    """

    rules: ClassVar[Mapping[str, str]] = {}
    """By kind, the import path of a function of the checker and the evidence."""
    no_optimum_rules: ClassVar[Mapping[str, str]] = {}
    """The same for `infeasible` and `unbounded`, whose functions take the instance in place of the checker."""
    scenarios_type: ClassVar[type[Scenarios] | None] = None
    """Without scenarios there are no draws, and only such regret and fragile items as the family's own rules give."""

    def __init__(self, instance: Any, solution: Fields, gamma: Fraction | None) -> None:
        self.instance = instance
        self.gamma = gamma
        self.uncertainty = None if gamma is None else Uncertainty(gamma)
        self._holder = solution
        self.objective = self.score(solution)

    @classmethod
    def under(cls, instance: View, solution: Fields, uncertainty: Uncertainty | None) -> Self:
        checker = cls(instance, solution, factor_for(instance, uncertainty))
        checker.uncertainty = uncertainty
        return checker

    @abstractmethod
    def score(self, holder: Fields) -> Fraction:
        """Keep the array `solution` of the holder as S if it is feasible, and return its objective."""

    def solution_in(self, holder: Fields) -> Array:
        """As `Items` and `Scenarios` take it. The shared rules score a solution before they call this."""
        return holder.integers("solution", (None,))

    @cached_property
    def solution(self) -> Array:
        return self.solution_in(self._holder)

    @cached_property
    def items(self) -> Items:
        if "migrated" in self._holder:  # version 1 knew no edges, legs or sites
            return View.items(self.instance, self.solution)
        return self.instance.items(self.solution)

    @cached_property
    def stable(self) -> Array:
        return np.zeros(self.items.total, bool)

    @cached_property
    def scenarios(self) -> Scenarios | None:
        if self.scenarios_type is None or self.uncertainty is None or "migrated" in self._holder:
            return None
        return self.scenarios_type(self.instance, self.uncertainty)

    def asked_scenarios(self) -> ScenariosType:
        if self.scenarios is None:
            raise Refused("this evidence needs an uncertainty, and a problem with scenarios")
        return cast(ScenariosType, self.scenarios)

    def restricted(self, scenario: View, evidence: Fields) -> Restriction:
        """To the solutions that keep the stable items, if the evidence asks for that."""
        if "restricted" not in evidence:
            return Restriction(scenario)
        return self.asked_scenarios().restricted(scenario, self.solution, self.stable)

    def about(self, scenario: View, solution: object, proofs: Sequence[Fields] = ()) -> Conclusions:
        """What some evidence proves about a solution under other weights."""
        require(len(proofs) <= MAX_EVIDENCE, "a scenario has more evidence than any claim needs")
        inner = type(self)(scenario, Fields({"solution": solution}), None)
        facts = Facts().with_all(map(inner.check, proofs), scenario.maximize)
        return Conclusions(facts, question_for(scenario, inner.objective))

    def asked_gamma(self) -> Fraction:
        require(self.gamma, "this evidence needs a gamma")
        return self.gamma or Fraction(1)

    def check(self, evidence: Fields) -> Facts:
        kind = evidence.text("kind")
        method = getattr(self, "check_" + kind.replace("-", "_"), None)
        rule = self.rules.get(kind) or _SHARED_RULES.get(kind, "")
        require(rule or method, f"unknown kind of evidence {kind[:40]!r}")
        facts: Facts = method(evidence) if method else pkgutil.resolve_name(rule)(self, evidence)
        if kind != "bound" and self.instance.input_error >= MAX_INPUT_ERROR:
            return Facts(bound=facts.bound)
        if not self.instance.has_threshold:
            facts = replace(facts, margin_at_most=math.inf, threshold_at_most=math.inf)
        if facts.stable is not None:
            self.stable = self.stable | padded(facts.stable, len(self.stable))
        return facts
