"""One graph in every format and spelling, and the refusals."""

import gzip
from fractions import Fraction

import networkx as nx
import numpy as np
import pytest
from scipy import sparse

import prsolve
from prsolve import InputError

EDGES = [(1, 2, "4.5"), (1, 3, "0.5"), (2, 3, "1.25"), (2, 4, "1"), (3, 4, "3")]
EXPECTED = {(str(tail), str(head)): Fraction(weight) for tail, head, weight in EDGES}


def rows(template, comma=False, shift=0):
    return "".join(
        template.format(tail + shift, head + shift, weight.replace(".", "," if comma else "."))
        for tail, head, weight in EDGES
    )


def edges_of(instance):
    ends = zip(*(map(str, instance.item_names(end)) for end in (instance.tails, instance.heads)))
    return {tuple(sorted(pair)): instance.weights.value(edge) for edge, pair in enumerate(ends)}


SPELLINGS = {
    "plain.txt": rows("{} {} {}\n"),
    "aligned.txt": rows("  {}\t\t{}   {}  \r\n"),
    "comments.txt": "# four towns\n% more\n" + rows("{}\t{}\t{}\n\n") + "# end",
    "header.csv": "Source,Target,Weight\n" + rows("{},{},{}\n"),
    "marked.csv": "\ufeff#from,to,cost\n" + rows("{}, {}, {}\n"),
    "reordered.csv": "weight,note,target,source\n" + rows("{2},ok,{1},{0}\n"),
    "german.csv": "sep=;\nStraßennetz 2024;;\n;;\nvon;nach;Länge\n" + rows("{};{};{}\n;;\n", comma=True),
    "quoted.csv": '"u","v","w"\n' + rows('"{}","{}","{}"\n', comma=True),
    "spaces.txt": "My road network\nfrom to weight\n" + rows("{} {} {}\n", comma=True),
    "units.csv": "source,target,weight\n,,(km)\n" + rows("{},{},{}\n"),
    "margins.csv": ",a,b,weight,,\n" + rows(",{},{},{},,\n"),
    "indexed.csv": ",source,target,weight\n" + rows("7,{},{},{}\n"),
    "notes.csv": "source,target,weight,note\n" + rows('{},{},{},"two\nlines"\n'),
    "both-ways.txt": rows("{0} {1} {2}\n{1} {0} {2}\n"),
    "loops.txt": rows("{0} {1} {2}\n{0} {0} 7\n"),
    "gset": "4 5 \n" + rows("{} {} {} \n"),
    "g.stp": '33D32945 STP File\nSection Comment\nName "E 1 2 3"\nEnd\nsection graph\nnodes 4\nedges 5\n'
    + rows("e {} {} {}\n")
    + "END\nEOF\n",
    "g.col": "c a graph\np edge 4 5\n" + rows("e {} {} {}\n"),
    "g.graph": "% c\n4 5 1\n2 4.5 3 0.5\n1 4.5 3 1.25 4 1\n1 0.5 2 1.25 4 3\n2 1 3 3\n\n",
    "metis.txt": "4 5 1\n2 4.5 3 0.5\n1 4.5 3 1.25 4 1\n1 0.5 2 1.25 4 3\n2 1 3 3\n",
    "g.mtx": "%%MatrixMarket matrix coordinate real symmetric\n%\n4 4 5\n" + rows("{1} {0} {2}\n"),
    "g.graphml": '<graphml xmlns="http://graphml.graphdrawing.org/xmlns">'
    '<key id="w" for="edge" attr.name="weight" attr.type="double"/><graph edgedefault="undirected">'
    + rows('<edge source="{}" target="{}"><data key="w">{}</data></edge>')
    + "</graph></graphml>",
}


@pytest.mark.parametrize("packed", [False, True])
@pytest.mark.parametrize("name", SPELLINGS)
def test_every_spelling_is_the_same_graph(name, packed, write):
    text = SPELLINGS[name]
    path = write(name + ".gz", gzip.compress(text.encode())) if packed else write(name, text)
    assert edges_of(prsolve.read(path, terminals="1,4")) == EXPECTED


def test_python_objects_give_back_their_own_names():
    graph = nx.Graph([((0, 0), "a", {"weight": 2}), ("a", 7, {"weight": 0.5}), (7, (1, 1))])
    assert prsolve.solve(graph, terminals=[(0, 0), (1, 1)]).solution == {
        **dict.fromkeys([(0, 0), "a"], (0, 0)),
        **dict.fromkeys([7, (1, 1)], (1, 1)),
    }
    matrix = np.array([[0, 2, 0], [2, 0, 0.5], [0, 0.5, 0]])
    for given in (matrix, sparse.csr_array(matrix), sparse.coo_matrix(np.triu(matrix))):
        result = prsolve.solve(given, terminals=[0, 2])
        assert (result.objective, result.solution) == (0.5, {0: 0, 1: 0, 2: 2})


