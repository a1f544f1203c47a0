"""Corners of the formats that their specifications allow."""

import json
from fractions import Fraction
from pathlib import Path

import imagecodecs
import networkx as nx
import numpy as np
import pytest

import prsolve
from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.geometry.matrix import matrix_in
from prsolve.formats.source import Source

HALVES = np.repeat([[0, 0, 1, 1, 1, 1]], 4, axis=0)
SEEDS = np.zeros((4, 6), int)
SEEDS[0, 0], SEEDS[3, 5] = 1, 2


@pytest.mark.parametrize(("suffix", "channels"), [("png", 2), ("png", 3), ("png", 4), ("tif", 3)])
def test_sixteen_bit_colour_keeps_its_low_bits(suffix, channels, tmp_path):
    pixels = np.repeat(2048 + 9 * HALVES[..., None], channels, axis=2).astype(np.uint16)
    encode = imagecodecs.png_encode if suffix == "png" else imagecodecs.tiff_encode
    (path := tmp_path / f"deep.{suffix}").write_bytes(encode(pixels))
    assert (prsolve.read(path, seeds=SEEDS).picture.pixels[..., 0] == 2048 + 9 * HALVES).all()


def test_seeds_of_minus_one_mask_pixels():
    seeds = SEEDS.copy()
    seeds[:3, 2] = -1
    result = prsolve.solve(np.ones((4, 6)), seeds=seeds, colour_weight=0)
    assert result.objective == 100 and prsolve.verify(np.ones((4, 6)), json.loads(result_text(result)))


def result_text(result):
    return json.dumps(
        result.certificate, default=lambda value: value.tolist() if hasattr(value, "tolist") else str(value)
    )


def test_graphml_defaults_apply_to_every_role(tmp_path):
    graph = nx.Graph(edge_default={"fixed": True, "weight": 5})
    graph.add_edge("s", "a")
    graph.add_edge("a", "t", weight=3, fixed=False)
    nx.write_graphml(graph, tmp_path / "g.graphml")
    instance = prsolve.read(tmp_path / "g.graphml", terminals="s,t")
    assert (instance.held.tolist(), instance.weights.floats().tolist()) == ([True, False], [5, 3])


ARFF = "@relation r\n@attribute name string\n@attribute 'it\\'s' numeric\n@data\n"


def test_arff_escapes_and_comments(write):
    points = prsolve.read(
        write("p.arff", ARFF + "'O\\'Hara, J', 1 % first\n\"5%\",2,{1}\n"), problem="kmeans", k=1
    )
    assert (points.names.all(), points.coordinates.tolist()) == (["O'Hara, J", "5%"], [[1], [2]])
    assert points.input["columns"] == ["it's"]


def test_arff_instance_weights(write):
    assert prsolve.solve(
        write("p.arff", ARFF + "a,1\nb,4,{2}\n"), problem="kmeans", k=1
    ).solution.centers == [[3]]


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("g.graph", b"% Universit\xe4t\n3 2 1 0\n2 5\n1 5 3 3\n2 3\n"),
        ("g.col", b"c Universit\xe4t\np edge 3 2\ne 1 2 5\ne 2 3 3\n"),
    ],
)
def test_latin_1_comments_and_no_constraints(name, content, write):
    assert prsolve.solve(write(name, content), terminals="1,3").objective == 3


def test_a_bias_column(write):
    assert prsolve.solve(write("q.csv", "u,v,bias\na,a,-2\na,b,-3\nb,b,1\n"), problem="qubo").objective == -4


def test_arcs_whose_direction_matters(write):
    path = write("f.max", "p max 3 2\nn 1 s\nn 3 t\na 1 2 4\na 3 2 5\n")
    with pytest.raises(InputError, match="--undirected sum"):
        prsolve.read(path)
    assert prsolve.solve(path, undirected="sum").objective == 4


