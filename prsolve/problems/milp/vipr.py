"""A proof of optimality or infeasibility in the VIPR format, version 1.0 (Cheung, Gleixner and Steffy, 2017).

VIPR wants every step spelled out, so the bounds that absorb a residual get multipliers of their own here.
"""

import math
import re
from collections.abc import Iterable, Iterator, Mapping
from fractions import Fraction
from typing import Any

import numpy as np

from prsolve.check.checker import Fields
from prsolve.check.milp.public import (
    MilpView,
    Multipliers,
    Program,
    combination,
    derived_row,
    function_in,
    is_empty,
    is_finite,
    multipliers_in,
    proven_cost,
    side_bounds,
    sides_of,
    tighten,
    under_ceiling,
)
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.formats.models.data import Exact, Limit

Weights = dict[int, Exact]
"""By the number of a VIPR constraint."""


def _terms(pairs: Iterable[tuple[int, Exact]]) -> str:
    texts = [f"{index} {value}" for index, value in pairs if value]
    return " ".join([str(len(texts)), *texts])


def _scaled(weights: Weights, factor: Exact) -> Weights:
    return {index: weight * factor for index, weight in weights.items()}


class _Writer:
    """It follows the proof as the checker does, and knows the constraint behind each bound and side."""

    def __init__(self, view: MilpView) -> None:
        program = view.program
        self.case = program.with_bounds(program.lower.copy(), program.upper.copy())
        self.lines: list[str] = []
        self.bounds: tuple[dict[int, int], dict[int, int]] = {}, {}
        """By column, for the upper and the lower bounds."""
        for is_lower, ends in ((True, program.lower), (False, program.upper)):
            for column in (column for column, end in enumerate(ends) if is_finite(end)):
                self.bounds[is_lower][column] = self.state("LG"[is_lower], ends[column], f"1 {column} 1")
        self.bound_count = len(self.lines)
        self.rows: list[dict[bool, int]] = []
        for row, (lower, upper) in enumerate(zip(program.rows.lower, program.rows.upper)):
            terms = _terms(zip(*program.rows.terms(row)))
            if lower == upper:
                self.rows.append(dict.fromkeys((True, False), self.state("E", lower, terms)))
            else:
                sides = ((True, lower), (False, upper))
                self.rows.append(
                    {key: self.state("LG"[key], side, terms) for key, side in sides if is_finite(side)}
                )
        self.given_count = len(self.lines)

    def state(self, sense: str, side: Limit, terms: str, reason: str = "") -> int:
        self.lines.append(f"C{len(self.lines)} {sense} {side} {terms}" + f" {{ {reason} }} -1" * bool(reason))
        return len(self.lines) - 1

    def derive(self, sense: str, side: Limit, terms: str, weights: Weights, rule: str = "lin") -> int:
        return self.state(sense, side, terms, f"{rule} {_terms(weights.items())}")

    def _absorbing(self, columns: Array, residual: Array) -> Weights:
        return {
            self.bounds[value > 0][column]: value
            for column, value in zip(columns.tolist(), residual)
            if value
        }

    def _of_rows(self, multipliers: Multipliers) -> Weights:
        return {self.rows[row][weight > 0]: weight for row, weight in zip(*multipliers[:2]) if weight}

    def proving(self, function: Array | int, multipliers: Multipliers) -> Weights:
        """The weights that add up to the function."""
        residual = function - combination(self.case, multipliers)[0].astype(object)
        return self._of_rows(multipliers) | self._absorbing(used := np.flatnonzero(residual), residual[used])

    def follow(self, step: Fields) -> None:
        if "cuts" in step:
            self.case = self.case.with_rows([self._cut(cut) for cut in step.parts("cuts")])
        for row in step.content.get("propagate", ()):
            for sign, columns, values, side in sides_of(self.case, row):
                if is_finite(side):
                    self._narrow(columns, values, side, {self.rows[row][sign > 0]: sign})
        if "fix" in step:
            multipliers = multipliers_in(step.part("fix"), self.case)
            coefficients, side = combination(self.case, multipliers)
            self._narrow(
                used := np.flatnonzero(coefficients),
                coefficients[used].astype(object),
                side,
                self._of_rows(multipliers),
            )

    def _cut(self, cut: Fields) -> tuple[Mapping[int, Exact], Limit, Limit]:
        case, at = self.case, cut.content["split"]["at"]
        function, split = function_in(cut, case.width), function_in(cut.part("split"), case.width)
        terms, bound, parts = _terms(enumerate(function)), min(side_bounds(case, cut)), []
        for is_upper_side, side in enumerate(cut.parts("sides")):
            assumed = self.state("LG"[is_upper_side], at + is_upper_side, _terms(enumerate(split)), "asm")
            multipliers, weight = multipliers_in(side, case), side.content["weight"] * (2 * is_upper_side - 1)
            weights = self.proving(function * multipliers.scale - split * weight, multipliers) | {
                assumed: weight
            }
            parts += [
                self.derive("G", bound, terms, _scaled(weights, Fraction(1, multipliers.scale))),
                assumed,
            ]
        either, row = self.state("G", bound, terms, "uns {} {} {} {}".format(*parts)), derived_row(case, cut)
        self.rows.append(
            {True: self.derive("G", row[1], terms, {either: 1}, "rnd" if row[1] > bound else "lin")}
        )
        return row

    def _narrow(self, columns: Array, values: Array, side: Limit, weights: Weights) -> None:
        """A long inequality is first cut into blocks, so that n new bounds take n√n numbers and not n²."""
        ends = np.where(values > 0, self.case.upper[columns], self.case.lower[columns])
        changes = {change.column: change for change in tighten(self.case, columns, values, side)}
        size = max(30, math.isqrt(len(columns)))
        blocks = np.arange(len(columns)) // size
        for block in np.unique(blocks[np.isin(columns, list(changes))]).tolist():
            inside, outside, own = np.flatnonzero(blocks == block), blocks != block, weights
            if outside.any():
                rest = side - sum(values[outside] * ends[outside])
                terms = _terms(zip(columns[inside], values[inside]))
                own = {
                    self.derive(
                        "G", rest, terms, weights | self._absorbing(columns[outside], -values[outside])
                    ): 1
                }
            for place in inside.tolist():
                if change := changes.get(columns[place]):
                    others = inside[inside != place]
                    total = _scaled(
                        own | self._absorbing(columns[others], -values[others]), Fraction(1, values[place])
                    )
                    rule = "rnd" if self.case.integer[change.column] else "lin"
                    self.bounds[change.is_lower][change.column] = self.derive(
                        "LG"[change.is_lower], change.bound, f"1 {change.column} 1", total, rule
                    )

    def contradiction(self, weights: Weights) -> int:
        """Any false inequality implies any other in VIPR."""
        return self.derive("G", 1, "0", weights)

    def tree(
        self, nodes: Iterator[Fields], goal: tuple[str, Limit, str], unit: Fraction, cutoff: int | None
    ) -> int:
        """The constraint that states the goal. With a `cutoff`, every leaf contradicts that constraint."""
        waiting: list[list[Any]] = []
        for node in nodes:
            if "branch" in node:
                waiting.append([*node.content["branch"], []])
                self._assume(waiting[-1], 0)
                continue
            done = self._leaf(multipliers_in(node, self.case), goal, unit, cutoff)
            while waiting:
                column, _, parts, before = waiting[-1]
                side = len(parts) // 2
                parts += [done, self.bounds[side][column]]
                self.bounds[side][column] = before
                if not side:
                    self._assume(waiting[-1], 1)
                    break
                done = self.state(*goal, "uns {} {} {} {}".format(*waiting.pop()[2]))
        return done

    def _assume(self, branching: list[Any], side: int) -> None:
        column, at = branching[:2]
        branching[3:] = [self.bounds[side].get(column)]
        self.bounds[side][column] = self.state("LG"[side], at + side, f"1 {column} 1", "asm")

    def _leaf(
        self, multipliers: Multipliers, goal: tuple[str, Limit, str], unit: Fraction, cutoff: int | None
    ) -> int:
        weights = self.proving(self.case.cost * multipliers.scale, multipliers)
        if multipliers.scale and cutoff is None:
            return self.derive(*goal, _scaled(weights, unit / multipliers.scale))
        return self.contradiction(weights | ({} if cutoff is None else {cutoff: -multipliers.scale}))

    def crossing(self) -> int:
        column = int((self.case.lower > self.case.upper).argmax())
        return self.contradiction({self.bounds[True][column]: 1, self.bounds[False][column]: -1})


