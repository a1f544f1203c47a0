"""Damaged files are read or refused, and never end in a traceback."""

import io
import os
import random
from contextlib import suppress

import numpy as np
import pytest
from PIL import Image

import prsolve
from prsolve.core.plugins import plugins
from tests.formats.test_graphs import SPELLINGS
from tests.formats.test_potts import uai
from tests.mutation import damaged

ROUNDS = int(os.environ.get("PRSOLVE_FUZZ", 150))


def saved(save):
    save(buffer := io.BytesIO())
    return buffer.getvalue()


POINTS = np.array([[0, 0], [1, 0.5], [4, 4], [5, 4]])
TSPLIB = "NAME: a\nTYPE: TSP\nDIMENSION: 3\nEDGE_WEIGHT_TYPE: "
SAMPLES = {
    **{name: (text, {"terminals": "1,4"}) for name, text in SPELLINGS.items()},
    "G1": (SPELLINGS["gset"], {}),
    "ranges.csv": ("u,v,w,lo,hi,fixed\na,b,2,1,3,no\nb,c,1,1,2,yes\n", {"terminals": "a,c"}),
    "N.gr": ("DIMACS2\n2 0 2\np edge 3 2\ne 0 1 1.0\ne 1 2 2.0\n", {}),
    "m.uai": (uai(2, [((0,), [0.2, 0.8]), ((0, 1), [[1, 0.5], [0.5, 1]])]), {}),
    "m.npz": (saved(lambda file: np.savez(file, unary=POINTS)), {}),
    "p.png": (
        saved(lambda file: Image.new("L", (3, 2)).save(file, "PNG")),
        {"seeds": np.array([[1, 0, 2], [0, 0, 0]])},
    ),
    "q.txt": ("1 1 -2\n1 2 3.5\n2 2 -1\n", {"problem": "qubo"}),
    "q.qubo": ("c x\np qubo 0 2 2 1\n0 0 -2\n1 1 -1\n0 1 3\n", {}),
    "geo.tsp": (
        TSPLIB + "GEO\nNODE_COORD_SECTION\n1 1.1 2\n2 3 4.5\n3 0 9\nFIXED_EDGES_SECTION\n1 2\n-1\nEOF\n",
        {},
    ),
    "rows.tsp": (TSPLIB + "EXPLICIT\nEDGE_WEIGHT_FORMAT: UPPER_ROW\nEDGE_WEIGHT_SECTION\n1 2\n3\nEOF\n", {}),
    "cities.csv": ("name,x,y\na,0,0\nb,1,0.5\nc,4,4\nd,5,4\n", {"problem": "tsp"}),
    "points.txt": ("4 2\n0 0\n1 0.5\n4 4\n5 4\n", {"problem": "kmeans", "k": 2}),
    "points.npy": (saved(lambda file: np.save(file, POINTS)), {"problem": "kmeans", "k": 2}),
    "p.arff": (
        "@relation r\n@attribute x real\n@attribute c {a,b}\n@data\n1,a\n2,b\n5,b\n",
        {"problem": "kmedian", "k": 2},
    ),
    "matrix.csv": (",a,b,c\na,0,1,4\nb,1,0,3\nc,4,3,0\n", {"problem": "kcenter", "k": 2}),
    "pmed": ("4 5 2\n1 2 3\n2 3 1\n3 4 2\n1 4 9\n1 3 7\n", {"problem": "kmedian"}),
    "cap": ("2 3\n9 5.\n9 4.\n1\n1 2\n1\n3 1\n1\n2 2\n", {"problem": "facility"}),
}


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", SAMPLES)
def test_readers(name, write):
    content, options = SAMPLES[name]
    content, rng = content if isinstance(content, bytes) else content.encode(), random.Random(name)
    assert prsolve.read(write(name, content), **options).size > 1
    for _ in range(ROUNDS):
        broken = damaged(content, rng)
        for given in (options, {}):
            try:
                with suppress(prsolve.InputError):
                    assert len(prsolve.read(write(name, broken), **given).digest) == 64
            except Exception as error:
                error.add_note(f"{broken!r} with {given}")
                raise


@pytest.mark.parametrize("problem", plugins("problems"))
def test_solution_files(problem, tmp_path, write):
    instance, rng = prsolve.generate(problem, 12, seed=1), random.Random(problem)
    best = prsolve.solve(instance, output=tmp_path / "solution.csv")
    sign = -1 if instance.maximize else 1
    for name, content in (
        ("s.csv", (tmp_path / "solution.csv").read_bytes()),
        ("s.json", best.to_json().encode()),
    ):
        for _ in range(ROUNDS):
            broken = damaged(content, rng)
            try:
                with suppress(prsolve.InputError):
                    objective = instance.evaluate(instance.parse_solution(write(name, broken)))
                    assert sign * objective >= sign * best.bound - 1e-9 * abs(best.bound)
            except Exception as error:
                error.add_note(repr(broken))
                raise
