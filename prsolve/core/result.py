"""What `solve`, `certify` and `verify` return. Attributes are named like the JSON keys."""

import json
import math
import pkgutil
from collections.abc import Callable, Iterable, Mapping
from dataclasses import dataclass, field
from fractions import Fraction
from functools import cached_property
from typing import TYPE_CHECKING, Any, ClassVar

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Instance, Solution
from prsolve.core.items import Items, Name
from prsolve.core.numbers import Array, plain
from prsolve.core.uncertainty import Uncertainty

if TYPE_CHECKING:
    from matplotlib.axes import Axes
    from pandas import DataFrame


def _shown(name: str) -> Callable[..., Any]:
    """Reports lie above results, and are loaded only when one is asked for."""
    return pkgutil.resolve_name(f"prsolve.report.notebook:{name}")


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
    """`optimal` or `feasible`; or `infeasible`, `unbounded` or `unknown`, with no solution."""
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
        return None if self.objective is None else self.instance.describe(self.raw_solution)

    @cached_property
    def labels(self) -> Array:
        """The solution as an array in the input's shape, with your own values. A city's is its place in the tour."""
        if self.objective is None:
            raise InputError(f"there are no labels: the status is {self.status}")
        return self.instance.label_array(self.raw_solution)

    def to_frame(self) -> "DataFrame":
        """A pandas row for each vertex, point or variable; from `certify`, for each item with its status."""
        return _shown("frame_of")(self)

    def plot(self, ax: "Axes | None" = None) -> "Axes":
        """Draw the answer on Matplotlib axes, or on new ones."""
        return _shown("plot_on")(self, ax)

    def _repr_html_(self) -> str:
        return _shown("html_of")(self)

    def load_into(self, model: object) -> None:
        """Give the variables of a Pyomo model or a CVXPY problem the solution's values."""
        if self.objective is None:
            raise InputError(f"there is no solution to load: the status is {self.status}")
        self.instance.load_solution(self.raw_solution, model)

    @cached_property
    def certificate(self) -> dict[str, Any]:
        """What the checker accepted in this run, ready for `verify`."""
        return self.make_certificate()


@dataclass(kw_only=True)
class Result(_Answer):
    """What `solve` returns: a solution, its objective, and a bound with what it rests on."""

    KEYS = (
        *("problem", "solver", "status", "objective", "bound", "proof", "seconds", "steps"),
        *("relaxation", "details", "interrupted", "input", "solution"),
    )
    steps: int | None
    trace: list[tuple[float, float | None, float | None]] = field(repr=False)
    """Seconds, best objective and best bound, each time one of them improved."""


@dataclass(frozen=True)
class Sample:
    """What the draws showed."""

    kept: Array
    """For each item and then each site, the share of the draws in which it kept its value."""
    regrets: Array
    proven: int
    sigma: float | None

    @property
    def intervals(self) -> Array:
        """Wilson's 95% interval (1927) for each share, as a row of its two ends."""
        count, z = len(self.regrets), 1.959964
        middle = self.kept + z * z / (2 * count)
        reach = z * np.sqrt(self.kept * (1 - self.kept) / count + z * z / (4 * count * count))
        ends = np.column_stack([middle - reach, middle + reach]) / (1 + z * z / count)
        return np.column_stack([np.floor(ends[:, 0] * 1e4), np.ceil(ends[:, 1] * 1e4)]).clip(0, 1e4) / 1e4


