"""LP files, as CPLEX defined them and Gurobi, HiGHS, Pyomo and PuLP write them."""

import math
import re
from typing import NamedTuple

from prsolve.core.data import Reading
from prsolve.core.errors import InputError
from prsolve.formats.models.data import Exact, Limit, ModelData, exact, limit, unsupported
from prsolve.formats.source import Format, Source, by_keyword

_SECTIONS = {
    "minimize": r"minimi[sz]e|minimum|min",
    "maximize": r"maximi[sz]e|maximum|max",
    "rows": r"subject\s+to|such\s+that|s\.t\.|st\.?|lazy\s+constraints",
    "bounds": r"bounds?",
    "other": r"general\s+constraints?|gencons|pwlobj|user\s+cuts",
    "general": r"generals?|gen|integers?",
    "binary": r"binary|binaries|bin",
    "semi": r"semi-continuous|semis?",
    "sos": r"sos",
    "end": r"end",
}
_TITLE = re.compile(
    r"\s*(?:" + "|".join(f"(?P<{key}>{words})" for key, words in _SECTIONS.items()) + r")(?!\S)(?!\s*[:<>=])",
    re.IGNORECASE,
)
_TOKEN = re.compile(
    r"(?P<number>(?:\d+\.?\d*|\.\d+)(?:[eE][-+]?\d+)?)|(?P<arrow><?->)|(?P<sense>[<>]=?|=[<>=]?)|(?P<sign>[-+])"
    r"|(?P<name>[^\s\[\]+\-*^<>=:/](?:\[[^\s\]]*\]|\([^\s():<>=]*\)|[^\s\[\]+\-*^<>=:])*)|(?P<colon>:)|(?P<other>\S)"
)
_COMMENT = re.compile(r"\\\*.*?\*\\|\\.*")
_INFINITY = ("inf", "infinity")


class _Token(NamedTuple):
    kind: str
    text: str
    line: int


def _tokens(lines: list[str]) -> list[_Token]:
    tokens, seen = [], set[str]()
    for number, line in enumerate(lines, 1):
        line = _COMMENT.sub(" ", line)
        if title := _TITLE.match(line):
            key, rest = str(title.lastgroup), line[title.end() :].strip()
            is_objective = key in ("minimize", "maximize")
            # Variables may be called `max`, `gen` or `end`.
            if (
                not seen
                if is_objective
                else not rest or (key not in seen and line[0] != " " and key != "end")
            ):
                tokens.append(_Token("section", key, number))
                line = rest
                seen.add(key)
        tokens += [_Token(str(found.lastgroup), found[0], number) for found in _TOKEN.finditer(line)]
    return tokens + [_Token("section", "", len(lines))] * 3


