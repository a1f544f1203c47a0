"""Max-Cut with signed weights, and the QUBO and Ising models that are the same problem."""

from dataclasses import replace

from prsolve.core.plugins import Problem

PROBLEMS = ("maxcut", "qubo", "ising")

MAXCUT = Problem(
    name="maxcut",
    family="maxcut",
    accepts=("graph",),
    options=("maximize",),
    build=f"{__name__}.from_data:build_maxcut",
    checker="prsolve.check.maxcut.checker:MaxCutChecker",
    margins=f"{__name__}.resilience.margins:MaxCutMargins",
    model=f"{__name__}.models:model",
    plot=f"{__name__}.plot:plot",
    smoothing=f"{__name__}.smoothing:SMOOTHING",
    generators={
        "maxcut": f"{__name__}.generators:planted",
        "maxcut-random": f"{__name__}.generators:random_graph",
        "maxcut-torus": f"{__name__}.generators:torus",
        "flip-exponential": f"{__name__}.worst_case:flip_exponential",
    },
)

QUBO, ISING = (
    replace(
        MAXCUT,
        name=name,
        accepts=("graph", "quadratic"),
        build=f"{__name__}.from_data:build_quadratic",
        smoothing=None,
        generators={name: f"{__name__}.generators:planted_{name}"},
    )
    for name in PROBLEMS[1:]
)
