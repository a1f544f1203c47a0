"""Ordinary inputs that are easy to misread, each with its right value."""

from pathlib import Path

import networkx as nx
import numpy as np
import pandas as pd
import pytest

import prsolve
from prsolve.core.errors import InputError

CASES, EXPORTS = (Path(__file__).parent / name for name in ("cases", "exports"))
TSP, TWO_MEDIANS = {"problem": "tsp"}, {"problem": "kmedian", "k": 2}
CUT = {"terminals": "Berlin,Essen,Ulm"}


def proven(path, **options):
    result = prsolve.solve(path, **options)
    assert result.status == "optimal"
    assert prsolve.verify(path, result.certificate)
    return result.objective


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        ("router-table.json", TSP, 59),
        ("legs.csv", TSP, 59),
        ("triangle.csv", TSP, 59),
        ("stops.csv", TSP, 331.892),
        ("stops.csv", {**TSP, "distance": "great-circle"}, 331.892),
        ("north.csv", TWO_MEDIANS, 111.346),
        ("clients-square.csv", {"problem": "kmedian", "k": 1, "format": "matrix"}, 50),
        ("clients-tall.csv", {**TWO_MEDIANS, "format": "matrix"}, 33),
        ("towns.csv", TWO_MEDIANS, 1600),
        ("fixed-edges.tsp", {}, 160),
        ("object-id.csv", {"problem": "kmeans", "k": 2}, 8 / 3),
        ("log-model.LG", {}, -6.5),
        ("flow.max", {}, 5),
        ("cities.csv", {**TSP, "columns": "lon,lat", "distance": "great-circle"}, 6040.285),
        ("hash-names.csv", TSP, 30.5057),
        ("total-colon.csv", TWO_MEDIANS, 499.009),
        ("currency.csv", TWO_MEDIANS, 499.009),
        ("id-first-edges.csv", {"problem": "maxcut"}, 9),
        ("header-as-edge.csv", {"problem": "maxcut"}, 2),
        ("both-directions.csv", {"terminals": "a,c", "undirected": "once"}, 5),
        ("both-directions.csv", {"terminals": "a,c", "undirected": "sum"}, 10),
        ("edges.csv", {"seeds": CASES / "seeds-nfd.csv"}, 27),
        ("cp1252.csv", TSP, 6040.285),
        ("utf16.txt", TSP, 6040.285),
        ("trailing-note.csv", TSP, 6040.285),
        ("unit-suffix.csv", CUT, 23.75),
    ],
)
def test_a_file_gives_its_right_value(name, options, right):
    assert proven(CASES / name, **options) == pytest.approx(right, abs=6e-4)


@pytest.mark.parametrize(
    ("name", "options", "cause"),
    [
        ("bad-geo.tsp", {}, "latitude within ±90"),
        ("clients-tall.csv", TWO_MEDIANS, "--format matrix .* --format points"),
        ("mirrored.csv", {"terminals": "s,t"}, "s - a give it different ranges"),
        ("both-directions.csv", {"terminals": "a,c"}, "a - d is listed in one direction"),
        ("north.csv", {"problem": "kmeans", "k": 2}, "latitudes and longitudes"),
    ],
)
def test_a_file_is_refused_with_its_cause(name, options, cause):
    with pytest.raises(InputError, match=cause):
        prsolve.read(CASES / name, **options)


def test_hemispheres_in_the_first_row_do_not_make_it_a_header():
    cities = prsolve.read(CASES / "first-row-dirty.csv", **TSP)
    assert cities.names.all()[0] == "A" and cities.coordinates[0].tolist() == [52.5, 13.4]


def test_ten_percent_either_way_is_more_than_a_factor_of_1_1():
    verdicts = [
        prsolve.certify(CASES / "ten-percent.csv", terminals="a,c", gamma=g).verdict for g in ("1.1", "11/9")
    ]
    assert verdicts == ["resilient", "not-resilient"]


def test_verify_states_its_question_and_refuses_another():
    path = CASES / "depots.csv"
    certificate = prsolve.solve(path, problem="facility", opening_costs=1000).certificate
    assert prsolve.verify(path, certificate).question["opening_costs"] == "1000"
    assert prsolve.verify(path, certificate, opening_costs="1e3")
    assert (
        "made with --opening-costs 1000, not with 5"
        in prsolve.verify(path, certificate, opening_costs=5).reason
    )


CITIES = """
excel-german.csv excel-sep-line.csv excel-unicode.txt form-responses.csv gbif.tsv gtfs-stops.txt
hemispheres.csv pandas-index.csv qgis-xy-degrees.csv orders.xlsx
"""
PLANE = "arcgis-table.csv qgis-wkt.csv survey-grid.csv"
MATRICES = """
arcgis-od-lines.csv pandas-matrix-numbered.csv pandas-matrix.csv pandas-stacked.csv qgis-distance-matrix.csv
road-atlas.csv
"""
GRAPHS = """
cytoscape-edges.csv excel-accounting.csv excel-euros.csv gephi-edges.csv gephi-matrix.csv
networkx-capacity.graphml networkx-edgelist.txt pandas-edgelist.csv pgrouting-ways.csv
"""
FEATURES = """
crm-customers.csv numpy-savetxt.txt pandas-default-titles.csv pandas-features.csv pandas-saved-twice.csv
r-write-csv.csv r-write-table.txt
"""


