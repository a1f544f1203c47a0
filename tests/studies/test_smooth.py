import csv
from itertools import permutations, product

import numpy as np
import pandas as pd
import pytest
from scipy import stats

import prsolve
from prsolve.core.smoothing import smoothing_of
from prsolve.problems.tsp.smoothing import SMOOTHING as TOURS
from prsolve.studies.smooth.estimates import mean_of, power_law
from prsolve.studies.smooth.trials import Draw

QUICK = {"bound_time": 0, "jobs": 1}


def test_the_interval_of_a_mean_is_students():
    values = [3, 9, 4, 4, 7]
    assert mean_of(values).interval == pytest.approx(stats.t.interval(0.95, 4, 5.4, stats.sem(values)))
    assert mean_of([3]).interval == (None, None)


def test_intervals_of_exponents_cover_the_truth_95_times_in_100():
    rng = np.random.default_rng(0)
    factors = np.array(list(product([10, 20, 40], [1, 10])), float)
    covered = []
    for _ in range(600):
        means = [mean_of((n**1.5 / x**0.5 * rng.gamma(10, size=8)).tolist()) for n, x in factors]
        intervals = [estimate.interval for estimate in power_law(factors, means).exponents]
        covered.append([low <= truth <= high for (low, high), truth in zip(intervals, (1.5, -0.5))])
    assert np.mean(covered, axis=0) == pytest.approx([0.95, 0.95], abs=0.025)
    assert power_law(factors[::2], means[::2]).exponents[1] is None
    assert power_law(factors[[0, 3]], [means[0], means[3]]).exponents == [None, None]


def test_a_sweep_has_a_row_per_size_noise_rule_and_repeat(cli, tmp_path):
    sweep = "-n", "20,40,80", "--sigma", "0.1,0.01", "--pivot", "first,best", "--init", "random,greedy"
    quick = "--repeats", 4, "--bound-time", 0, "--jobs", 1
    answer = cli("smooth", "tsp-uniform", *sweep, *quick, "--csv", tmp_path / "rows.csv", "--json")
    rows = pd.read_csv(tmp_path / "rows.csv")
    assert len(rows) == len(answer["rows"]) == 3 * 2 * 2 * 2 * 4 and set(rows.status) == {"converged"}
    means = rows.groupby(["pivot", "init", "n", "sigma"]).steps.mean()
    for cell in answer["summary"]:
        assert cell["steps"] == means[cell["pivot"], cell["init"], cell["n"], cell["sigma"]]
        assert cell["steps_low"] <= cell["steps"] <= cell["steps_high"]
    assert means["best", "greedy"].sum() < means["best", "random"].sum() < means["first", "random"].sum()
    assert rows.delta_min.notna().tolist() == (rows.n < 80).tolist()
    assert not (rows.delta_min > rows.smallest_improvement * (1 + 1e-6)).any()

    cells = means["best", "random"].reset_index()
    wanted = {"pivot": "best", "init": "random", "measure": "steps"}
    fits = {fit["variable"]: fit["exponent"] for fit in answer["fits"] if wanted.items() <= fit.items()}
    slopes = [np.polyfit(np.log(x), np.log(cells.steps), 1)[0] for x in (cells.n, 1 / cells.sigma)]
    assert [fits["n"], fits["1/sigma"]] == pytest.approx(slopes)


def test_a_row_depends_on_the_seed_and_not_on_the_rest_of_the_sweep():
    def steps(seed, **sweep):
        rows = prsolve.smooth("tsp-uniform", init="random", seed=seed, **sweep, **QUICK).rows
        return [(row.steps, row.objective) for row in rows if (row.n, row.sigma) == (30, 0.1)][:3]

    alone = steps(0, n=30, sigma=0.1, repeats=3)
    assert len(set(alone)) == 3
    assert steps(0, n=[10, 30], sigma=[0.01, 0.1], repeats=5) == alone != steps(1, n=30, sigma=0.1, repeats=3)


@pytest.mark.parametrize(("noise", "amount"), [("sigma", 0.3), ("phi", 1.0)])
def test_the_ratio_is_the_worst_local_optimum_over_the_true_optimum(noise, amount):
    instance = prsolve.generate("tsp-uniform", 7)
    analysis = prsolve.smooth(
        instance, init="random", starts=30, repeats=4, bound_time=20, jobs=1, **{noise: amount}
    )
    for row in analysis.rows:
        rng = Draw(noise, amount, 0, row.repeat).rng(7)
        perturbed = TOURS.perturbed(TOURS.scaled(instance, noise, None), noise, amount, rng)
        optimum = float(min(perturbed.evaluate(np.array([0, *rest])) for rest in permutations(range(1, 7))))
        assert (row.reference, row.reference_is) == (pytest.approx(optimum), "optimum")
        assert row.ratio == pytest.approx(row.objective / optimum)
    assert analysis.summary[0].worst_ratio == max(row.ratio for row in analysis.rows) > 1.001


