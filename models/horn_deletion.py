"""Min 2-Horn deletion: the lightest clauses to give up, each of two literals of which at most one is positive."""

import pyomo.environ as pyo

import prsolve

# The literal 2 says that the second statement is true, and -2 that it is false.
clauses = {(1,): 9, (2,): 4, (-1, 3): 7, (-2, 4): 6, (-3, -4): 8, (-3, 5): 2, (-5,): 3, (-1, -2): 1}
numbered = dict(enumerate(clauses))

model = pyo.ConcreteModel()
model.true = pyo.Var(range(1, 6), domain=pyo.Binary)
model.deleted = pyo.Var(list(numbered), domain=pyo.Binary)
model.met = pyo.Constraint(
    list(numbered),
    rule=lambda m, c: m.deleted[c] + sum(m.true[x] if x > 0 else 1 - m.true[-x] for x in numbered[c]) >= 1,
)
model.weight = pyo.Objective(expr=sum(clauses[clause] * model.deleted[c] for c, clause in numbered.items()))

result = prsolve.certify(model, watch="deleted")
result.load_into(model)
print(
    "give up:",
    [clause for c, clause in numbered.items() if model.deleted[c].value],
    "weighing",
    result.objective,
)
print(f"the threshold is {result.threshold.exact} ({result.proof})")
