"""Solutions from another tool, scored by the instance as if they were one more solver's runs."""

from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np

from prsolve.core.errors import InputError
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction, plain
from prsolve.formats.pairs import listed_solutions
from prsolve.formats.source import Source
from prsolve.formats.text.writing import unguarded
from prsolve.studies.compare.cases import closeness
from prsolve.studies.compare.trials import stored
from prsolve.studies.runner.files import files_in, is_path, text_of
from prsolve.studies.runner.journal import Fields, failure

MAX_SAMPLES = 200_000
_FIELDS = {
    **dict.fromkeys(("instance", "file"), "instance"),
    **dict.fromkeys(("seconds", "time"), "seconds"),
    **dict.fromkeys(("num_occurrences", "count", "counts"), "count"),
    **dict.fromkeys(("", "energy", "objective", "cost", "chain_break_fraction"), "ignored"),
}


@dataclass(frozen=True)
class _Sample:
    where: str
    solution: Any
    instance: str
    seconds: object = None
    count: object = None


class _Reader:
    def __init__(self, cases: Mapping[str, Instance]) -> None:
        self.cases = cases

    def case_named(self, listed: object, where: str) -> str | None:
        """The instance meant; None for one that is not being compared."""
        if listed is None:
            if len(self.cases) > 1:
                raise InputError(
                    f"{where}: say which instance it solves, in an `instance` column or its name"
                )
            return next(iter(self.cases))
        fits = {name: closeness(unguarded(str(listed)), name) for name in self.cases}
        best = [name for name, fit in fits.items() if 0 < fit == max(fits.values())]
        if len(best) > 1:
            raise InputError(f"{where}: {listed} could mean {best[0]} or {best[1]}")
        return best[0] if best else None

    def case_of_file(self, path: Path) -> str | None:
        """`berlin52.opt.tour` and `berlin52_3.txt` belong to `berlin52.tsp`."""
        cuts = [position for position, mark in enumerate(path.name) if mark in "._-"]
        found = (self.case_named(path.name[:cut], text_of(path)) for cut in reversed(cuts))
        return next(filter(None, found), None)

    def samples(self, given: object) -> Iterator[_Sample]:
        if is_path(given) and Path(given).is_dir():
            for path in files_in(Path(given)):
                yield from self.samples(path)
            return
        source = Source(given)
        case = self.case_of_file(Path(given)) if is_path(given) else None
        case = case or (next(iter(self.cases)) if len(self.cases) == 1 else None)
        if not source.is_file:
            source.value = given = listed_solutions(given)
        if case and source.suffix not in (".json", ".jsonl") and self._fault(case, given) is None:
            yield _Sample(source.name, given, case)
            return
        found = list(self._several(source, case))
        if not any(self._fault(each.instance, each.solution) is None for each in found):
            # One solution that does not fit is more likely than a table of nothing but infeasible ones.
            as_table = found and (not case or len(found[0].solution) >= self.cases[case].size)
            fault = (
                f"{found[0].where}: {self._fault(found[0].instance, found[0].solution)}" if as_table else None
            )
            cause = fault or (case and self._fault(case, given)) or "it holds no solution to these instances"
            raise InputError(cause if cause.startswith(source.name) else f"{source.name}: {cause}")
        yield from found

    def _fault(self, case: str, solution: object) -> str | None:
        return score(self.cases[case], solution).get("note")

    def _several(self, source: Source, case: str | None) -> Iterator[_Sample]:
        for where, fields in self._records(source, case):
            listed = fields.get("instance")
            name = case if case and listed is None else self.case_named(listed, where)
            if name is not None:
                solution = _unpacked(fields.get("solution"), self.cases[name])
                yield _Sample(where, solution, name, fields.get("seconds"), fields.get("count"))

    def _records(self, source: Source, case: str | None) -> Iterator[tuple[str, Fields]]:
        items: Any = source.value
        if source.is_from("pandas"):
            header = list(map(str, items.columns))
            items = [_record(header, list(row)) for row in items.itertuples(index=False)]
        elif source.suffix == ".json":
            items = source.json
        elif source.suffix == ".jsonl":
            items = [source.parsed_json(line, at) for at, line in enumerate(source.lines, 1) if line.strip()]
        elif source.is_text:
            yield from self._table_records(source, case)
            return
        elif source.is_file:
            items = source.array
        for number, item in enumerate(items if _holds_several(items) else [items], 1):
            described = isinstance(item, Mapping) and "solution" in item
            yield f"{source.name}, sample {number}", dict(item) if described else {"solution": item}

    def _table_records(self, source: Source, case: str | None) -> Iterator[tuple[str, Fields]]:
        table = source.table
        if table.header is None and len(table) > 1:
            first = table.row(0)
            titled = any(cell.lower() in _FIELDS for cell in first if cell)
            if titled or (case and 1 < len(set(first)) == len(first) and self._fault(case, first)):
                table = table.with_first_row_as("header")
        for row in range(len(table)):
            cells = table.row(row)
            where = f"{source.name}, line {table.line_numbers[row]}"
            yield where, _record(table.header, cells) if table.header else {"solution": cells}