def test_the_ratio_of_a_cut_is_at_least_one_too():
    rows = prsolve.smooth("maxcut-random", n=14, phi=1, starts=5, repeats=3, bound_time=20, jobs=1).rows
    assert [row.ratio for row in rows] == pytest.approx([row.reference / row.objective for row in rows])
    assert max(row.ratio for row in rows) > 1


def test_the_trap_survives_noise_with_a_ratio_of_order_one_over_sigma_squared():
    sweep = {"n": 24, "sigma": [0.001, 0.003, 0.01], "options": {"separation": 1e5}, "repeats": 4}
    analysis = prsolve.smooth("lloyd-trap", solver="lloyd,lazy-lloyd", bound_time=20, jobs=1, **sweep)
    fitted = [fit.exponent for fit in analysis.fits if fit.measure == "ratio"]
    assert fitted == pytest.approx([2, 2], abs=0.2)


def test_lin_kernighan_stops_at_its_first_local_optimum():
    sweep = {"n": 100, "sigma": 0.01, "init": "random", "repeats": 3}
    two_opt, deep = prsolve.smooth("tsp-uniform", solver="two-opt,lin-kernighan", **sweep, **QUICK).summary
    assert (deep.runs, deep.stopped, deep.failed) == (3, 0, 0)
    assert 10 < deep.steps < 1000 and deep.pivot is None and two_opt.pivot == "first"


def test_runs_cut_short_are_marked_and_not_fitted(cli):
    arguments = (
        "smooth",
        "flip-exponential",
        "-n",
        "12,20,28",
        "--phi",
        "inf",
        "--max-steps",
        100,
        "--bound-time",
        0,
    )
    answer = cli(*arguments, "--repeats", 1, "--json")
    assert [(row["steps"], row["status"]) for row in answer["rows"]] == [
        (14, "converged"),
        (50, "converged"),
        (100, "stopped"),
    ]
    assert answer["fits"][0]["exponent"] == pytest.approx(np.log(50 / 14) / np.log(20 / 12))
    assert "at least 100 at φ = inf" in cli(*arguments).stdout


def test_exponential_growth_is_not_passed_off_as_a_power_law():
    analysis = prsolve.smooth("flip-exponential", n=[12, 36, 60], phi="inf", repeats=1, **QUICK)
    assert "follows no power law" in analysis.findings[0]


def test_a_given_start(write, tmp_path):
    prsolve.generate("flip-exponential", 20, output=tmp_path / "worst.txt")
    start = write("start.txt", "0\n1\n" * 10)
    analysis = prsolve.smooth(
        tmp_path / "worst.txt", problem="maxcut", phi=1e9, start=start, repeats=2, **QUICK
    )
    assert [(row.steps, row.init) for row in analysis.rows] == [(50, None)] * 2


def test_a_store_saves_the_runs_that_it_has(tmp_path):
    sweep = {"n": 20, "phi": 10, "store": tmp_path / "store", "csv": tmp_path / "rows.csv", **QUICK}
    first = prsolve.smooth("flip-exponential", repeats=2, **sweep)
    assert prsolve.smooth("flip-exponential", repeats=3, **sweep).rows[:2] == first.rows
    assert len((tmp_path / "store").read_text().splitlines()) == 1 + 3 * 2  # a search and Δmin per repeat
    assert [
        row["repeat"] for row in csv.DictReader((tmp_path / "rows.csv").read_text().splitlines())
    ] == list("012")