@dataclass(kw_only=True)
class Certification(_Answer):
    """What `certify` returns: a solution, the most that it can lose, and which of its decisions are safe."""

    KEYS = (
        *("problem", "solver", "gamma", "error", "error_abs", "verdict", "proof", "regret", "threshold"),
        *("weak", "weak_proof", "shares", "stopped", "status", "objective", "bound", "seconds", "relaxation"),
        *("audit", "perturbs", "details", "interrupted", "input", "witness", "core", "replacements", "sites"),
        *("draws", "solution"),
    )
    uncertainty: Uncertainty | None = field(repr=False)
    verdict: str | None
    regret: Record | None
    """`lower` and `upper` in the objective's units, the guaranteed `share` of the optimum, and their `proof`."""
    threshold: Record
    weak: str | None
    weak_proof: str | None
    stopped: str
    """`settled`, `time-limit`, `interrupted` or `no-method`."""
    perturbs: str
    """Which numbers are uncertain, in words."""
    witness: Record | None = field(repr=False)
    audit: Record | None = field(repr=False)
    raw_rival: Solution | None = field(repr=False)
    """The witness's solution, for plots."""
    items: Items = field(repr=False)
    statuses: Array | None = field(repr=False)
    """For each item and then each site: 1 if it is stable, -1 if it is fragile, and 0 otherwise."""
    core_proof: str | None = field(repr=False)
    alternatives: list[tuple[Solution, Array]] = field(repr=False)
    """Optima for some weights within their ranges, each with the items for which it stands."""
    sample: Sample | None = field(repr=False)
    margins: Array | None = field(repr=False)
    """For each vertex or point, the largest γ at which it is proven to keep its label; 0 if there is none."""
    sensitivity: dict[str, list[object]] | None = field(repr=False)
    """In place of a model's margins: by title, what changing each variable costs and its coefficient's range."""

    @property
    def gamma(self) -> int | float | None:
        """The factor that was given, or the one that allows the same optima as the error."""
        factor = self.uncertainty.factor(self.instance.has_exceptions) if self.uncertainty else None
        return None if factor is None else plain(factor)

    @property
    def error(self) -> int | float | None:
        """As a share: 5% is 0.05."""
        return plain(self.uncertainty.error) or None if self.uncertainty else None

    @property
    def error_abs(self) -> int | float | None:
        return plain(self.uncertainty.error_abs) or None if self.uncertainty else None

    @property
    def stable(self) -> Array | None:
        """A truth value per item, like `fragile`."""
        return None if self.statuses is None else self.statuses[: self.items.count] == 1

    @property
    def fragile(self) -> Array | None:
        return None if self.statuses is None else self.statuses[: self.items.count] == -1

    @cached_property
    def core(self) -> Record | None:
        if self.stable is None or self.fragile is None:
            return None
        stable, fragile = (self.items.names(np.flatnonzero(mask)) for mask in (self.stable, self.fragile))
        return Record(stable=stable, fragile=fragile, proof=self.core_proof)

    @property
    def shares(self) -> Record | None:
        if self.stable is None or self.fragile is None:
            return None
        masks = {"stable": self.stable, "fragile": self.fragile, "undecided": ~(self.stable | self.fragile)}
        return Record(
            {name: float(mask.mean() if len(mask) else name == "stable") for name, mask in masks.items()}
        )

    @cached_property
    def replacement_of(self) -> dict[int, object]:
        """By position, what takes a fragile item's place in some optimum."""
        found: dict[int, object] = {}
        for optimum, positions in self.alternatives if self.fragile is not None else ():
            positions = positions[positions < self.items.count]
            positions = positions[self.fragile[positions]]  # type: ignore[index]
            found.update(zip(positions.tolist(), self.items.replacements(optimum, positions)))
        return dict(sorted(found.items()))

    @property
    def replacements(self) -> list[list[object]] | None:
        """Pairs of a fragile item and what can take its place."""
        if self.statuses is None:
            return None
        names = self.items.names(np.array(list(self.replacement_of), np.int64))
        return list(map(list, zip(names, self.replacement_of.values())))

    @cached_property
    def sites(self) -> Record | None:
        items = self.items
        if self.statuses is None or not items.sites:
            return None
        statuses, used = self.statuses[items.count :], items.values(self.raw_solution)[items.count :] != 0
        masks = {"open": (statuses == 1) & used, "closed": (statuses == 1) & ~used, "fragile": statuses == -1}
        return Record({name: items.names(items.count + np.flatnonzero(mask)) for name, mask in masks.items()})

    @cached_property
    def draws(self) -> Record | None:
        if (sample := self.sample) is None:
            return None
        count, regrets = self.items.count, sample.regrets
        pairs = list(map(list, zip(self.items.names(np.arange(self.items.total)), sample.kept.tolist())))
        return Record(
            count=len(regrets),
            proven=sample.proven,
            sigma=sample.sigma,
            regret=Record(
                mean=float(regrets.mean()), p95=float(np.quantile(regrets, 0.95)), max=float(regrets.max())
            ),
            kept=pairs[:count],
            intervals=sample.intervals[:count].tolist(),
            sites=pairs[count:] or None,
        )

    def item_values(self) -> Array:
        """The margins if they were asked for; else 1 for a stable item, -1 for a fragile one, 0 otherwise."""
        return self.item_statuses() if self.margins is None else self.margins

    def item_statuses(self) -> Array:
        count = self.items.count
        return np.zeros(count, np.int8) if self.statuses is None else self.statuses[:count]

    def to_dict(self) -> dict[str, Any]:
        data = super().to_dict()
        for key, group in (("core", self.core), ("sites", self.sites)):
            if group:
                data[key] |= {
                    part: list(map(_text, names)) for part, names in group.items() if part != "proof"
                }
        listed = [(data, "replacements", self.replacements)]
        listed += [(data["draws"], key, self.draws[key]) for key in ("kept", "sites") if self.draws]
        for holder, key, pairs in listed:
            if pairs:
                holder[key] = [[_text(name), ready[1]] for (name, _), ready in zip(pairs, holder[key])]
        return data


def _text(name: Name) -> str | list[str]:
    return list(map(str, name)) if isinstance(name, list) else str(name)


@dataclass
class Verification(Keyed):
    """What `verify` returns. It is true if the certificate is valid."""

    KEYS = ("valid", "claims", "reason", "input", "question")
    valid: bool
    claims: Record
    reason: str | None
    input: Record | None = None
    question: Record | None = None
    """The problem, and every option that the instance was read with."""

    def __bool__(self) -> bool:
        return self.valid
