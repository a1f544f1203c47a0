"""Matrix Market adjacency matrices. Read here, not by SciPy, to keep decimals exact and name lines."""

from prsolve.core.data import GraphData, Reading
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph
from prsolve.formats.source import Format, Source, by_keyword
from prsolve.formats.text.table import fixed_table


def _read(source: Source, reading: Reading) -> GraphData:
    layout, field, symmetry = (source.head.lstrip().partition("\n")[0].split() + [""] * 5)[2:5]
    if layout != "coordinate" or field == "complex" or symmetry not in ("general", "symmetric"):
        raise source.error(1, "only real coordinate matrices, general or symmetric, are graphs")
    numbers = [number for number, line in enumerate(source.lines, 1) if line.strip()[:1] not in "%"]
    counts = source.lines[numbers[0] - 1].split() if numbers else []
    if len(counts) != 3 or counts[0] != counts[1]:
        raise source.error(
            numbers[0] if numbers else None, "expected the sizes `n n entries` of a square matrix"
        )
    line, *numbers = numbers
    size = declared(source, line, counts[0], "vertices")
    check_count(source, line, counts[2], len(numbers), "entries")
    lines = [source.lines[number - 1] for number in numbers]
    graph = numbered_graph(fixed_table(lines, numbers, source.error, (2 if field == "pattern" else 3,)), size)
    graph.one_triangle = symmetry == "symmetric"
    return graph


MTX = Format(("graph",), by_keyword(r"\A\s*%%?matrixmarket"), _read)