@pytest.mark.parametrize(
    ("source", "reading"),
    [
        (np.zeros((1, 2)), {"problem": "tsp", "sigma": [0, 0.1]}),
        (np.ones((5, 2)), {"problem": "tsp", "phi": ["inf", 2]}),
        (np.array([[0.0], [1.0]]), {"problem": "kmeans", "k": 2, "sigma": [0, 0.1]}),
        (np.zeros((3, 3)), {"problem": "maxcut", "format": "adjacency", "phi": ["inf", 1]}),
    ],
)
def test_degenerate_instances(source, reading, tmp_path):
    analysis = prsolve.smooth(source, repeats=2, jobs=1, html=tmp_path / "page.html", **reading)
    assert [(row.status, row.note) for row in analysis.rows] == [("converged", None)] * 4
    assert analysis.summary[0].steps == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("tsp -n 9", "give either --sigma"),
        ("tsp -n 9 --sigma 1 --phi 1", "give either --sigma"),
        ("tsp --sigma 1", "needs its sizes"),
        ("tsp -n nine --sigma 1", "whole numbers"),
        ("tsp -n 9 --sigma -1", "sigma must be from 0"),
        ("tsp -n 9 --sigma nan", "sigma must be a finite number"),
        ("tsp -n 9 --phi 0.9", "phi must be at least 1"),
        ("tsp -n 9 --sigma 1 --pivot worst", "option pivot must be"),
        ("tsp -n 9 --sigma 1 --solver exact", "smooth studies heuristics"),
        ("tsp -n 9 --sigma 1 --distance EUC_2D", "in the unit cube"),
        ("tsp -n 9 --sigma 1 --terminals 1,2", "--terminals does not apply"),
        ("tsp -n 9 --sigma 1 --starts 0", "starts must be"),
        ("lloyd-trap -n 9 --sigma 1 --pivot best", "has an option 'pivot'"),
        ("lloyd-trap -n 9 --phi 1", "perturbed with --sigma"),
        ("lloyd-trap -n 3 --sigma 1", "3 ≤ k < n"),
        ("flip-exponential -n 3 --phi 1", "8 per level"),
        ("multiway -n 9 --sigma 1", "perturbed with --phi"),
        ("kmedian -n 9 --phi 1", "use --sigma"),
        ("two-opt-exponential -n 7 --sigma 1", "8, 16, 24"),
        ("two-opt-trap -n 7 --phi 1", "8, 18, 32"),
        ("lloyd-exponential -n 7 --sigma 1", "7 per gadget"),
        ("tps -n 9 --sigma 1", "no such file or family"),
    ],
)
def test_bad_usage_is_refused_before_any_run(arguments, message, cli):
    assert message in cli("smooth", *arguments.split(), status=2).stderr


@pytest.mark.parametrize(
    ("family", "noise", "solver"),
    [
        ("multiway", "phi", "flip"),
        ("ising", "phi", "flip"),
        ("qubo", "phi", "flip"),
        ("kmedian", "sigma", "swap"),
        ("facility", "phi", "swap"),
        ("milp", "phi", "local-search"),
    ],
)
def test_every_problem_is_smoothed(family, noise, solver):
    instance, none = prsolve.generate(family, 12), {"phi": np.inf, "sigma": 0}[noise]
    rows = prsolve.smooth(instance, repeats=2, bound_time=20, jobs=1, **{noise: [none, 2]}).rows
    assert {(row.solver, row.status, row.reference_is) for row in rows} == {(solver, "converged", "optimum")}
    optimum = prsolve.solve(instance).objective
    assert [row.reference for row in rows[:2]] == pytest.approx([optimum] * 2)
    assert len({optimum, rows[2].reference, rows[3].reference}) == 3


def test_a_matrix_of_distances_stays_symmetric_under_noise_of_density_phi():
    upper = np.triu(np.random.default_rng(0).integers(1, 201, (40, 40)), 1)
    instance = prsolve.read(upper + upper.T, problem="kmedian", k=3, format="matrix")
    drawn = smoothing_of("kmedian").perturbed(instance, "phi", 10, np.random.default_rng(0)).entries.floats()
    assert (drawn == drawn.T).all() and not drawn.diagonal().any()
    noise = (drawn - 0.9 * upper)[upper > 0] / upper.max()
    assert (noise.min(), noise.max()) == pytest.approx((0, 0.1), abs=0.002)


def test_a_heuristic_that_the_problem_does_not_name_is_studied_too():
    analysis = prsolve.smooth("tsp-uniform", n=12, sigma=0.1, solver="or-opt", repeats=2, jobs=1)
    assert [row.status for row in analysis.rows] == ["converged"] * 2 and analysis.summary[0].ratio >= 1


def test_the_tail_counts_the_runs_and_lies_below_the_chapters_bound(tmp_path):
    analysis = prsolve.smooth("maxcut-torus", n=16, phi=2, repeats=30, html=tmp_path / "page.html", **QUICK)
    steps = np.array([row.steps for row in analysis.rows])
    assert [point.steps for point in analysis.tails] == sorted(set(steps))
    for point in analysis.tails:
        reached = int((steps >= point.steps).sum())
        assert point.share == reached / 30 <= point.bound
        assert point.share_high == pytest.approx(stats.binomtest(reached, 30).proportion_ci().high)
    assert f"below 1 from t = {2**4 * 16 * 32 * 2}." in analysis.findings[0]
    assert "The tail of the number of steps" in (tmp_path / "page.html").read_text()
