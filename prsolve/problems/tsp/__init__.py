"""The symmetric travelling salesman problem."""

from prsolve.core.plugins import Problem

TSP = Problem(
    name="tsp",
    family="tsp",
    accepts=("points", "matrix"),
    options=("distance",),
    build=f"{__name__}.from_data:build",
    checker="prsolve.check.tsp.checker:TspChecker",
    margins=f"{__name__}.resilience.margins:TourMargins",
    model=f"{__name__}.models:model",
    plot=f"{__name__}.plot:plot",
    smoothing=f"{__name__}.smoothing:SMOOTHING",
    generators={
        "tsp": f"{__name__}.generators:planted",
        "tsp-curve": f"{__name__}.generators:curve",
        "tsp-uniform": f"{__name__}.generators:uniform",
    },
)
