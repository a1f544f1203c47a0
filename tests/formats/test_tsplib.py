import random

import numpy as np
import pytest

import prsolve
from prsolve.core.distances import distance_named
from prsolve.core.errors import InputError
from tests.mutation import damaged

MATRIX = np.array([[0, 1, 2, 3], [1, 0, 4, 5], [2, 4, 0, 6], [3, 5, 6, 0]])
LAYOUTS = {
    "FULL_MATRIX": "9999 1 2 3 1 9999 4\n5 2 4 9999 6 3 5 6 9999",
    "UPPER_ROW": "1 2 3 4 5 6",
    "LOWER_COL": "1 2 3\n4 5\n6",
    "LOWER_ROW": "1 2 4 3 5 6",
    "UPPER_COL": "1\n2 4\n3 5 6",
    "UPPER_DIAG_ROW": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_COL": "0 1 2 3 0 4 5 0 6 0",
    "LOWER_DIAG_ROW": "0 1 0 2 4 0 3 5 6 0",
    "UPPER_DIAG_COL": "0 1 0 2 4 0 3 5 6 0",
}
SQUARE = (
    "NAME : square\nCOMMENT: a\nCOMMENT: b\nTYPE : TSP (made up)\nDIMENSION : 4 \nEDGE_WEIGHT_TYPE : EUC_2D\n"
    "NODE_COORD_SECTION\n001 0 0\n3 3.0e+01 40\n 2 30 0\n4 0 40\n"
)


def explicit(layout, numbers, size=4):
    header = f"TYPE: TSP\nDIMENSION: {size}\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: {layout}\n"
    return f"{header}EDGE_WEIGHT_SECTION\n{numbers}\nDISPLAY_DATA_SECTION\n1 5 5\n EOF\n"


@pytest.mark.parametrize("layout", LAYOUTS)
def test_every_layout(layout, write):
    assert (prsolve.read(write("a.tsp", explicit(layout, LAYOUTS[layout]))).matrix.floats() == MATRIX).all()


@pytest.mark.parametrize(
    ("name", "one", "other", "expected"),
    [
        ("EUC_2D", (0, 0), (1.5, 2), 3),
        ("EUC_3D", (0, 0, 0), (1, 1, 1), 2),
        ("CEIL_2D", (0, 0), (1, 1), 2),
        ("MAN_2D", (0, 0), (1.2, -1.3), 3),
        ("MAN_3D", (0, 0, 0), (1, 1, 1.4), 3),
        ("MAX_2D", (0, 0), (1.2, -2.5), 3),
        ("MAX_3D", (0, 0, 0), (1, 7.4, 2), 7),
        ("ATT", (0, 0), (10, 0), 4),
        ("ATT", (0, 0), (30, 10), 10),
        ("GEO", (0, 0), (0, 1), 112),
        ("GEO", (0, -0.30), (0, 0.30), 112),  # degrees are truncated toward zero
        ("GEO", (0, 0), (0, 0.90), 167),  # 90 minutes
        ("great-circle", (0, 179.5), (0, -179.5), 111.19508),
        ("haversine", (90, 0), (-90, 17), 20015.114),
        ("squared", (0.5, 0), (0, 1), 1.25),
    ],
)
def test_distances(name, one, other, expected):
    assert distance_named(name).between(np.array(one, float), np.array(other, float)) == pytest.approx(
        expected
    )


@pytest.mark.parametrize(
    "text",
    [SQUARE, SQUARE.replace("\n", "\r"), SQUARE.replace("\n", "\r\n") + " EOF", "\ufeff" + SQUARE.lower()],
)
def test_headers_as_they_come(text, write):
    result = prsolve.solve(write("square", text))
    assert (result.problem, result.objective, result.solution) == ("tsp", 140, ["1", "2", "3", "4"])


def test_fixed_edges_and_another_distance(write):
    path = write("a.tsp", SQUARE + "FIXED_EDGES_SECTION\n1 3\n-1\nEOF\n")
    assert prsolve.solve(path).objective == 160
    assert prsolve.solve(path, distance="manhattan").objective == 200
    with pytest.raises(InputError, match="fixed edge 1-3"):
        prsolve.solve(path, start=[1, 2, 3, 4])


