"""Multiway cut: the cheapest set of edges that separates the terminals."""

from prsolve.core.plugins import Problem

MULTIWAY = Problem(
    name="multiway",
    family="multiway",
    accepts=("graph", "potts", "picture"),
    options=("terminals", "seeds", "hold", "free_unaries", "contrast", "neighbourhood"),
    build=f"{__name__}.from_data:build",
    checker="prsolve.check.multiway.checker:MultiwayChecker",
    margins=f"{__name__}.resilience.margins:MultiwayMargins",
    model=f"{__name__}.models:model",
    plot=f"{__name__}.plot:plot",
    generators={
        "multiway": f"{__name__}.generators:planted",
        "multiway-fractional": f"{__name__}.generators:fractional",
    },
)
