"""What `solve`, `certify` and `verify` return. Attributes are named like the JSON keys."""

import json
import math
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import Any, ClassVar

import numpy as np

from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array, plain


class Record(dict[str, Any]):
    """A dictionary whose keys are attributes too."""

    def __getattr__(self, key: str) -> Any:
        if key not in self:
            raise AttributeError(key)
        return self[key]


_JSON_READY = {str, int, bool, type(None)}


def jsonable(value: Any) -> Any:
    """Plain JSON data. Keys and unknown objects become text, and so does infinity."""
    if type(value) in _JSON_READY:
        return value
    if isinstance(value, dict):
        ready = {str}.issuperset(map(type, value)) and _JSON_READY.issuperset(map(type, value.values()))
        return dict(value) if ready else dict(zip(map(str, value), jsonable(list(value.values()))))
    if isinstance(value, list | tuple):
        return list(value) if _JSON_READY.issuperset(map(type, value)) else [jsonable(each) for each in value]
    if isinstance(value, np.ndarray | np.generic):
        return jsonable(value.tolist())
    if isinstance(value, float):
        return value if math.isfinite(value) else str(value)
    return plain(value) if isinstance(value, Fraction) else str(value)


def present(rows: Iterable[Mapping[str, Any]], key: str) -> list[Any]:
    """A column's values, without the empty ones."""
    return [row[key] for row in rows if row.get(key) is not None]


class Keyed:
    KEYS: ClassVar[tuple[str, ...]]

    def to_dict(self) -> dict[str, Any]:
        """The object that `--json` prints."""
        return {key: jsonable(getattr(self, key)) for key in self.KEYS}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())


@dataclass(kw_only=True)
class _Answer(Keyed):
    instance: Instance = field(repr=False)
    raw_solution: Solution = field(repr=False)
    solver: str
    status: str
    """`optimal` or `feasible`."""
    objective: int | float
    bound: int | float | None
    proof: str | None
    """`verified`, `numerical`, or None when nothing is claimed."""
    seconds: float
    relaxation: Record | None
    fractional: Any = field(repr=False)
    """The relaxation's own solution, where the solver has one."""
    details: Record = field(repr=False)
    interrupted: bool = field(repr=False)
    refusals: list[str] = field(default_factory=list, repr=False)
    """Why the checker refused some of the solver's evidence, which was then left out."""
    make_certificate: Callable[[], dict[str, Any]] = field(repr=False)

    @property
    def problem(self) -> str:
        return self.instance.problem

    @property
    def input(self) -> Record:
        return Record(self.instance.input)

    @cached_property
    def solution(self) -> Any:
        return self.instance.describe(self.raw_solution)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """What the checker accepted in this run, ready for `verify`."""
        return self.make_certificate()


@dataclass(kw_only=True)
class Result(_Answer):
    KEYS = (
        *("problem", "solver", "status", "objective", "bound", "proof", "seconds", "steps"),
        *("relaxation", "details", "interrupted", "input", "solution"),
    )
    steps: int | None
    trace: list[tuple[float, float | None, float | None]] = field(repr=False)
    """Seconds, best objective and best bound, each time one of them improved."""


@dataclass(kw_only=True)
class Certification(_Answer):
    KEYS = (
        *("problem", "solver", "gamma", "verdict", "proof", "threshold", "weak", "weak_proof", "shares"),
        *(
            "status",
            "objective",
            "bound",
            "seconds",
            "relaxation",
            "audit",
            "perturbs",
            "details",
            "interrupted",
        ),
        *("input", "witness", "core", "solution"),
    )
    gamma: int | float | None
    verdict: str | None
    threshold: Record
    weak: str | None
    weak_proof: str | None
    perturbs: str
    """Which numbers a perturbation scales, in words."""
    witness: Record | None = field(repr=False)
    audit: Record | None = field(repr=False)
    raw_rival: Solution | None = field(repr=False)
    """The witness's solution, for plots."""
    stable: Array | None = field(repr=False)
    fragile: Array | None = field(repr=False)
    margins: Array | None = field(repr=False)
    """For each item, the largest γ at which it is proven to keep its label; 0 if there is none."""

    @cached_property
    def core(self) -> Record | None:
        if self.stable is None or self.fragile is None:
            return None
        names = self.instance.item_names
        return Record(stable=names(np.flatnonzero(self.stable)), fragile=names(np.flatnonzero(self.fragile)))

    @property
    def shares(self) -> Record | None:
        if self.stable is None or self.fragile is None:
            return None
        masks = {"stable": self.stable, "fragile": self.fragile, "undecided": ~(self.stable | self.fragile)}
        return Record({name: float(mask.mean()) for name, mask in masks.items()})

    def item_values(self) -> Array:
        """The margins if they were asked for; else 1 for a stable item, -1 for a fragile one, 0 otherwise."""
        if self.margins is not None:
            return self.margins
        if self.stable is None or self.fragile is None:
            return np.zeros(self.instance.size, np.int8)
        return self.stable.astype(np.int8) - self.fragile.astype(np.int8)

    def to_dict(self) -> dict[str, Any]:
        data = super().to_dict()
        if self.core:
            data["core"] = {key: list(map(str, names)) for key, names in self.core.items()}
        return data


@dataclass
class Verification(Keyed):
    KEYS = ("valid", "claims", "reason", "input", "question")
    valid: bool
    claims: Record
    reason: str | None
    input: Record | None = None
    question: Record | None = None
    """The problem, and every option that the instance was read with."""

    def __bool__(self) -> bool:
        return self.valid
