"""A quick sample of the published values, in every family."""

import csv

import pytest

import prsolve

SAMPLE = [
    ("multiway/net_email_k3.stp.gz", "multiway", 3, True),
    ("multiway/net_power_k8.stp.gz", "multiway", 8, True),
    ("multiway/potts_denoise64_k5.stp.gz", "multiway", 5, True),
    ("maxcut/be100.1.sparse.mc", "maxcut", None, False),
    ("maxcut/be120.3.1.sparse.mc", "maxcut", None, False),
    ("tsp/att48.tsp", "tsp", None, True),
    ("tsp/bays29.tsp", "tsp", None, True),
    ("tsp/burma14.tsp", "tsp", None, True),
    ("tsp/ch150.tsp", "tsp", None, True),
    ("kmeans/iris.txt", "kmeans", 3, False),
    ("kmedian/pmed1.txt", "kmedian", 5, True),
    ("tsp/pr226.tsp", "kcenter", 10, True),
    ("facility/cap71.txt", "facility", None, True),
]


@pytest.mark.parametrize(("name", "problem", "k", "proven"), SAMPLE)
def test_published_value(name, problem, k, proven, instances):
    with (instances / "known.csv").open() as file:
        wanted = name, problem, str(k or ""), "optimal"
        (value,) = (
            float(row["value"])
            for row in csv.DictReader(file)
            if (row["file"], row["problem"], row["k"], row["kind"]) == wanted
        )
    reading = {"problem": problem, "k": None if problem == "multiway" else k}
    result = prsolve.solve(instances / name, time_limit=60 if proven else 2, **reading)
    assert result.objective == pytest.approx(value, rel=1e-6)
    assert (result.status == "optimal" or not proven) and result.proof == "verified"
    assert prsolve.verify(instances / name, result.certificate)