def _derivations(writer: _Writer, program: Program, proof: Fields, bound: Limit, unit: Fraction) -> None:
    """With a whole cost, the tree refutes the assumption that the cost is below the bound."""
    costs, cutoff = _terms(enumerate(program.cost)), None
    goal: tuple[str, Limit, str] = (
        ("GL"[unit < 0], bound * unit, "OBJ") if is_finite(bound) else ("G", 1, "0")
    )
    if program.has_whole_cost and is_finite(bound):
        cutoff = writer.state("L", bound - 1, costs, "asm")
    if "ceiling" in proof:
        ceiling = proof.fraction("ceiling")
        source: Weights = (
            {cutoff: 1} if cutoff is not None else {writer.state("L", ceiling * unit, "OBJ", "sol"): 1 / unit}
        )
        writer.case = under_ceiling(writer.case, ceiling)
        terms = _terms(enumerate(program.cost * ceiling.denominator))
        writer.rows.append(
            {False: writer.derive("L", ceiling.numerator, terms, _scaled(source, ceiling.denominator))}
        )
    for step in (node for node in proof.parts("nodes") if "continue" in node):
        writer.follow(step)
    nodes = (node for node in proof.parts("nodes") if "continue" not in node)
    inner = goal if cutoff is None else ("G", 1, "0")
    done = writer.crossing() if is_empty(writer.case) else writer.tree(nodes, inner, unit, cutoff)
    if cutoff is not None:
        other = writer.state("G", bound, costs, "asm")
        sense, side, terms = goal
        writer.state(
            sense,
            side,
            terms,
            f"uns {done} {cutoff} {writer.derive(sense, side, terms, {other: unit})} {other}",
        )


