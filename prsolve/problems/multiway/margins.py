"""Bounds on a cut's margin."""

import math
from collections.abc import Iterator
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.facts import Facts
from prsolve.check.multiway import worst_case
from prsolve.core.instance import Solution
from prsolve.core.numbers import Ratio
from prsolve.core.solver import Outcome, Run
from prsolve.problems.multiway.engine import optimise
from prsolve.problems.multiway.flows import duals_for, expand
from prsolve.problems.multiway.instance import MultiwayCut
from prsolve.problems.multiway.network import Frame, flow_evidence, rounded
from prsolve.problems.multiway.witness import describe_witness
from prsolve.resilience.margins import Finding, Margins


class MultiwayMargins(Margins):
    first_share = 0.5

    def __init__(self, instance: MultiwayCut, outcome: Outcome, gamma: Fraction | None) -> None:
        super().__init__(instance, outcome, gamma)
        self.perturbs = instance.perturbs
        self.frame, self.cut = Frame(instance), instance.cut(self.solution)

    def _rivals(self, rival: Solution) -> Iterator[Finding]:
        if not np.array_equal(self.instance.cut(rival), self.cut):
            witness = partial(describe_witness, self.instance, self.solution, rival)
            yield Finding({"kind": "rival", "solution": rival}, rival=rival, witness=witness)

    def challenge(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        factor = Fraction(10**6) if ratio == math.inf else Fraction(ratio)
        network = self.frame.network(rounded(worst_case(self.instance, self.cut, factor)).units)
        duals = duals_for(network, self.frame.labels(self.solution))
        expand(network, duals, run.budget)
        yield from self._rivals(self.frame.solution(duals.labels))

    def defend(self, factor: Ratio, strict: bool, run: Run, branch: bool = False) -> Iterator[Finding]:
        factor = Fraction(1) if factor == math.inf else Fraction(factor)
        weights = rounded(worst_case(self.instance, self.cut, factor), self.cut)
        network, labels = self.frame.network(weights.units), self.frame.labels(self.solution)
        found = optimise(network, weights.step, labels, run, branch)
        if network.cost(found.labels) < network.cost(labels):
            yield from self._rivals(self.frame.solution(found.labels))
        elif found.gap < weights.step:
            yield Finding({"kind": "margin", "factor": factor, **flow_evidence(found.flows, weights.unit)})
        elif found.trusted_gap < weights.step:
            yield Finding(facts=Facts(margin_at_least=factor))

    def decide(self, ratio: Ratio, run: Run) -> Iterator[Finding]:
        return self.defend(ratio, False, run, branch=True)
