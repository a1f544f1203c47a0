"""MPS files, free and fixed."""

import math
from collections.abc import Callable

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.models.data import Exact, ModelData, exact, limit, unsupported
from prsolve.formats.source import Format, Source, by_keyword

_UNSUPPORTED = {
    **dict.fromkeys(("QUADOBJ", "QMATRIX", "QSECTION", "QCMATRIX"), "quadratic terms"),
    **dict.fromkeys(("SOS", "SETS"), "SOS constraints"),
    "INDICATORS": "indicator constraints",
    "CSECTION": "conic constraints",
    "GENCONS": "general constraints",
    "PWLOBJ": "a piecewise-linear objective",
}
_FIXED_FIELDS = ((1, 3), (4, 12), (14, 22), (24, 36), (39, 47), (49, 61))
_FIXED_GAPS = (3, 12, 13, 22, 23, 36, 37, 38, 47, 48)


def _fixed_fields(line: str) -> list[str]:
    if line[61:].strip() or any(line[gap : gap + 1].strip() for gap in _FIXED_GAPS):
        raise InputError("a field lies outside its columns")
    return [field for start, end in _FIXED_FIELDS if (field := line[start:end].strip())]


class _Parser:
    def __init__(self, split: Callable[[str], list[str]]) -> None:
        self.split, self.model, self.line = split, ModelData(), 0
        self.objective: str | None = None
        self.terms: dict[str, dict[int, Exact]] = {}
        self.senses: dict[str, str] = {}
        self.sides: dict[str, dict[str, str]] = {"RHS": {}, "RANGES": {}}
        self.set_names: dict[str, str] = {}
        self.marked = False
        self.bounded: set[int] = set()
        self.bounded_below: set[int] = set()

    def parse(self, lines: list[str]) -> ModelData:
        handlers: dict[str, Callable[[list[str]], None]] = {
            "NAME": lambda fields: None,
            **dict.fromkeys(("OBJSENSE", "OBJSENS"), self._sense),
            "OBJNAME": lambda fields: setattr(self, "objective", fields[0]),
            **dict.fromkeys(("ROWS", "LAZYCONS"), self._row),
            "COLUMNS": self._entries,
            "RHS": lambda fields: self._side("RHS", fields),
            "RANGES": lambda fields: self._side("RANGES", fields),
            "BOUNDS": self._bound,
        }
        section = ""
        for self.line, line in enumerate(lines, 1):  # noqa: B020
            if line.startswith("*") or not (words := line.split()):
                if line.upper().startswith("*SENSE:MAX"):  # PuLP says it nowhere else
                    self.model.maximize = True
                continue
            title = "" if line[0].isspace() else words[0].upper()
            if title == "ENDATA":
                return self._finished()
            if title in _UNSUPPORTED:
                raise InputError(unsupported(f"{_UNSUPPORTED[title]} (section {title})"))
            if title in handlers and (len(words) == 1 or title.startswith(("NAME", "OBJ"))):
                section = title
                if words[1:]:
                    handlers[section](words[1:])
            elif not section or (title and len(words) == 1 and not section.startswith("OBJ")):
                raise InputError(f"{words[0][:40]!r} is not a section of an MPS file")
            else:
                plain = section.startswith(("NAME", "OBJ")) or self.split is str.split
                handlers[section](words if plain else self.split(line))
        raise InputError("the file ends without ENDATA; is it cut short?")

    def _sense(self, fields: list[str]) -> None:
        if not (word := fields[0].upper()).startswith(("MIN", "MAX")):
            raise InputError(f"the objective's sense must be MIN or MAX, not {fields[0]!r}")
        self.model.maximize = word.startswith("MAX")

    def _row(self, fields: list[str]) -> None:
        if len(fields) == 6 and fields[0] == "N":
            raise InputError(unsupported("several objectives"))
        if len(fields) != 2 or fields[0].upper() not in ("N", "E", "L", "G"):
            raise InputError("expected N, E, L or G, and a row's name")
        sense, name = fields[0].upper(), fields[1]
        if name in self.terms:
            raise InputError(f"the row {name} is declared twice")
        self.terms[name], self.senses[name] = {}, sense
        if sense == "N" and self.objective is None:
            self.objective = name

    def _entries(self, fields: list[str]) -> None:
        if len(fields) > 2 and fields[-2].strip("'\"") == "MARKER" and fields[-2] not in self.terms:
            if (marker := fields[-1].strip("'\"")) not in ("INTORG", "INTEND"):
                raise InputError(unsupported(f"SOS constraints (marker {marker})"))
            self.marked = marker == "INTORG"
            return
        if len(fields) not in (3, 5):
            raise InputError("expected a variable, and one or two pairs of a row and a number")
        column = self.model.column(fields[0], integer=self.marked)
        for place in range(1, len(fields), 2):
            if (terms := self.terms.get(fields[place])) is None:
                raise InputError(f"the row {fields[place]} is not declared under ROWS")
            if column in terms:
                raise InputError(f"{fields[0]} has two coefficients in the row {fields[place]}")
            terms[column] = exact(fields[place + 1])

    def _one_set(self, section: str, name: str) -> None:
        if self.set_names.setdefault(section, name) != name:
            raise InputError(f"{section} holds two sets, {self.set_names[section]} and {name}; keep one")

    def _side(self, section: str, fields: list[str]) -> None:
        if not 2 <= len(fields) <= 5:
            raise InputError("expected one or two pairs of a row and a number")
        if len(fields) % 2:
            self._one_set(section, fields.pop(0))
        for row, value in zip(fields[::2], fields[1::2]):
            if row not in self.terms or row in self.sides[section]:
                raise InputError(f"the row {row} is not declared under ROWS, or is listed twice here")
            (exact if self.senses[row] == "N" else limit)(value)
            self.sides[section][row] = value

    def _bound(self, fields: list[str]) -> None:
        model, kind, rest = self.model, fields[0].upper(), fields[1:]
        if kind in ("SC", "SI"):
            raise InputError(unsupported(f"semi-continuous variables (bound {kind})"))
        valued = kind in ("UP", "LO", "FX", "LI", "UI")
        if not (valued or kind in ("FR", "MI", "PL", "BV")) or not 1 + valued <= len(rest) <= 3:
            raise InputError("expected a kind of bound such as UP or LO, a variable and a number")
        needless = len(rest) == 3 or (
            len(rest) == 2 and rest[1] not in model.columns and rest[0] in model.columns
        )
        value = limit(rest.pop()) if valued or needless else 0
        if len(rest) == 2:
            self._one_set("BOUNDS", rest[0])
        if (column := model.columns.get(rest[-1])) is None:
            raise InputError(f"the variable {rest[-1]} is not listed under COLUMNS")
        lower = {"LO": value, "LI": value, "FX": value, "FR": -math.inf, "MI": -math.inf, "BV": 0}
        upper = {"UP": value, "UI": value, "FX": value, "FR": math.inf, "PL": math.inf, "BV": 1}
        model.lower[column] = lower.get(kind, model.lower[column])
        model.upper[column] = upper.get(kind, model.upper[column])
        model.integer[column] |= kind in ("LI", "UI", "BV")
        self.bounded.add(column)
        if kind in lower:
            self.bounded_below.add(column)

    def _finished(self) -> ModelData:
        model = self.model
        if self.objective is not None and self.senses.get(self.objective) != "N":
            raise InputError(f"the objective {self.objective} is not a row of kind N")
        for name, sense in self.senses.items():
            side = limit(self.sides["RHS"].get(name, "0"))
            if name == self.objective:
                model.offset = -exact(self.sides["RHS"].get(name, "0"))
                for column, cost in self.terms[name].items():
                    model.cost[column] = cost
            elif sense != "N":
                width = limit(self.sides["RANGES"].get(name, "0" if sense == "E" else "inf"))
                lower = side - max(width, -width) if sense == "L" or (sense == "E" and width < 0) else side
                upper = side + max(width, -width) if sense == "G" or (sense == "E" and width > 0) else side
                if lower == lower and upper == upper:  # else it is a row like `≤ ∞`
                    model.add_row(name, self.terms[name], lower, upper)
        for name, column in model.columns.items():
            if model.upper[column] < 0 and column not in self.bounded_below:
                raise InputError(
                    f"{name} has a negative upper bound and no lower one, which solvers read in different "
                    "ways; add a bound MI or LO"
                )
        if binary := [j for j, marked in enumerate(model.integer) if marked and j not in self.bounded]:
            model.notes["integers_without_bounds_read_as_binary"] = len(binary)
            for column in binary:
                model.upper[column] = 1
        if spare := list(self.senses.values()).count("N") - (self.objective is not None):
            model.notes["free_rows_ignored"] = spare
        return model


def _read(source: Source, reading: Reading) -> ModelData:
    """Only the fixed layout allows spaces in names. The reading that gets further names the fault."""
    failures = []
    for parser in (_Parser(str.split), _Parser(_fixed_fields)):
        try:
            return parser.parse(source.lines)
        except InputError as error:
            failures.append((parser.line, str(error)))
    raise source.error(*max(failures, key=lambda failure: failure[0]))


MPS = Format(("model",), by_keyword(r"^rows *\n\s*[nelg] +\S", ".mps"), _read, holds="a linear model")
