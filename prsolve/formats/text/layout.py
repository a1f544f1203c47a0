"""Finding a table in lines of text: its separator, and the comments, titles, header and counts around it."""

import re
from collections import Counter
from dataclasses import replace
from itertools import compress, count, repeat

from prsolve.formats.text.numerals import NOT_FINITE, is_count, is_number
from prsolve.formats.text.table import Error, Table, split_cells, trimmed

_SAMPLE = 200
_LONGEST_PREAMBLE = 30
_FILLER = ' \t,;|"`\x1a\u00a0'
_OPEN_QUOTE = re.compile(r'(^|[,;\t])"([^"]|"")*$')


def parse_table(all_lines: list[str], error: Error) -> Table:
    text = "\n".join(all_lines)
    if '"' in text:
        all_lines = _with_quotes_closed(all_lines)
    numbers = list(compress(count(1), map(str.strip, all_lines, repeat(_FILLER))))
    marked = set()
    if "#" in text or "%" in text:
        marked = {number for number in numbers if all_lines[number - 1].lstrip(' \t"')[:1] in "#%"}
    unmarked = [number for number in numbers if number not in marked] if marked else numbers
    if not unmarked:
        raise error(None, "it holds no data")
    sample = [all_lines[number - 1] for number in unmarked[:: -max(1, len(unmarked) // _SAMPLE)]]
    separator = _separator(sample)
    rows = [trimmed(split_cells(line, separator)) for line in sample]
    span = _usual_width(rows)
    comments = {each for each in marked if not _names_start_with_mark(all_lines[each - 1], separator, span)}
    numbers = unmarked if comments == marked else [number for number in numbers if number not in comments]

    table = _without_preamble(
        Table([all_lines[number - 1] for number in numbers], numbers, error, separator), rows
    )
    header = table.header or []
    width = max(span, len(header))
    columns = [each for each in range(width) if any(any(row[each : each + 1]) for row in (*rows, header))]
    padded = header + [""] * width
    return replace(table, columns=columns, header=[padded[column] for column in columns] if header else None)


def _with_quotes_closed(lines: list[str]) -> list[str]:
    """A quoted cell may run over several lines; those it has swallowed stay as empty ones."""
    lines, opened = list(lines), None
    for number, line in enumerate(lines):
        if opened is not None and number - opened < _LONGEST_PREAMBLE:
            if line.count('"') % 2:
                lines[opened : number + 1] = [
                    "\n".join(lines[opened : number + 1]),
                    *[""] * (number - opened),
                ]
                opened = None
        else:
            opened = number if line.count('"') % 2 and _OPEN_QUOTE.search(line) else None
    return lines


def _without_preamble(table: Table, sample: list[list[str]]) -> Table:
    span = _usual_width(sample)
    full = [row for row in sample if len(row) == span]
    numeric = [each for each in range(span) if 2 * sum(is_number(row[each]) for row in full) >= len(full)]
    first = 0
    for line, number in zip(table.lines[: min(len(table) - 1, _LONGEST_PREAMBLE)], table.line_numbers):
        cells = trimmed(written := split_cells(line, table.separator))
        if 3 <= len(cells) == span - 1 < len(written) and not any(map(is_number, cells)):
            cells = written[:span]  # a header whose last column has no title
        role = _role(cells, span, numeric, table.separator)
        if role == "counts" and not table.counts:
            table = replace(table, counts=[int(cell) for cell in cells if cell], counts_line=number)
        elif role == "header" and table.header and ("" in cells or any(cell[0] in "([" for cell in cells)):
            table.skipped.append(" ".join(filter(None, cells)))  # a row of units
        elif role == "header":
            table.skipped.extend([" ".join(table.header)] if table.header else [])
            table = replace(table, header=cells, header_line=number)
        elif role == "title" and not table.header:
            table.skipped.append(" ".join(filter(None, cells)))
        else:
            break
        first += 1
    return replace(table, lines=table.lines[first:], line_numbers=table.line_numbers[first:])


def _usual_width(rows: list[list[str]]) -> int:
    """The commonest width; on a tie, the widest."""
    return max(Counter(map(len, rows)).items(), key=lambda pair: pair[::-1])[0]


def _separator(sample: list[str]) -> str | None:
    unquoted = [re.sub(r'"[^"]*"', "x", line) for line in sample]
    for separator in "\t;|,":
        having = [line for line in unquoted if separator in line.strip(" \t" if separator == "\t" else "")]
        if 2 * len(having) < len(sample):
            continue
        if separator == "\t" and any(re.search(r"\d +[-\d]|\t\t", line) for line in having):
            # Tabs that merely align, unless names or numbers have spaces of their own.
            widths = {len(line.split()) for line in unquoted if re.search(r"\d", line)}
            by_tabs = [trimmed(split_cells(line, "\t")) for line in having]
            filled = {len(row) - row.count("") for row in by_tabs}
            if len(widths) == 1 and (widths != filled or len(set(map(len, by_tabs))) > 1):
                return None
        if separator == "," and _commas_are_decimal(having):
            return None
        return separator
    return None


def _commas_are_decimal(lines: list[str]) -> bool:
    words = [line.split() for line in lines]
    within_numbers = all(
        re.fullmatch(r"[-+]?[\d.]+,\d+([eE][-+]?\d+)?", word) for row in words for word in row if "," in word
    )
    return within_numbers and all(len(row) > 1 for row in words)


def _names_start_with_mark(line: str, separator: str | None, span: int) -> bool:
    """`#news,#sport,3` is data and `#source,target,weight` a header; `# 3 towns` is a comment."""
    cells = trimmed(split_cells(line, separator))
    if len(cells) != span or span < 2 or not cells[0][1:2].isalpha():
        return False
    return separator is not None or cells[1].startswith(cells[0][0])


def _role(cells: list[str], span: int, numeric: list[int], separator: str | None) -> str:
    filled = [cell for cell in cells if cell]
    if len(cells) < span:
        if all(map(is_count, filled)):
            return "counts"
        lone = len(filled) == 1 or not any(is_number(cells[each]) for each in numeric if each < len(cells))
        return "title" if lone and (len(filled) == 1 or len(numeric) > 1 or len(cells) < span - 1) else "data"
    values = [cells[column] for column in numeric]
    worded = any(values) and not any(is_number(cell) or cell.lower() in NOT_FINITE for cell in values)
    if len(cells) > span and separator is None:
        return "title" if sum(map(is_number, filled)) < max(len(numeric), 1) or worded else "data"
    return "header" if worded else "data"
