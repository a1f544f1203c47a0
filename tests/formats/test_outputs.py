"""An output's extension never promises what the file does not hold."""

import pytest

import prsolve


@pytest.mark.parametrize("name", ["out.xlsx", "out.parquet", "out.geojson", "out.png", "out.npy.gz"])
@pytest.mark.parametrize("problem", ["multiway", "qubo", "tsp", "kmeans", "facility"])
def test_a_foreign_extension_is_refused_before_any_work(problem, name, tmp_path):
    instance, path = prsolve.generate(problem, 12), tmp_path / name
    for command in (prsolve.solve, prsolve.certify):
        with pytest.raises(prsolve.InputError, match=name):
            command(instance, solver="no such solver", output=path)
    with pytest.raises(prsolve.InputError, match=name):
        prsolve.generate(problem, -1, output=path)
    assert not path.exists()


def test_certify_writes_no_table_under_the_name_of_json(tmp_path):
    with pytest.raises(prsolve.InputError, match="cannot write .json"):
        prsolve.certify(prsolve.generate("tsp", 8), output=tmp_path / "core.json")


@pytest.mark.parametrize("name", ["best", "best.sol", "best.7", "best.TOUR", "best.csv.gz"])
def test_plain_names_still_hold_a_tour(name, tmp_path):
    result = prsolve.solve(prsolve.generate("tsp", 6), output=tmp_path / name)
    assert (result.instance.parse_solution(tmp_path / name) == result.raw_solution).all()