@pytest.mark.parametrize(
    ("text", "message"),
    [
        (SQUARE.replace("4 0 40\n", ""), "line 5: 4 cities are declared, but 3"),
        (SQUARE.replace(": 4", ": 99999999999"), "line 5: DIMENSION"),
        (SQUARE.replace("4 0 40", "5 0 40"), "line 11: city 5"),
        (SQUARE.replace("4 0 40", "0 0 40"), "line 11: city 0"),
        (SQUARE.replace("4 0 40", "2 0 40"), "line 11: city 2 is listed twice"),
        (SQUARE.replace("4 0 40", "4 nan 40"), "line 11: .*not a finite"),
        (SQUARE.replace("4 0 40", "4 0"), "line 11"),
        (SQUARE.replace("EUC_2D", "XRAY1"), "line 6: EDGE_WEIGHT_TYPE"),
        (SQUARE.replace("TSP (", "CVRP ("), "line 4: this is a vehicle routing"),
        (SQUARE + "FIXED_EDGES_SECTION\n1 2\n2 3\n3 1\n-1", "not a tour"),
        (SQUARE + "FIXED_EDGES_SECTION\n1 2\n1 3\n1 4\n-1", "more than two"),
        (explicit("UPPER_ROW", "1 2 3", 10**6), "needs 499999500000 distances"),
        (explicit("UPPER_ROW", "1 2 3\n-4 5 6"), "line 7: the distance -4 is negative"),
        ("TYPE: TOUR\nTOUR_SECTION\n1\n-1\n", "this is a tour"),
    ],
)
def test_faults_are_located(text, message, write):
    with pytest.raises(InputError, match=f"a.tsp.*{message}"):
        prsolve.read(write("a.tsp", text))


def test_damaged_files_give_an_instance_or_a_message(write):
    rng, read = random.Random(0), 0
    for text in [
        SQUARE + "FIXED_EDGES_SECTION\n1 3\n-1\n",
        explicit("UPPER_ROW", LAYOUTS["UPPER_ROW"]),
    ] * 300:
        try:
            read += prsolve.read(write("a.tsp", damaged(text.encode(), rng)), format="tsplib").size == 4
        except InputError as error:
            assert "a.tsp" in str(error)
    assert 0 < read < 600


@pytest.mark.parametrize(
    "text",
    [
        "TOUR_SECTION\n2 1\n3 4\n-1\n-1\n",
        "2\n1\n3\n4\n2\n",
        "2, 1, 3, 4",
        "Route 7\nStop;City\n1;2\n2;1\n\n3;3\n4;4\n",
    ],
)
def test_tours_as_they_come(text, write):
    assert prsolve.read(write("a.tsp", SQUARE)).parse_solution(write("tour", text)).tolist() == [1, 0, 2, 3]


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("1\n2\n2\n4\n", "line 3: the city 2 is visited twice"),
        ("1 2 4", "misses the city 3"),
        ("1\n9", "line 2"),
    ],
)
def test_bad_tours(text, message, write):
    with pytest.raises(InputError, match=message):
        prsolve.read(write("a.tsp", SQUARE)).parse_solution(write("tour", text))


@pytest.mark.parametrize("suffix", [".tour", ".csv", ".txt", ".json", ".npy"])
def test_named_tours_read_back(suffix, write, tmp_path):
    table = (
        'city,lat,lon\n007,48.9,2.4\nNA,52.5,13.4\n"Zoë, Ost",41.9,12.5\n=1+1,40.4,-3.7\nNew York,40.7,-74\n'
    )
    output = tmp_path / f"tour{suffix}"
    result = prsolve.solve(write("cities.csv", table), problem="tsp", output=output)
    assert result.input.distance == "great-circle"
    assert sorted(result.solution) == ["007", "=1+1", "NA", "New York", "Zoë, Ost"]
    assert (result.instance.parse_solution(output) == result.raw_solution).all()


@pytest.mark.parametrize(
    ("family", "options", "name"),
    [
        ("tsp", {}, "a.tsp"),
        ("tsp", {}, "a.csv"),
        ("tsp-curve", {}, "a.tsp.gz"),
        ("tsp-uniform", {}, "a.csv"),
        ("tsp-uniform", {"distance": "sqeuclidean"}, "a.tsp"),
    ],
)
def test_instances_read_back(family, options, name, tmp_path):
    instance = prsolve.generate(family, 15, options=options, output=tmp_path / name)
    assert prsolve.read(tmp_path / name, problem="tsp").digest == instance.digest