@pytest.mark.parametrize(
    ("name", "options", "right"),
    [
        *((name, TSP, 6040.285) for name in CITIES.split()),
        *((name, TSP, 3050.57) for name in PLANE.split()),
        *((name, TSP, 59) for name in MATRICES.split()),
        *((name, CUT, 23.75) for name in GRAPHS.split()),
        *((name, {"problem": "kmeans", "k": 2}, 2) for name in FEATURES.split()),
        ("osrm-table.json", {**TSP, "columns": "distances"}, 59),
        ("openrouteservice.json", {**TSP, "columns": "durations"}, 59 * 60),
        ("valhalla.json", {**TSP, "columns": "time"}, 59 * 60),
        ("google-matrix.json", {**TSP, "columns": "distance"}, 59),
        ("two-sheets.xlsx", {**TSP, "sheet": "distances"}, 59),
    ],
)
def test_an_export_gives_its_right_value(name, options, right):
    assert proven(EXPORTS / name, **options) == pytest.approx(right, abs=6e-3)


@pytest.mark.parametrize(
    ("name", "cause"),
    [
        ("pandas-records.json", "JSON holds no table"),
        ("places.geojson", "JSON holds no table"),
        ("valhalla.json", "--columns distance .* --columns time"),
        ("two-sheets.xlsx", "which sheet"),
    ],
)
def test_an_export_that_leaves_a_choice_is_not_guessed_at(name, cause):
    with pytest.raises(InputError, match=cause):
        prsolve.read(EXPORTS / name, **TSP)


def path_graph(kind=nx.Graph, **columns):
    graph = kind()
    for row, ends in enumerate([("s", "a"), ("a", "t")]):
        graph.add_edge(*ends, **{key: values[row] for key, values in columns.items()})
    return graph


@pytest.mark.parametrize("columns", [{"capacity": [5, 3]}, {"weight": [np.inf, 3]}])
def test_capacities(columns):
    result = prsolve.solve(graph := path_graph(**columns), terminals=["s", "t"])
    assert (result.objective, result.solution) == (3, {"s": "s", "a": "s", "t": "t"})
    assert prsolve.verify(graph, result)


def test_terminals_joined_by_infinite_weights():
    with pytest.raises(InputError, match="no cut separates"):
        prsolve.read(path_graph(weight=[np.inf] * 2), terminals=["s", "t"])


@pytest.mark.parametrize("free", ["no", np.nan])
def test_an_edge_that_is_not_fixed(free):
    graph = path_graph(weight=[5, 3], fixed=[free] * 2)
    assert prsolve.certify(graph, terminals=["s", "t"], gamma=2).verdict == "not-resilient"


def test_a_digraph_whose_directions_differ():
    arcs = path_graph(nx.DiGraph, weight=[5, 3])
    arcs.add_edge("t", "a", weight=9)
    with pytest.raises(InputError, match="a - t has different weights"):
        prsolve.read(arcs, terminals=["s", "t"])
    assert prsolve.solve(arcs, terminals=["s", "t"], undirected="sum").objective == 5


def test_a_masked_cell():
    with pytest.raises(InputError, match=r"\[3, 1\] is masked"):
        prsolve.read(np.ma.masked_equal([[0, 0], [0, 1], [9, 9], [9, -999]], -999), problem="kmeans", k=2)


def test_a_column_of_booleans():
    frame = pd.DataFrame({"size": [0.0, 0.1, 0.0, 0.1], "sold": [True, True, False, False]})
    labels = prsolve.solve(frame, problem="kmeans", k=2).solution.labels
    assert labels == [0, 0, 1, 1]


def test_rounding_and_condensed_vectors():
    square = np.array([[0, 3, 5, 4], [3, 0, 4, 5], [5, 4, 0, 3], [4, 5, 3, 0]]) / 7
    assert prsolve.solve(square[np.triu_indices(4, 1)], **TSP).objective == pytest.approx(2)
    square[0, 1] += 2e-16
    assert prsolve.solve(square, **TSP).objective == pytest.approx(2)


def test_a_cubic_term():
    with pytest.raises(InputError, match="not quadratic"):
        prsolve.read({(0, 1, 2): -1, (0, 1): 2}, problem="qubo")


@pytest.mark.parametrize("seed", range(12))
@pytest.mark.parametrize(
    ("name", "options"),
    [
        ("cities.csv", TSP),
        ("depots.csv", TWO_MEDIANS),
        ("edges.csv", CUT),
        ("legs.csv", TSP),
        ("../exports/pandas-matrix.csv", TSP),
    ],
)
def test_shuffling_and_idle_columns_change_nothing(name, options, seed, tmp_path):
    random, frame = np.random.default_rng(seed), pd.read_csv(CASES / name)
    frame[random.choice(["id", "OBJECTID", "row_id", "RecordID"])] = 100 + 7 * random.permutation(len(frame))
    frame[random.choice(["note", "Comments"])] = random.choice(["", "call first", "12, or so"], len(frame))
    frame = frame.iloc[random.permutation(len(frame)), random.permutation(frame.shape[1])]
    frame.to_csv(tmp_path / "saved.csv", index=False, sep=random.choice(list(",;\t")))
    right = prsolve.solve(CASES / name, **options).objective
    assert prsolve.solve(tmp_path / "saved.csv", **options).objective == pytest.approx(right)
