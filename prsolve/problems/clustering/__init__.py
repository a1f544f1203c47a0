"""Clustering: k-means with free or discrete centres, k-median, k-center and facility location."""

from prsolve.core.plugins import Problem

KMEANS = Problem(
    name="kmeans",
    family="clustering",
    accepts=("points",),
    options=("k",),
    build=f"{__name__}.from_data:build_means",
    checker="prsolve.check.clustering.checker:MeansChecker",
    margins=f"{__name__}.resilience.means:MeansMargins",
    model=f"{__name__}.models:peng_wei_model",
    plot=f"{__name__}.plot:plot",
    smoothing=f"{__name__}.smoothing:SMOOTHING",
    generators={
        "kmeans": f"{__name__}.generators:kmeans",
        "lloyd-trap": f"{__name__}.worst_case:lloyd_trap",
    },
)


def _with_sites(name: str, option: str, module: str) -> Problem:
    """A problem whose centres come from a finite set."""
    return Problem(
        name=name,
        family="clustering",
        accepts=("points", "matrix"),
        options=(option, "distance"),
        build=f"{__name__}.from_data:build_sited",
        checker=f"prsolve.check.clustering.checker:{module.title()}Checker",
        margins=f"{__name__}.resilience.{module}:{module.title()}Margins",
        model=f"{__name__}.models:linear_model",
        plot=f"{__name__}.plot:plot",
        generators={name: f"{__name__}.generators:{name.replace('-', '_')}"},
    )


KMEANS_DISCRETE = _with_sites("kmeans-discrete", "k", "median")
KMEDIAN = _with_sites("kmedian", "k", "median")
KCENTER = _with_sites("kcenter", "k", "center")
FACILITY = _with_sites("facility", "opening_costs", "facility")
