"""Plan four quarters of production and delivery, and ask which decisions survive wrong costs."""

import pyomo.environ as pyo

import prsolve

QUARTERS = [1, 2, 3, 4]
# Capacity per quarter, the yearly lease, the cost of running a quarter, and the cost per pallet.
PLANTS = {
    "Leeds": (420, 9000, 1500, 21),
    "Derby": (300, 5200, 1100, 24),
    "Perth": (260, 6100, 900, 23),
    "Truro": (380, 9800, 1600, 26),
}
DEMAND = {"North": (90, 140, 210, 120), "Midlands": (150, 170, 260, 190), "South": (110, 160, 240, 130)}
FREIGHT = {"Leeds": (4, 5, 9), "Derby": (7, 2, 6), "Perth": (3, 11, 15), "Truro": (16, 9, 4)}
STORAGE = 2.5


def plan() -> pyo.ConcreteModel:
    m = pyo.ConcreteModel()
    m.open = pyo.Var(list(PLANTS), domain=pyo.Binary)
    m.run = pyo.Var(list(PLANTS), QUARTERS, domain=pyo.Binary)
    m.make = pyo.Var(list(PLANTS), QUARTERS, domain=pyo.NonNegativeReals)
    m.stock = pyo.Var(list(PLANTS), QUARTERS, bounds=(0, 150))
    m.ship = pyo.Var(list(PLANTS), list(DEMAND), QUARTERS, domain=pyo.NonNegativeReals)

    @m.Constraint(list(PLANTS), QUARTERS)
    def leased(m, plant, quarter):
        return m.run[plant, quarter] <= m.open[plant]

    @m.Constraint(list(PLANTS), QUARTERS)
    def capacity(m, plant, quarter):
        return m.make[plant, quarter] <= PLANTS[plant][0] * m.run[plant, quarter]

    @m.Constraint(list(PLANTS), QUARTERS)
    def balance(m, plant, quarter):
        carried = m.stock[plant, quarter - 1] if quarter > 1 else 0
        return carried + m.make[plant, quarter] == sum(m.ship[plant, :, quarter]) + m.stock[plant, quarter]

    @m.Constraint(list(DEMAND), QUARTERS)
    def delivered(m, region, quarter):
        return sum(m.ship[:, region, quarter]) == DEMAND[region][quarter - 1]

    cost = STORAGE * sum(m.stock.values())
    for plant, (_, lease, running, per_pallet) in PLANTS.items():
        cost += lease * m.open[plant] + running * sum(m.run[plant, :]) + per_pallet * sum(m.make[plant, :])
        cost += sum(rate * sum(m.ship[plant, region, :]) for region, rate in zip(DEMAND, FREIGHT[plant]))
    m.cost = pyo.Objective(expr=cost)
    return m


if __name__ == "__main__":
    model = plan()
    result = prsolve.certify(model, error="5%", watch="open[*]")
    result.load_into(model)
    print("lease:", [plant for plant in PLANTS if model.open[plant].value], "for a cost of", model.cost())
    print(f"with costs off by 5%, at most {result.regret.upper} above the best plan ({result.regret.proof})")
    print("safe:", result.core.stable, "can change:", result.core.fragile)