def test_a_data_frame_is_an_edge_list():
    frame = pytest.importorskip("pandas").DataFrame(EDGES, columns=["source", "target", "weight"])
    assert edges_of(prsolve.read(frame, terminals=[1, 4])) == EXPECTED


def test_repeats_add_up_unless_all_edges_are_mirrored(write):
    instance = prsolve.read(write("g.txt", "a b 1\nb a 1\nb c 2\nb c 3\nc c 9\n"), terminals="a,c")
    assert edges_of(instance) == {("a", "b"): 2, ("b", "c"): 5}
    assert (instance.input["repeats_added_up"], instance.input["self_loops_ignored"]) == (2, 1)
    assert prsolve.read(write("m.txt", SPELLINGS["both-ways.txt"]), terminals="1,4").input[
        "listed_in_both_directions"
    ]
    assert edges_of(prsolve.read(write("u.txt", "a b 1\nb a 2\n"), terminals="a,b")) == {("a", "b"): 3}


def test_names_stay_as_written(write):
    path = write("g.csv", "007,NA,2\nNA,1e3,1\n1e3,Zoe\u0308,3\n7,007,1\n#tag,7,1\n")
    solution = prsolve.solve(path, terminals="007,Zoë").solution
    assert list(solution) == ["007", "NA", "1e3", "Zoe\u0308", "7", "#tag"]
    assert list(prsolve.solve(write("n.txt", "07 7 1\n7 1.0 2\n1.0 1 3\n"), terminals="07,1").solution) == [
        "07",
        "7",
        "1.0",
        "1",
    ]


def test_declared_isolated_vertices_survive(write):
    for name, text in {
        "g": "4 1\n1 2 5\n",
        "g.graph": "4 1\n2\n1\n\n\n",
        "g.col": "p edge 4 1\ne 1 2\n",
    }.items():
        assert prsolve.solve(write(name, text), terminals="1,2,3").solution == {
            "1": "1",
            "2": "2",
            "3": "3",
            "4": None,
        }


def test_terminals_from_the_file(write):
    result = prsolve.solve(write("N.gr", "DIMACS2\n2 0 3\np edge 4 5\n" + rows("e {} {} {}\n", shift=-1)))
    assert (result.objective, result.solution) == (2.75, {"0": "0", "1": "0", "2": "3", "3": "3"})


def test_a_first_row_of_counts_as_wide_as_an_edge(write):
    counted = prsolve.read(write("pmed", "4 5 2\n" + rows("{} {} {}\n")), terminals="1,4")
    assert edges_of(counted) == EXPECTED
    either = write("either.txt", "3 2 5\n1 2 4\n1 3 1\n")
    with pytest.raises(InputError, match="--format edgelist .* --format gset"):
        prsolve.read(either, terminals="1,2")
    assert len(prsolve.read(either, terminals="1,2", format="edgelist").tails) == 3


@pytest.mark.parametrize(
    ("weights", "objective"),
    [
        (("0.25", "0.5", "0.5"), Fraction(1, 4)),
        (("3e-9", "2e-9", "1e15"), Fraction(2, 10**9)),
        (("1000000000000001", "1e15", "1000000000000002"), 10**15),
        (("9007199254740993", "9007199254740992", "9007199254740994"), 2**53),
        (("0.30000000000000004", "0.3", "0.4"), Fraction(3, 10)),
        (("1.200", "1.100,5", "2.000"), Fraction(2201, 2)),
        (("1,000.5", "2,000", "3,000"), Fraction(2001, 2)),
    ],
)
def test_weights_are_exact(weights, objective, write):
    instance = prsolve.read(write("g.txt", "1;2;{}\n2;3;{}\n3;4;{}\n".format(*weights)), terminals="1,4")
    result = prsolve.solve(instance)
    assert (instance.evaluate(result.raw_solution), result.status, result.proof) == (
        objective,
        "optimal",
        "verified",
    )