def _holds_several(items: object) -> bool:
    """A list of solutions, as opposed to one solution's labels, sides or names."""
    if not (isinstance(items, list | tuple | np.ndarray) and np.iterable(items) and len(items)):
        return False
    if isinstance(items[0], str):
        return len(items[0]) > 1 and all(set(str(each)) <= {"0", "1"} for each in items)
    return np.iterable(items[0])


class _Titled(Fields):
    """A row's cells by title. The titles are the items' names, or else merely number the columns."""


def _record(header: list[str], cells: Sequence[object]) -> Fields:
    fields = {_FIELDS[title.lower()]: cell for title, cell in zip(header, cells) if title.lower() in _FIELDS}
    return {**fields, "solution": _Titled(zip(map(unguarded, header), cells))}


def _unpacked(solution: object, instance: Instance) -> object:
    """A row of a table as a solution. A lone cell is a bit string, or values between spaces."""
    if isinstance(solution, _Titled):
        names = list(map(str, instance.item_names(np.arange(instance.size))))
        titles = [title for title in solution if title.lower() not in _FIELDS]
        if all(name in solution for name in names):
            # Other columns are remarks, unless they look like the items of a larger instance.
            return {title: solution[title] for title in [*names, *filter(str.isdecimal, titles)]}
        in_order = sorted(titles, key=int) if all(map(str.isdecimal, titles)) else titles
        solution = [solution[title] for title in in_order]
    if isinstance(solution, list) and len(solution) == 1 and isinstance(solution[0], str):
        solution = solution[0]
    if isinstance(solution, str):
        return solution.split() if " " in solution.strip() else list(solution.strip())
    return solution if hasattr(solution, "__len__") else [solution]


def score(instance: Instance, given: object) -> Fields:
    try:
        solution = instance.parse_solution(given)
        return {"status": "feasible", "objective": plain(instance.evaluate(solution)), "solution": solution}
    except (ValueError, TypeError, LookupError) as error:
        return failure("invalid", str(error))


def _amount(value: object, what: str, where: str) -> float | None:
    if value is None or value == "":
        return None
    if (amount := fraction(value, f"{where}: {what}")) < 0:
        raise InputError(f"{where}: {what} must be at least 0")
    return float(amount)


def scored_samples(given: object, cases: Mapping[str, Instance]) -> dict[tuple[str, str], list[Fields]]:
    """By instance and tool, a record per sample. Only the best keeps its solution."""
    tools = [] if given is None else [given]
    if isinstance(given, list | tuple) and all(is_path(each) and Path(each).exists() for each in given):
        tools = list(given)
    short_names = [Path(tool).name if is_path(tool) else "samples" for tool in tools]
    scored: dict[tuple[str, str], list[Fields]] = {}
    for tool, short_name in zip(tools, short_names):
        label = text_of(short_name if short_name and short_names.count(short_name) == 1 else str(tool))
        for sample in _Reader(cases).samples(tool):
            record = score(cases[sample.instance], sample.solution)
            if "note" in record:
                record["note"] = text_of(f"{sample.where}: {record['note']}")
            if (seconds := _amount(sample.seconds, "seconds", sample.where)) is not None:
                record["seconds"] = seconds
            runs = scored.setdefault((sample.instance, label), [])
            count = _amount(sample.count, "a count", sample.where)
            if len(runs) + (count or 1) > MAX_SAMPLES:
                raise InputError(
                    f"{sample.where}: at most {MAX_SAMPLES} samples of an instance can be scored"
                )
            runs += [dict(record) for _ in range(1 if count is None else int(count))]
    for (name, _), runs in scored.items():
        _keep_best_solution(runs, cases[name].maximize)
    return scored


def _keep_best_solution(runs: list[Fields], maximize: bool) -> None:
    feasible = [run for run in runs if "solution" in run]
    best = (max if maximize else min)(feasible, key=lambda run: run["objective"], default=None)
    for run in feasible:
        solution = run.pop("solution")
        if run is best:
            run["solution"] = stored(solution)
