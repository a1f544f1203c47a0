import numpy as np
import pandas as pd
import pytest

import prsolve

POINTS = [[0.5, 0], [1, 2], [10, 10], [11, 12.25]]
BODY = "0.5 0\n1 2\n10 10\n11 12.25\n"


def read(source, **options):
    return prsolve.read(source, **{"problem": "kmeans", "k": 2, **options})


@pytest.mark.parametrize(
    "text",
    [
        BODY,
        "4 2\n" + BODY,
        "4\n" + BODY,
        "# four points\r\n" + BODY.replace("\n", "\r\n").replace(" ", "\t"),
        "\ufeffx;y\n" + BODY.replace(" ", ";").replace(".", ","),
        "1 0.5 0\n2 1 2\n3 10 10\n4 11 12.25\n",
        ",0,1\n0,0.5,0\n1,1,2\n2,10,10\n3,11,12.25\n",
        "id,x,y,class\n7,0.5,0,1\n9,1,2,1\n3,10,10,2\n4,11,12.25,2\n",
        "0.5,0,setosa\n1,2,setosa\n10,10,other\n11,12.25,other\n",
        "@RELATION r\n@ATTRIBUTE x REAL\n@attribute 'y y' numeric\n@attribute c {1,2}\n@DATA\n% c\n"
        "0.5,0,1\n1,2,1\n10,10,2\n11,12.25,2\n",
    ],
)
def test_tables_as_people_save_them(text, write):
    assert read(write("points", text)).coordinates.tolist() == POINTS


def test_the_summary_names_the_columns_and_columns_chooses(write):
    path = write("p.csv", "id,town,x,y,label\n1,007,0.5,0,1\n2,NA,1,2,1\n3,Zoë,10,10,2\n4,=A1,11,12.25,2\n")
    instance = read(path)
    assert (instance.input["columns"], instance.input["ignored"]) == (["x", "y"], ["id", "label"])
    assert instance.names.all() == ["007", "NA", "Zoë", "=A1"]
    assert read(path, columns="y,5").coordinates.tolist() == [[0, 1], [2, 1], [10, 2], [12.25, 2]]
    instance.write(path)
    assert (read(path).digest, read(path).names.all()) == (instance.digest, instance.names.all())


def test_arrays_and_frames(tmp_path):
    np.save(tmp_path / "p.npy", POINTS)
    frame = pd.DataFrame(POINTS, columns=["x", "y"], index=list("abcd")).assign(kind="k", target=1)
    for source in (POINTS, np.asfortranarray(POINTS, np.float32), tmp_path / "p.npy", frame):
        assert read(source).coordinates.tolist() == POINTS
    assert prsolve.solve(frame, problem="kmedian", k=4).solution.centers == list("abcd")
    assert read(frame, columns=["y"]).coordinates.shape == read([1, 2, 3, 5]).coordinates.shape == (4, 1)


def test_latitude_comes_first_on_a_sphere(write):
    path = write("p.csv", "city,lon,lat,altitude\nQuito,-78.5,0,2\nPole,0,90,0\n")
    result = prsolve.solve(path, problem="kcenter", k=1, distance="haversine")
    assert result.objective == pytest.approx(6371.0088 * np.pi / 2)


def test_opening_costs_from_a_column_or_an_option(write):
    path = write("p.csv", "x,opening cost\n0,1.5\n1,9\n10,2\n")
    assert prsolve.solve(path, problem="facility").objective == 4.5
    result = prsolve.solve(path, problem="facility", opening_costs="20.5", certificate=path.with_name("c"))
    assert result.objective == 30.5 and prsolve.verify(path, path.with_name("c")).claims.optimal
    assert read(path).input["columns"] == ["x"]


@pytest.mark.parametrize(
    ("source", "cause"),
    [
        ("x,y\n1,2\n3,nan\n4,5\n", "line 3: the coordinate 'nan' is not a finite number"),
        ("x,y\n1,2\n3,\n4,5\n", "line 3: the coordinate is empty"),
        ("1 2\n3 4 5\n6 7\n", "line 2: this row has 3 values"),
        ("9 3\n1 2 3\n4 5 6\n", "line 1: the header promises 9 points"),
        ("202 2\n" + "0.5 1.5\n2.5 3.5\n" * 20, "line 1: this row promises 202 points"),
        ("1 1\n1 1\n1.0 1\n", "k is 2, but there are only 1 distinct points"),
        ("name,x\na,1\nb,2\nTotal,7\n", "line 4: is the row .* data, or totals"),
        ("t,a,b,c,size\na,0,1,2,5\nb,1,0,3,6\nc,2,3,0,9\n", "no square matrix"),
        ("@attribute x real\n@data\n1\n?\n", "line 4"),
        ([[1, 2], [np.inf, 3], [4, 4]], "row 1: inf is not a finite number"),
        (np.arange(25).reshape(5, 5), "--format"),
    ],
)
def test_refusals_name_the_cause(source, cause, write):
    with pytest.raises(prsolve.InputError, match=cause):
        read(write("p.txt", source) if isinstance(source, str) else source, problem="kmedian", format=None)
