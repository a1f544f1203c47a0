"""Routes as planners bring them, through the command line."""

import json

import numpy as np
import pytest

import prsolve

ROADS = "from,to,km\nMill,Farm,4\nFarm,Inn,3\nInn,Mill,6\nInn,Quay,2\n"
ONE_WAY = ",a,b,c,d\na,0,1,9,9\nb,8,0,1,9\nc,9,8,0,1\nd,1,9,8,0\n"
MIXED = "from,to,km\na,b,1\nb,a,1\nb,c,2\na,c,3\n"
ATSP = (
    "TYPE: ATSP\nDIMENSION: 4\nEDGE_WEIGHT_TYPE: EXPLICIT\nEDGE_WEIGHT_FORMAT: FULL_MATRIX\n{}EDGE_WEIGHT_SECTION\n"
    "9999 1 9 9\n8 9999 1 9\n9 8 9999 1\n1 9 8 9999\nEOF\n"
)
CVRP = (
    "TYPE : CVRP\nDIMENSION : 4\nEDGE_WEIGHT_TYPE : EUC_2D\nCAPACITY : 9\nNODE_COORD_SECTION\n"
    "1 0 0\n2 3 0\n3 3 4\n4 0 4\nDEMAND_SECTION\n1 0\n2 5\n3 5\n4 5\nDEPOT_SECTION\n1\n-1\nEOF\n"
)
TOUR = ("--problem", "tsp")


@pytest.mark.parametrize(
    ("name", "text", "options", "objective", "solution"),
    [
        ("m.csv", ONE_WAY, TOUR, 4, "a b c d"),
        ("m.csv", ONE_WAY, ("--first", "c"), 3, "c d a b"),
        ("m.csv", ONE_WAY, ("--path", "--last", "c"), 3, "d a b c"),
        ("m.csv", ONE_WAY, ("--first", "c", "--last", "c"), 4, "c d a b"),
        ("m.csv", ONE_WAY.replace("a,0,1", "a,0,inf"), TOUR, 27, None),
        ("m.atsp", ATSP.format(""), (), 4, "1 2 3 4"),
        ("m.atsp", ATSP.format("FIXED_EDGES_SECTION\n2 1\n-1\n"), (), 27, None),
        ("r.csv", ROADS, TOUR, None, None),
        ("r.csv", ROADS, ("--path", "--first", "Quay"), 9, "Quay Inn Farm Mill"),
        ("r.csv", ROADS, ("--distance", "shortest-path"), 17, None),
        ("r.csv", ROADS + "Inn,Quay,1\n", ("--distance", "shortest-path"), 15, None),
        ("r.csv", ROADS + "Isle,Rock,1\n", ("--distance", "shortest-path"), None, None),
        ("r.csv", MIXED, (*TOUR, "--undirected", "once"), 6, None),
        ("r.csv", MIXED, (*TOUR, "--undirected", "no"), None, None),
        ("r.csv", "from,to,km,oneway\na,b,1,no\nc,b,2,yes\na,c,3,no\n", TOUR, 6, "a c b"),
        ("t.csv", ",a,b,c\na,0,1,2\nb,0,0,3\nc,0,0,0\n", TOUR, 6, None),
        ("t.json", '{"durations": [[0, 5, null], [9, 0, 6], [7, 9, 0]]}', TOUR, 18, None),
        ("g.gr", "p sp 3 3\na 1 3 1\na 3 2 2\na 2 1 4\n", TOUR, 7, "1 3 2"),
        ("v.vrp", CVRP, TOUR, 14, None),
    ],
)
def test_a_route_is_solved_and_verified(name, text, options, objective, solution, cli, write, tmp_path):
    path, proof, tour = write(name, text), tmp_path / "proof.json", tmp_path / "tour.csv"
    result = cli("solve", path, *options, "--certificate", proof, "-o", tour, "--json")
    assert (result["objective"], result["proof"]) == (objective, "verified")
    assert result["status"] == ("infeasible" if objective is None else "optimal")
    assert solution is None or result["solution"] == solution.split()
    assert cli("verify", path, proof, "--json")["valid"]
    if objective is not None:
        audit = cli("certify", path, *options, "--error", "5%", "--solution", tour, "--json")
        assert (audit["objective"], audit["stopped"]) == (objective, "settled")


@pytest.mark.parametrize(
    ("name", "text", "options", "words"),
    [
        ("r.csv", MIXED, TOUR, "--undirected no"),
        ("v.vrp", CVRP, (), "--problem tsp"),
        ("m.csv", ONE_WAY, ("--first", "z"), "the first city 'z'"),
        ("p.csv", "name,x,y\na,0,0\nb,1,0\nc,0,1\n", ("--distance", "shortest-path"), "shortest-path"),
        ("r.csv", ROADS, ("--distance", "shortest-path", "-k", 2), "tsp only"),
    ],
)
def test_what_is_unclear_is_refused(name, text, options, words, cli, write):
    assert words in cli("solve", write(name, text), *options, status=2).output


def test_a_given_route_must_keep_to_the_roads_and_the_ends(cli, write):
    roads, route = write("r.csv", ROADS), write("own.txt", "Mill\nQuay\nInn\nFarm\n")
    assert "no road from Mill to Quay" in cli("solve", roads, "--path", "--start", route, status=2).output
    assert "path from Inn" in cli("solve", roads, "--first", "Inn", "--start", route, status=2).output


def test_a_certificate_is_about_its_own_kind_of_route(cli, write, tmp_path):
    path, proof = write("m.csv", ONE_WAY), tmp_path / "proof.json"
    cli("solve", path, "--first", "c", "--certificate", proof)
    assert json.loads(proof.read_text())["instance"]["reading"]["first"] == "c"
    assert "--first c" in cli("verify", path, proof, "--first", "d", status=1).output


def test_ranges_and_held_legs_from_columns(cli, write, tmp_path):
    rows = "a,b,1,1,2,\nb,c,1,1,9,yes\nc,d,1,1,6,\nd,a,1,1,1,\na,c,3,3,3,\nb,d,3,3,4,\n"
    path = write("r.csv", "from,to,km,lo,hi,fixed\n" + rows)
    result = cli("certify", path, *TOUR, "--plot", tmp_path / "legs.png", "--json")
    assert (result["regret"]["lower"], result["regret"]["upper"]) == (2, 2)
    assert sorted(map(sorted, result["core"]["fragile"])) == [["a", "b"], ["c", "d"]]


def test_rounding_does_not_break_a_tie_between_shortest_ways():
    for seed in range(8):
        roads = np.full((4, 4), np.inf)
        roads[0, 1:] = roads[1:, 0] = np.random.default_rng(seed).random(3)
        options = {"problem": "tsp", "format": "matrix", "distance": "shortest-path", "time_limit": 1}
        assert prsolve.certify(roads, 1, draws=0, **options).verdict != "resilient"
