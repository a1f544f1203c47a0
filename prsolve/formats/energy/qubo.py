"""QUBO and Ising models: dictionaries, dimod models, and text as `i j q` rows or as a square matrix.

Arrays and sparse matrices need no format of their own, since a model can be built from any graph's entries.
"""

import re
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, fields
from fractions import Fraction
from typing import Any, cast

import numpy as np

from prsolve.core.data import GraphData, Reading
from prsolve.core.errors import InputError
from prsolve.core.names import Names
from prsolve.core.numbers import fraction
from prsolve.formats.geometry.matrix_layout import layout_of
from prsolve.formats.graphs.adjacency import entries_as_edges
from prsolve.formats.graphs.edgelist import EDGELIST, GSET
from prsolve.formats.graphs.numbered import check_count, declared, numbered_graph
from prsolve.formats.source import CERTAIN, NO, Format, Source
from prsolve.formats.text.numerals import is_count
from prsolve.formats.text.table import Table
from prsolve.formats.text.values import exact_values

_PROBLEM_OF = {"binary": "qubo", "spin": "ising"}
_ROW_TITLES = (("i", "j"), ("u", "v"), ("source", "target"), ("row", "col"), ("row", "column"))
_VARTYPE = re.compile(r"^#\s*vartype\s*[=:]\s*(binary|spin)", re.MULTILINE)
_OFFSET = re.compile(r"^#\s*offset\s*[=:]\s*([^\s;]*[^\s;,])", re.MULTILINE)


@dataclass(kw_only=True)
class QuadraticData(GraphData):
    """An entry from a variable to itself is a linear term."""

    kind = "quadratic"
    offset: Fraction = Fraction(0)


def as_quadratic(graph: GraphData, **changes: Any) -> QuadraticData:
    return QuadraticData(**{each.name: getattr(graph, each.name) for each in fields(graph)} | changes)


def _is_pair(key: object) -> bool:
    return isinstance(key, tuple) and len(key) == 2


def _sniff(source: Source, reading: Reading) -> int:
    asked = reading.problem in _PROBLEM_OF.values()
    if not source.is_file:
        value = source.value
        in_tuple = isinstance(value, tuple) and any(isinstance(each, Mapping) for each in value[:2])
        is_model = source.is_from("dimod") or (isinstance(value, Mapping) and any(map(_is_pair, value)))
        is_matrix = source.is_from("pandas") and list(value.index) == list(getattr(value, "columns", ()))
        return (
            CERTAIN if is_model or (asked and (in_tuple or is_matrix or isinstance(value, Mapping))) else NO
        )
    is_table = source.is_table and source.suffix not in (".graph", ".metis")
    return CERTAIN if _VARTYPE.search(source.head) or (asked and is_table) else NO


def _could_be_matrix(table: Table) -> bool:
    """Three rows of three numbers are `i j q` if they number the variables, and are no usual matrix."""
    if len(table) != table.width or not all(map(table.is_numeric, range(table.width))):
        return False
    if table.counts and len(table.counts) > 1:
        return False
    if table.width != 3:
        return True
    entries = table.floats(range(3))
    usual = (entries == entries.T).all() or not np.tril(entries, -1).any() or not np.triu(entries, 1).any()
    numbers = np.unique(entries[:, :2])
    numbering = numbers[0] in (0, 1) and (np.diff(numbers) == 1).all()
    return bool(usual or not numbering) and tuple(map(str.lower, table.titles([0, 1]))) not in _ROW_TITLES


def _could_be_rows(table: Table) -> bool:
    return table.width == 3 and all(is_count(cell) for column in (0, 1) for cell in table.texts(column))


def _read(source: Source, reading: Reading) -> QuadraticData:
    if not source.is_file:
        return _read_object(source)
    table, vartype = source.table, _VARTYPE.search(source.head)
    if (layout := layout_of(source)).titled_alike and not layout.triangle:
        graph = _read_matrix(layout.table, layout.entries)
    elif not vartype and _could_be_matrix(table):
        if _could_be_rows(table) and not reading.format:
            choices = ({"format": "qubo"}, "for a matrix"), ({"format": "edgelist"}, "for rows")
            raise table.ask(None, "is it a matrix, or rows of `i j q`?", *choices)
        graph = _read_matrix(table, range(table.width))
    elif table.width != 3 and not reading.columns and not table.header:
        raise source.error(table.line_numbers[0], "expected rows of `i j q`, or a square matrix")
    elif table.counts and len(table.counts) == 2:
        size = declared(source, table.counts_line, table.counts[0], "variables")
        check_count(source, table.counts_line, table.counts[1], len(table), "entries")
        graph = numbered_graph(table, size, first=int(table.floats([0, 1]).min() > 0))
    else:
        graph = cast(GraphData, (GSET if table.counts else EDGELIST).read(source, reading))
        if len(graph.notes.get("columns", "ijq")) < 3:
            raise source.error(table.header_line, "no column holds the coefficients as plain numbers")
    offset = _OFFSET.search(source.head)
    return as_quadratic(
        graph,
        made_for=vartype and _PROBLEM_OF[vartype[1]],
        offset=fraction(offset[1], f"{source.name}: the offset") if offset else Fraction(0),
    )


