"""Rows of totals, which spreadsheets and pivot tables put among the data."""

import re
from itertools import compress

import numpy as np

from prsolve.core.errors import InputError
from prsolve.formats.text.table import Table

_WORDS = r"(sub ?|grand )?totals?|sum|summe|gesamt\w*|totale|totaal|average|mean|avg|mittelwert|all"
_LABEL = re.compile(rf"(?i)\W*(({_WORDS})|.* (total|ergebnis)|totals?\b.*)\W*")
_STEMS = ("tota", "sum", "gesamt", "average", "mean", "avg", "mittelwert", "ergebnis", "all")


def without_totals(table: Table, choice: str | None) -> Table:
    """Skip the rows that are labelled as totals and add up. Ask about a last or first one that does not."""
    if choice == "keep" or len(table) < 3:
        return table
    text = "" if table.is_all_numbers else "\n".join(table.lines).lower()
    stems = [stem for stem in _STEMS if stem in text]
    near = compress(range(len(table)), map(re.compile("(?i)" + "|".join(stems)).search, table.lines))
    labels = {row: label for row in (near if stems else ()) if (label := _label(table.row(row)))}
    if len(labels) > len(table) / 2:
        labels = {}
    totals = {row for row in labels if _adds_up(table, row, list(labels))}
    last = len(table) - 1
    for row in (last, 0):
        if row in labels and row not in totals and text.count(labels[row].lower()) == 1:
            if not choice:
                raise totals_question(table, row)
            totals.add(row)
    if choice and not totals:
        totals.add(last)
    return table.without({table.line_numbers[row]: "totals" for row in totals})


def totals_question(table: Table, row: int) -> InputError:
    return table.ask(
        table.line_numbers[row],
        f"is the row {' '.join(filter(None, table.row(row)))[:60]!r} data, or totals?",
        ({"totals": "keep"}, "if it is data"),
        ({"totals": "skip"}, "to leave it out"),
    )


def is_totals_label(cell: str) -> bool:
    return _LABEL.fullmatch(cell) is not None


def _label(cells: list[str]) -> str | None:
    return next(filter(_LABEL.fullmatch, cells), None)


def _adds_up(table: Table, row: int, labelled: list[int]) -> bool:
    """Whether it holds the sums or the means of all the data, or of the rows since the last such row."""
    data = np.setdiff1d(np.arange(len(table)), labelled)
    block = data[(data < row) & (data > max((each for each in labelled if each < row), default=-1))]
    agreeing = []
    for column in filter(table.is_numeric, range(table.width)):
        try:
            values = table.rows([*data, row]).floats([column])[:, 0]
        except InputError:
            continue
        parts = [part for part in (values[:-1], values[:-1][np.isin(data, block)]) if len(part) > 1]
        figures = [part.sum() for part in parts]
        if re.search("(?i)average|mean|avg|mittel", table.lines[row]):
            figures = [part.mean() for part in parts]
        agreeing.append(values[-1] != 0 and np.isclose(figures, values[-1], rtol=1e-6, atol=0).any())
    if row < len(table) - 1 and not re.search("(?i)total", table.lines[row]):
        return len(agreeing) > 1 and all(agreeing)
    return bool(2 * sum(agreeing) >= len(agreeing) > 0)
