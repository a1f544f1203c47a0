"""`stable`: a leg is stable if every tour of a diagram that holds all possible optima has it.

A listed tour that is the diagram's shortest in its own best scenario is itself a possible optimum.
"""

import math
from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp import possible_tours
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.diagram import Diagram
from prsolve.check.tsp.possible_tours import MAX_REFERENCES, MAX_ROUNDS, Reduced
from prsolve.check.tsp.ranges import Ranges, WorstWeights
from prsolve.check.tsp.rules.all_tours import has_one_tour
from prsolve.check.tsp.rules.regret import regret_facts
from prsolve.check.tsp.scenarios import CEILING
from prsolve.check.tsp.sweep import swept
from prsolve.core.uncertainty import Uncertainty

MAX_PROBED_ROUNDS = 400
MAX_OPTIMA = 3000


def check(checker: TspChecker, evidence: Fields) -> Facts:
    scenarios, legs, size = checker.asked_scenarios(), checker.legs, checker.instance.nodes
    if has_one_tour(checker.instance):
        return Facts(stable=np.ones(legs.count, bool))
    proof = evidence.part("reduction")
    tours = proof.indices("references", (None, size), size)
    require(0 < len(tours) <= MAX_REFERENCES, "there are no reference tours, or too many")
    found = possible_tours.reduced(scenarios, proof, list(map(checker.feasible, tours)))
    edges = found.priced.edges
    own = edges.find(legs.tails, legs.heads)
    if "order" not in proof:
        return Facts(stable=np.r_[edges.forced, False][own])
    diagram = _diagram(checker, found, proof, evidence)
    stable = np.r_[diagram.always(), False][own]
    probed = evidence.indices("probed", (None,), legs.count)
    rounds = evidence.indices("probe_rounds", (len(probed),), MAX_ROUNDS + 1)
    require(rounds.sum() + len(rounds) <= MAX_PROBED_ROUNDS, "too many legs are probed")
    for leg, count in zip(probed.tolist(), rounds.tolist()):
        require(possible_tours.is_stable(diagram, own[leg], count), "a probed leg is not shown stable")
        stable[leg] = True
    listed = evidence.indices("optima", (None, size), size)
    require(len(listed) <= MAX_OPTIMA, "too many possible optima are listed")
    optima = list(map(checker.feasible, listed))
    require(all(possible_tours.possible_in(found, diagram, optima)), "a listed tour is not shown optimal")
    facts = Facts(stable=stable).joined(_optima_in(checker, found.ranges, diagram), False)
    return facts.with_all(Facts.of_optimum(legs, each) for each in optima)


def _optima_in(checker: TspChecker, ranges: Ranges, diagram: Diagram) -> Facts:
    """The diagram holds the optimum of the distances as given, and that of the worst scenario of S."""
    view, pairs = checker.instance, (diagram.tails, diagram.heads)
    given = Ranges(view, Uncertainty(), ranges.scale).low(*pairs)
    least = Fraction(diagram.shortest(possible_tours.as_costs(given))) / ranges.scale
    bound = (math.ceil(least) if view.exact else least) * view.unit
    if ranges.high(checker.tour, np.roll(checker.tour, -1)).max() >= CEILING:
        return Facts(bound=bound)
    worst = WorstWeights(ranges, checker.tour)
    regret = regret_facts(worst, diagram.shortest(possible_tours.as_costs(worst.between(*pairs))))
    return regret.joined(Facts(bound=bound), False)


def _diagram(checker: TspChecker, found: Reduced, proof: Fields, evidence: Fields) -> Diagram:
    scenarios, size = checker.asked_scenarios(), checker.instance.nodes
    rounds = evidence.fraction("rounds")
    require(rounds in range(MAX_ROUNDS + 1), "the number of rounds is out of range")
    if scenarios.swept is None or scenarios.swept[0] is not proof.content:
        scenarios.swept = (
            proof.content,
            [possible_tours.first_diagram(found, swept(found.priced, proof.indices("order", (size,), size)))],
        )
    stages = scenarios.swept[1]
    while len(stages) <= rounds:
        stages.append(possible_tours.after_round(stages[-1], stages[-1], len(stages) - 1))
    return stages[int(rounds)]