@pytest.mark.parametrize(
    ("name", "text", "message"),
    [
        ("g.csv", "1,2,3\n2,3,nan\n", "line 2: the weight 'nan' is not a finite"),
        ("g.csv", "1,2,inf\n2,3,1\n", "line 1: the weight 'inf' is not a finite"),
        ("g.csv", "1,2,3\n\n2,3,\n3,4,1\n", "line 3: the weight is empty"),
        ("g.csv", "1,2,heavy\n2,3,1\n3,4,1\n", "line 1: the weight 'heavy' is not a number"),
        ("g.csv", "1,2,3\n2,3,-1\n", "line 2: multiway cut takes no negative"),
        ("g.csv", "1,2,3\n2,3,1e400\n", "line 2: the weight '1e400'"),
        ("g.csv", "1,2,3\n2,3,1e-400\n", "line 2: the weight"),
        ("g.txt", "1 2 3\n2 3\n3 4 1\n", "line 2: this row has 2 values"),
        ("g.txt", "1\t2\t1,500\n2\t3\t2,250\n", "line 1: '1,500' could mean 1.500 or 1500"),
        ("g.csv", "1;2;850\n2;3;1.200\n", "line 2: '1.200' could mean 1,200 or 1200"),
        ("g.csv", "from,to,far\n1,2,3 km\n2,3,4 m\n", "line 3: '4 m' and '3 km' differ in their unit"),
        ("g.csv", "a,b,x,y\n1,2,3,4\n2,3,4,5\n", "--columns"),
        ("g", "4 3\n1 2 1\n2 3 1\n", "line 1: the header promises 3 edges, but the file has 2"),
        ("g", "3 2\n0 2 1\n2 3 1\n", "line 2: vertex 0 is not"),
        ("g.col", "p edge 3 2\ne 1 2\ne 2 4\n", "line 3: vertex 4 is not"),
        (
            "g.col",
            "p edge 1000000000000 1\ne 1 2\n",
            "line 1: 1000000000000 vertices are more than the limit",
        ),
        ("g.stp", "SECTION Graph\nNodes 3\nEdges 2\nE 1 2 1\nEND\n", "line 3: the header promises 2 edges"),
        ("g.graph", "3 2\n2\n1 3\n1\n", "not listed alike"),
        ("g.mtx", "%%MatrixMarket matrix array real general\n1 1\n1\n", "line 1: only real coordinate"),
        ("g.graphml", "<graphml><graph>", "not valid GraphML"),
        ("g.csv", b"1,2,\x81\x8d\x00\n", "--encoding"),
        ("g.csv", "", "holds no data"),
        ("g.txt.gz", b"not packed", "Not a gzipped file"),
        ("bomb.txt.gz", gzip.compress(bytes(20 * 2**20), mtime=0), "larger than the limit"),
    ],
    ids=lambda value: str(value)[:25],
)
def test_refusals_name_the_file_the_line_and_the_cause(name, text, message, write):
    with pytest.raises(InputError, match=message) as refusal:
        prsolve.read(path := write(name, text), terminals="1,2")
    assert str(refusal.value).startswith(str(path))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"terminals": "1,9"}, "the terminal '9' is not in the instance"),
        ({"terminals": "1,4,1"}, "the terminal 1 is listed twice"),
        ({"terminals": "1"}, "at least two terminals or seed labels, and there is only 1"),
        ({"seeds": "1,a\n4,b\n1,b\n"}, "line 3: the vertex '1' has two labels, a and b"),
        (
            {"seeds": "1,west\n4,east\n2,West\n"},
            "line 3: the labels 'west' and 'West' differ only in letter case",
        ),
        ({"seeds": "1,a\n4,a\n"}, "there is only a"),
        ({"seeds": "9,a\n4,b\n1,a\n"}, "line 1: the vertex '9' is not in the instance"),
        ({"problem": "multiway"}, "needs terminals"),
        ({}, "Choose with --problem .*multiway"),
        ({"terminals": "1,4", "k": 3}, "-k does not apply to multiway"),
    ],
)
def test_bad_terminals(options, message, write):
    if "seeds" in options:
        options = {"seeds": write("seeds.csv", options["seeds"])}
    with pytest.raises(InputError, match=message):
        prsolve.read(write("g.csv", SPELLINGS["header.csv"]), **options)


@pytest.mark.parametrize(
    "seeds", ["1,7\n3,7\n4,2\n", "Vertex;Label\n1;7\n\n3;7\n4;2", "label,node\n7,1\n7,3\n2,4\n"]
)
def test_seeds_may_share_a_label(seeds, write):
    result = prsolve.solve(write("g.txt", SPELLINGS["plain.txt"]), seeds=write("seeds.csv", seeds))
    assert (result.objective, result.solution) == (4, {"1": "7", "2": "7", "3": "7", "4": "2"})
