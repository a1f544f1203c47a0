"""`margin`: up to some factor, every optimum has the watched values of S.

`steps` show that at `factor`, and `completion` that S is optimal among the solutions with those values. With `up_to`,
`proof` shows that no solution beats S at that larger factor. A difference in cost is linear in the factor, so it is
positive all the way there.
"""

from fractions import Fraction

import numpy as np

from prsolve.check.checker import Fields, require
from prsolve.check.facts import Facts
from prsolve.check.milp.checker import MilpChecker
from prsolve.check.milp.dominance import against
from prsolve.check.milp.narrowing import Narrowing, bounded
from prsolve.check.milp.scenarios import ends_at, keeping
from prsolve.check.milp.tree import proven_cost
from prsolve.core.numbers import Ratio


def check(checker: MilpChecker, evidence: Fields) -> Facts:
    view, point, factor = bounded(checker.instance, evidence), checker.point, checker.factor_in(evidence)
    fixed = Narrowing(view.program, point, ends_at(view, factor)).fixed(evidence, "steps")
    require(fixed[view.watched].all(), "the steps leave a watched variable open")
    bound, _ = proven_cost(keeping(view, point, np.ones(view.size, bool)), evidence.part("completion"))
    require(bound >= view.program.cost_of(point), "the unwatched variables are not shown optimal")
    up_to: Ratio = Fraction(0)
    if "up_to" in evidence:
        require((up_to := evidence.ratio("up_to")) >= 1, "a margin reaches below 1")
        program, level, _ = against(view.program, point, ends_at(view, up_to))
        require(
            proven_cost(program, evidence.part("proof"))[0] >= level,
            "some solution may beat S at that factor",
        )
    return Facts(margin_above=factor, margin_at_least=up_to)
