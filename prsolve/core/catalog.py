"""The built-in problems. Their parts are only named here, so `verify` loads no solver's package."""

from prsolve.core.plugins import Problem


def _problem(
    name: str,
    family: str,
    *,
    accepts: tuple[str, ...],
    options: tuple[str, ...],
    suffixes: tuple[str, ...],
    checker: str,
    margins: str,
    cores: str,
    generators: dict[str, str],
    build: str = "build",
    model: str | None = "model",
    smoothing: str = "SMOOTHING",
    converts: tuple[str, ...] = (),
    vipr: bool = False,
) -> Problem:
    """Every family has the same files, so the names within them are enough."""
    check, home = f"prsolve.check.{family}", f"prsolve.problems.{family}"
    return Problem(
        name,
        family,
        accepts,
        options,
        view=f"{check}.from_data:{build}",
        checker=f"{check}.checker:{checker}",
        build=f"{home}.from_data:{build}",
        margins=f"{home}.resilience.{margins}",
        cores=f"{home}.resilience.{cores}",
        model=model and f"{home}.models:{model}",
        plot=f"{home}.plot:plot",
        smoothing=f"{home}.smoothing:{smoothing}",
        generators={key: f"{home}.{generator}" for key, generator in generators.items()},
        suffixes=suffixes,
        converts=converts,
        vipr=f"{home}.vipr:vipr_text" if vipr else None,
    )


MULTIWAY = _problem(
    "multiway",
    "multiway",
    accepts=("graph", "potts", "picture"),
    options=(
        "terminals",
        "seeds",
        "hold",
        "free_unaries",
        "contrast",
        "neighbourhood",
        "undirected",
        "colour_weight",
        "mask",
        "spacing",
    ),
    suffixes=(".stp",),
    checker="MultiwayChecker",
    margins="margins:MultiwayMargins",
    cores="cores:MultiwayCores",
    generators={"multiway": "generators:planted", "multiway-fractional": "generators:fractional"},
)

_GRAPHS = {
    "maxcut": "generators:planted",
    "maxcut-random": "generators:random_graph",
    "maxcut-torus": "generators:torus",
    "flip-exponential": "worst_case:flip_exponential",
}
MAXCUT, QUBO, ISING = (
    _problem(
        name,
        "maxcut",
        accepts=("graph",) if name == "maxcut" else ("graph", "quadratic"),
        options=("hold", "maximize", "undirected") if name == "maxcut" else ("hold", "maximize"),
        suffixes=(".csv", ".mc", ".gset"),
        checker="MaxCutChecker",
        margins="margins:MaxCutMargins",
        cores="cores:MaxCutCores",
        generators=_GRAPHS if name == "maxcut" else {name: f"generators:planted_{name}"},
        smoothing="SMOOTHING" if name == "maxcut" else "MODEL_SMOOTHING",
    )
    for name in ("maxcut", "qubo", "ising")
)

TSP = _problem(
    "tsp",
    "tsp",
    accepts=("points", "matrix"),
    converts=("graph",),
    options=("distance", "path", "first", "last", "hold", "ranges", "undirected"),
    suffixes=(".tsp", ".csv"),
    checker="TspChecker",
    margins="margins:TourMargins",
    cores="cores:TourCores",
    generators={
        "tsp": "generators:planted",
        "tsp-curve": "generators:curve",
        "tsp-uniform": "generators:uniform",
        "two-opt-exponential": "worst_case:two_opt_exponential",
        "two-opt-trap": "worst_case:two_opt_trap",
    },
)

_OF_POINTS = ("distance", "weights", "standardize", "hold", "ranges")

KMEANS = _problem(
    "kmeans",
    "clustering",
    accepts=("points",),
    options=("k", *_OF_POINTS),
    suffixes=(".csv", ".npy"),
    checker="MeansChecker",
    margins="means:MeansMargins",
    cores="means_cores:MeansCores",
    generators={
        "kmeans": "generators:kmeans",
        "lloyd-trap": "worst_case:lloyd_trap",
        "lloyd-exponential": "worst_case:lloyd_exponential",
    },
    build="build_means",
    model="peng_wei_model",
)

_WITH_SITES = ("kmeans-discrete", "kmedian", "kcenter", "facility")
KMEANS_DISCRETE, KMEDIAN, KCENTER, FACILITY = (
    _problem(
        name,
        "clustering",
        accepts=("points", "matrix"),
        options=("opening_costs" if name == "facility" else "k", "sites", *_OF_POINTS),
        suffixes=(".csv",) if name == "facility" else (".csv", ".npy"),
        checker="CenterChecker" if name == "kcenter" else "MedianChecker",
        margins="sited:SitedMargins",
        cores="radius_cores:RadiusCores" if name == "kcenter" else "sum_cores:SumCores",
        generators={name: f"generators:{name.replace('-', '_')}"},
        build="build_sited",
        model="linear_model",
        smoothing="SITED_SMOOTHING",
    )
    for name in _WITH_SITES
)

MILP = _problem(
    "milp",
    "milp",
    accepts=("model",),
    options=("maximize", "watch", "uncertain", "ranges"),
    suffixes=(".lp",),
    checker="MilpChecker",
    margins="margins:MilpMargins",
    cores="cores:MilpCores",
    generators={"milp": "generators:planted"},
    model=None,
    vipr=True,
)
