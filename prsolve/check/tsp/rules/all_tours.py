"""`all-tours`: a list of every tour gives the optimum and the margin."""

import math
from itertools import permutations

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.tsp.checker import TspChecker
from prsolve.check.tsp.lengths import following_in, in_tour
from prsolve.check.tsp.view import TspView
from prsolve.core.numbers import Array

MAX_ENUMERATED = 8


def check(checker: TspChecker, evidence: Fields) -> Facts:
    if has_one_tour(checker.instance):
        return Facts(margin_at_least=math.inf)
    require(checker.instance.nodes <= MAX_ENUMERATED, "the instance is too large to enumerate")
    tours = all_tours(checker.instance)
    return Facts(bound=min(checker.lengths_from_below(tours)), margin_at_least=checker.least_ratio(tours))


def has_one_tour(instance: TspView) -> bool:
    """Three cities, or fixed edges that form one path through all cities but at most one."""
    paths = instance.nodes - len(instance.fixed_edges)
    return (
        instance.nodes <= 3
        or paths <= 1
        or (paths == 2 and len(np.unique(instance.fixed_edges)) < instance.nodes)
    )


def all_tours(instance: TspView) -> list[Array]:
    tours = (np.array((0, *rest)) for rest in permutations(range(1, instance.nodes)) if rest[0] < rest[-1])
    fitting = (tour for tour in tours if in_tour(following_in(tour), *instance.fixed_edges.T).all())
    return [tour for tour in fitting if not instance.uses_missing(tour)]
