"""What a problem supplies so that its solutions can be certified."""

from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from fractions import Fraction
from typing import Generic, TypeVar

from prsolve.check.facts import Facts
from prsolve.core.instance import Instance, Solution
from prsolve.core.numbers import Array, Ratio
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.resilience import schedule
from prsolve.resilience.witness import Witness

InstanceType = TypeVar("InstanceType", bound=Instance)


@dataclass(frozen=True)
class Finding:
    """One step forward. The checker works out what `evidence` proves; `facts` rest on the finder's word."""

    evidence: Evidence | None = None
    facts: Facts | None = None
    rival: Solution | None = None
    """The solution behind an upper bound. If it beats S, the search starts again from it."""
    witness: Callable[[Ratio], Witness] | None = None
    """Given a factor at which the rival ties or wins: that perturbation in the user's terms."""
    optima: tuple[Solution, ...] = ()
    """Possible optima, which show the user what replaces each item that this finding proves fragile."""
    tentative: bool = False
    """The checker may refuse the evidence without that being a fault, as when a solver ran out of time."""

    @classmethod
    def of_rival(cls, rival: Solution, witness: Callable[[Ratio], Witness]) -> "Finding":
        return cls({"kind": "rival", "solution": rival}, rival=rival, witness=witness)

    @classmethod
    def of_optimum(
        cls, optimum: Solution, favoured: Solution, solved: Outcome, **members: object
    ) -> "Finding":
        """`solved` is the solve of the favoured solution's best scenario."""
        evidence = {"kind": "optimum", "favours": {"solution": favoured}, "solution": optimum, **members}
        return cls(
            evidence | {"proofs": list(solved.evidence)}, rival=optimum, optima=(optimum,), tentative=True
        )


class Margins(ABC, Generic[InstanceType]):
    """Bounds on the margin ρ(S) of one solution. Each method yields findings until its budget ends."""

    perturbs = "every weight"
    first_share = schedule.FIRST_SOLVE
    """The share of the time for the first solve. An optimum that is still open later gets more."""

    def __init__(self, instance: InstanceType, outcome: Outcome, gamma: Fraction | None) -> None:
        self.instance = instance
        self.outcome = outcome
        self.solution = outcome.solution
        self.gamma = gamma

    @abstractmethod
    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        """Look by heuristics for rivals with a ratio below `ratio`, which is infinite at first."""

    @abstractmethod
    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        """Try by relaxation to prove ρ(S) ≥ `factor`, or ρ(S) > `factor` if strict.

        The factor may be below 1, or infinite when no rival is known. A weaker bound is welcome too.
        """

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        """One exact step of Dinkelbach's iteration: a rival below `ratio`, or ρ(S) ≥ `ratio`."""
        return iter(())

    def weak(self, allowed: int, run: Run) -> Iterator[Finding]:
        """Settle whether an optimum of a γ-perturbation can relabel more than `allowed` items."""
        return iter(())

    def item_margins(self, run: Run) -> Array | None:
        """For each item, the largest γ at which it is proven to keep its label; 0 if there is none."""
        return None

    def item_table(self, run: Run) -> dict[str, list[object]] | None:
        """In place of `item_margins`, a problem's own columns for the table that `certify -o` writes."""
        return None

    def relaxation(self, known: Relaxation | None, run: Run) -> Relaxation | None:
        """A chance to settle the relaxation's integrality, where the solve had no need to."""
        return known

    def details(self) -> dict[str, object]:
        """Further figures for the result."""
        return {}

    def labels(self) -> list[object]:
        """Each item's label, for the table that `certify -o` writes."""
        return self.solution[: self.instance.size].tolist()


class NoMargins(Margins[Instance]):
    """For an instance that has no threshold, or a problem that cannot look for one."""

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        return iter(())

    def defend(self, factor: Ratio, strict: bool, run: Run) -> Iterator[Finding]:
        return iter(())