def vipr_text(view: MilpView, certificate: Mapping[str, Any]) -> str:
    """From one of our own certificates, whose trees take all their other steps before they branch."""
    program, unit, solution = view.program, view.unit, certificate.get("solution")
    proofs = [Fields(each) for each in certificate["evidence"] if each["kind"] in ("bound", "infeasible")]
    if not proofs:
        raise InputError(
            "a .vipr file holds a verified bound or a proof of infeasibility, and this run has neither"
        )
    proof, writer = proofs[-1], _Writer(view)
    bound, _ = proven_cost(program, proof)
    notes = ["Written by prsolve. Each row is scaled to whole numbers."]
    notes += [f"The objective leaves out its constant, {view.offset}."] * bool(view.offset)
    relation, solutions = "infeas", ["SOL 0"]
    if solution is not None:
        if "ceiling" in proof and not program.has_whole_cost:
            if proof.fraction("ceiling") < program.cost_of(solution):
                raise InputError(
                    "a .vipr file cannot be written for a solution that is not the best one found"
                )
            notes += ["The objective is negated, since VIPR cuts off by a solution only when minimising."] * (
                unit < 0
            )
            unit = abs(unit)
        relation = "range {} {}".format(*sorted((bound * unit, program.cost_of(solution) * unit)))
        solutions = ["SOL 1", f"best {_terms(enumerate(solution))}"]
    if solution is None or program.cost.any():
        _derivations(writer, program, proof, bound, unit)
    else:
        relation = "range -inf 0" if unit > 0 else "range 0 inf"
    integers = np.flatnonzero(program.integer).tolist()
    return "\n".join(
        [
            *(f"% {note}" for note in notes),
            *(
                "VER 1.0",
                f"VAR {program.width}",
                *(re.sub(r"\s", "_", name) for name in view.variables.texts()),
            ),
            *(f"INT {len(integers)}", " ".join(map(str, integers))),
            *(f"OBJ {'max' if unit < 0 else 'min'}", _terms(enumerate(program.cost * unit))),
            *(f"CON {writer.given_count} {writer.bound_count}", *writer.lines[: writer.given_count]),
            *(f"RTP {relation}", *solutions),
            *(f"DER {len(writer.lines) - writer.given_count}", *writer.lines[writer.given_count :], ""),
        ]
    )