def _read_matrix(table: Table, used: Sequence[int]) -> GraphData:
    entries = table.exact(used, "coefficient")
    rows, columns = np.nonzero(entries.units)
    titled = table.header and len(set(table.titles(used))) == len(used)
    names = Names(table.titles(used) if titled else range(len(used)), from_file=True)
    weights = entries[rows, columns]
    return GraphData(names=names, tails=rows, heads=columns, weights=weights, notes={"layout": "matrix"})


def _read_object(source: Source) -> QuadraticData:
    value, made_for, offset = source.value, None, 0
    linear: Any = {}
    if source.is_from("dimod") and hasattr(value, "change_vartype") and hasattr(value, "spin"):
        linear, quadratic, offset = value.linear, value.quadratic, value.offset
        made_for = _PROBLEM_OF[value.vartype.name.lower()]
    elif source.is_from("pandas"):
        quadratic = value.stack().to_dict()
    elif isinstance(value, Mapping):
        value = _with_pair_keys(source, value)
        linear = {key: bias for key, bias in value.items() if not _is_pair(key) and key != ()}
        quadratic, offset = {key: bias for key, bias in value.items() if _is_pair(key)}, value.get((), 0)
    elif isinstance(value, tuple) and len(value) in (2, 3) and isinstance(value[1], Mapping):
        linear, quadratic, offset = (*value, 0)[:3]
    elif isinstance(value, tuple) and len(value) == 2 and isinstance(value[0], Mapping):
        quadratic, offset = value
    elif source.array is not None or source.is_from("scipy.sparse"):
        return as_quadratic(entries_as_edges(source))
    else:
        raise source.error(None, "expected a binary quadratic model, {(i, j): q}, (Q, offset) or (h, J)")
    singles = linear.items() if hasattr(linear, "items") else enumerate(np.ravel(linear).tolist())
    terms = [*(((name, name), bias) for name, bias in singles), *quadratic.items()]
    if not all(_is_pair(key) for key, _ in terms):
        raise source.error(None, "a coupling's key must be a pair of variables")
    return _from_terms(source, terms, made_for, fraction(offset, "the offset"))


def _with_pair_keys(source: Source, terms: Mapping[object, object]) -> dict[Any, Any]:
    """Polynomials spell x₀ as `(0,)` and may use sets. A key of three variables is a cubic term."""
    spelled = {}
    for key, bias in terms.items():
        term = tuple(key) if isinstance(key, frozenset) else key
        if isinstance(term, tuple) and len(term) > 2:
            raise source.error(
                None, f"the term {key} has {len(term)} variables, so the model is not quadratic"
            )
        term = term[0] if isinstance(term, tuple) and len(term) == 1 else term
        if term in spelled:
            raise source.error(None, f"the term {key} is given twice")
        spelled[term] = bias
    return spelled


def _from_terms(source: Source, terms: list[Any], made_for: str | None, offset: Fraction) -> QuadraticData:
    variables = list(dict.fromkeys(name for key, _ in terms for name in key))
    if all(isinstance(name, int | np.integer) for name in variables):
        variables.sort()
    if len(set(map(str, variables))) < len(variables):
        raise source.error(None, "two different variables have the same name as text")
    position = dict(zip(variables, range(len(variables))))
    ends = np.array([position[name] for key, _ in terms for name in key], np.int64)

    def fault(row: int, cause: str) -> InputError:
        return source.error(None, f"term {terms[row][0]}: {cause}")

    weights = exact_values([bias for _, bias in terms], fault)
    return QuadraticData(
        names=Names(variables),
        tails=ends[::2],
        heads=ends[1::2],
        weights=weights,
        fault=fault,
        made_for=made_for,
        offset=offset,
    )


QUBO = Format(("quadratic",), _sniff, _read, parses_to_sniff=True)