@pytest.mark.parametrize(
    "text",
    [
        "12\n30 14\n25 28 11\n9 20 27 13\n",
        "0\n12 0\n30 14 0\n25 28 11 0\n9 20 27 13 0\n",
        "12,30,25,9\n14,28,20\n11,27\n13\n",
        ",a,b,c,d\nb,12,,,\nc,30,14,,\nd,25,28,11,\ne,9,20,27,13\n",
        "12\n24\n22\n9\n14\n24\n20\n11\n23\n13\n",
        "[[0,12,30,25,9],[12,0,14,28,20],[30,14,0,11,27],[25,28,11,0,13],[9,20,27,13,0]]",
    ],
)
def test_shapes_of_distances(text, write):
    assert prsolve.solve(write("d.txt", text), problem="tsp").objective == 59


@pytest.mark.parametrize(
    ("text", "understood"),
    [
        (
            "CUST NO.  XCOORD.  YCOORD.  DUE\n0 4 5 0\n1 4 6 9\n2 9 7 3\n",
            "coordinates 'XCOORD.' and 'YCOORD.'",
        ),
        ('size,income\n1.5,"1,200.5"\n2.5,"1,250.25"\n', "coordinates 'size' and 'income'"),
        ("name,x,y\n,-,-\nÅs,−1,2\nB,3,4\n", "skipped line 2 (units)"),
    ],
)
def test_the_summary_says_how_points_were_read(text, understood, write):
    assert understood in prsolve.read(write("p.txt", text), problem="tsp").input["understood"]


@pytest.mark.parametrize(
    ("text", "problem", "option"),
    [
        ("from,to\nEssen,Ulm\nESSEN,Bonn\n", "maxcut", "--names exact"),
        ("region,a,b\nN,10,20\nS,30,40\nE,5,6\nW,7,8\nEverywhere,52,74\n", "tsp", "--totals skip"),
        (
            "ticket,fare,age\n349909,21.5,2\n347742,11.1,27\n237736,30,14\n113783,26.5,58\n",
            "tsp",
            "--columns fare,age",
        ),
        ("from,to\n1,2\n1,3\n2,3\n", "tsp", "--format points"),
    ],
)
def test_a_doubt_becomes_a_question(text, problem, option, write):
    with pytest.raises(InputError, match=option):
        prsolve.read(write("t.csv", text), problem=problem)


def test_similarities_are_no_distances():
    with pytest.raises(InputError, match="similarities"):
        prsolve.read(
            np.corrcoef(np.random.default_rng(0).random((5, 9))) ** 2, problem="tsp", format="matrix"
        )


@pytest.mark.parametrize(
    "path", sorted((Path(__file__).parent / "version_1").glob("*.json")), ids=lambda p: p.stem
)
def test_a_certificate_of_version_1_keeps_the_reading_that_made_it(path):
    verification = prsolve.verify(path.parents[1] / "cases" / f"{path.stem}.csv", path)
    assert verification.valid, verification.reason
    assert {"columns", "distance", "undirected"} & set(verification.question)


@pytest.mark.parametrize("cell", ["12.25", " 12.25", "1225e-2", "12.250000000000000001", "12.25 km"])
def test_a_wide_named_matrix_is_read_exactly(tmp_path, cell):
    names, unit = [f"place {number}" for number in range(60)], " km" * cell.endswith("km")
    rows = [[f"{7 * (row != column)}{unit}" for column in range(60)] for row in range(60)]
    rows[0][1] = rows[1][0] = cell
    lines = [",".join(["", *names]), *(",".join([name, *row]) for name, row in zip(names, rows))]
    (path := tmp_path / "wide.csv").write_text("\n".join(lines))
    data = matrix_in(Source(path, Reading()))
    assert list(data.names.texts()) == names
    assert data.entries.units[0, 1] * data.entries.unit == Fraction(cell.removesuffix("km").strip())
    assert data.entries.units[59, 0] * data.entries.unit == 7