class _Parser:
    def __init__(self, lines: list[str]) -> None:
        self.tokens, self.place, self.model = _tokens(lines), 0, ModelData()
        self.binary: list[int] = []

    @property
    def next(self) -> _Token:
        return self.tokens[self.place]

    def take(self, kind: str, described: str) -> str:
        token = self.next
        if token.kind == "arrow":
            raise InputError(unsupported("indicator constraints"))
        if token.text in ("[", "^", "*"):
            raise InputError(unsupported("quadratic terms"))
        if token.kind != kind:
            found = "the section's end" if token.kind == "section" else repr(token.text[:40])
            raise InputError(f"expected {described}, and found {found}")
        self.place += 1
        return token.text

    def parse(self) -> ModelData:
        model = self.model
        if self.next.kind != "section" or self.next.text not in ("minimize", "maximize"):
            raise InputError("an LP file begins with Minimize or Maximize; lp_solve's dialect is not read")
        model.maximize = self.take("section", "") == "maximize"
        if self.next.text.lower() == "multi":
            raise InputError(unsupported("several objectives"))
        self._label()
        costs, model.offset = self._sum()
        for column, cost in costs.items():
            model.cost[column] = cost
        while (section := self.take("section", "+, - or a new section")) != "end":
            if not section:
                raise InputError("the file ends without End; is it cut short?")
            while self.next.kind != "section":
                self._statement(section)
        for column in self.binary:
            model.lower[column] = max(model.lower[column], 0)
            model.upper[column] = min(model.upper[column], 1)
        return model

    def _statement(self, section: str) -> None:
        if section == "rows":
            self._row()
        elif section == "bounds":
            self._bound()
        elif section in ("general", "binary"):
            column = self.model.column(self.take("name", "a variable"))
            self.model.integer[column] = True
            self.binary += [column] * (section == "binary")
        else:
            named = {"semi": "semi-continuous variables", "sos": "SOS constraints"}
            raise InputError(unsupported(named.get(section, "general constraints and user cuts")))

    def _label(self) -> str | None:
        if self.next.kind == "section" or self.tokens[self.place + 1].kind != "colon":
            return None
        self.place += 2
        return self.tokens[self.place - 2].text

    def _sign(self) -> int:
        sign = 1
        while self.next.kind == "sign":
            sign *= -1 if self.take("sign", "") == "-" else 1
        return sign

    def _sum(self) -> tuple[dict[int, Exact], Exact]:
        terms: dict[int, Exact] = {}
        constant: Exact = 0
        more = self.next.kind not in ("section", "sense")
        while more:
            factor: Exact = self._sign()
            if numbered := self.next.kind == "number":
                factor *= exact(self.take("number", ""))
            if numbered and self.next.kind != "name":
                constant += factor
            else:
                column = self.model.column(self.take("name", "a variable"))
                terms[column] = terms.get(column, 0) + factor
            more = self.next.kind == "sign"
        return terms, constant

    def _limit(self) -> Limit:
        sign = self._sign()
        if self.next.text.lower() in _INFINITY:
            return sign * limit(self.take("name", ""))
        return sign * limit(self.take("number", "a number"))

    def _sense(self) -> str:
        return self.take("sense", "<=, >= or =").strip("=") or "="

    def _leading_limit(self) -> list[tuple[str, Limit]]:
        """The start of `3 <= x`, as what it says of x."""
        place = self.place
        while self.tokens[place].kind == "sign":
            place += 1
        first, second = self.tokens[place : place + 2]
        if second.kind != "sense" or not (first.kind == "number" or first.text.lower() in _INFINITY):
            return []
        value = self._limit()
        return [({"<": ">", ">": "<", "=": "="}[self._sense()], value)]

    def _row(self) -> None:
        name = self._label() or f"R{len(self.model.rows) + 1}"
        if self.next.text.upper() in ("S1", "S2") and self.tokens[self.place + 1].kind == "colon":
            raise InputError(unsupported("SOS constraints"))
        limits = self._leading_limit()
        terms, constant = self._sum()
        if not limits or self.next.kind == "sense":
            limits.append((self._sense(), self._limit()))
        line = self.tokens[self.place - 1].line
        if (
            self.next.line == line
            and self.next.kind != "section"
            and self.tokens[self.place + 1].kind != "colon"
        ):
            self.take("colon", "the row to end after the number on its right")
        lower = max((value for sense, value in limits if sense != "<"), default=-math.inf)
        upper = min((value for sense, value in limits if sense != ">"), default=math.inf)
        self.model.add_row(name, terms, lower - constant, upper - constant)

    def _bound(self) -> None:
        limits = self._leading_limit()
        column = self.model.column(self.take("name", "a variable"))
        if not limits and self.next.text.lower() == "free":
            self.place += 1
            limits = [(">", -math.inf), ("<", math.inf)]
        elif not limits or self.next.kind == "sense":
            limits.append((self._sense(), self._limit()))
        for sense, value in limits:
            if sense != "<":
                self.model.lower[column] = value
            if sense != ">":
                self.model.upper[column] = value


def _read(source: Source, reading: Reading) -> ModelData:
    parser = _Parser(source.lines)
    try:
        return parser.parse()
    except InputError as error:
        raise source.error(parser.next.line, str(error)) from None


LP = Format(("model",), by_keyword(r"^\s{0,9}subject to *$", ".lp"), _read, holds="a linear model")
