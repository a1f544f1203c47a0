"""The maximum cut of any graph with a proof: reduce it, solve each block, and put the pieces together."""

from collections.abc import Callable
from dataclasses import dataclass, field
from fractions import Fraction
from functools import partial

import numpy as np

from prsolve.check.maxcut.public import Graph
from prsolve.core.numbers import Array
from prsolve.core.solver import Evidence, Outcome, Relaxation, Run
from prsolve.problems.maxcut import schedule
from prsolve.problems.maxcut.exact.block import Block, Plan
from prsolve.problems.maxcut.exact.branching import Proof, fits
from prsolve.problems.maxcut.exact.reduction import Reduction, reduce
from prsolve.problems.maxcut.instance import MaxCut
from prsolve.problems.maxcut.relaxations.leaves import Cost, by_enumeration, by_signs, can_enumerate

_ALWAYS_SEARCHED = 100
"""A larger block gets a greedy cut even with no time left."""
_SECONDS_PER_PART = 3e-4

Report = Callable[[int, int], None]
"""Called with a cut's weight and a bound."""


@dataclass(frozen=True)
class Found:
    sides: Array
    proof: Evidence
    proven: int
    """The bound that the checker will find in the proof."""
    bound: int
    """No larger; it may rest on a tree that was too large to keep."""
    sdp_value: float | None = None
    details: dict[str, int] = field(default_factory=dict)


@dataclass
class _Piece:
    """A part's standing, in its exact weights."""

    graph: Graph
    sides: Array
    tree: Evidence
    proven: int
    bound: int
    cost: Cost

    @classmethod
    def plain(cls, graph: Graph, sides: Array, exactly: bool) -> "_Piece":
        leaf, sides = by_enumeration(graph) if exactly else (by_signs(graph), sides)
        proof = Proof.of(graph, leaf)
        return cls(graph, sides, {"nodes": proof.nodes}, proof.bound, proof.bound, proof.cost)

    @classmethod
    def of(cls, block: Block) -> "_Piece":
        coarse, proof = block.coarse, block.proof
        bounds = coarse.bound(proof.bound), coarse.bound(block.bound)
        return cls(coarse.exact, block.best.sides, coarse.tree(proof.nodes), *bounds, proof.cost)


def optimise(
    graph: Graph,
    run: Run,
    plan: Plan,
    allowed_gap: Callable[[int], Fraction] = lambda _: Fraction(0),
    report: Report = lambda value, bound: None,
) -> Found:
    """Starts from `run.start`. `allowed_gap` says what gap counts as closed around a cut of some weight."""
    if can_enumerate(graph):
        piece = _Piece.plain(graph, np.zeros(graph.size, np.int8), True)
        return Found(
            _preferring(run.start, piece.sides, graph), {"trees": [piece.tree]}, piece.bound, piece.bound
        )
    reduction = reduce(graph, run.budget.part(schedule.REDUCTION))
    reserve, first = reduction.seconds, run.budget.part(schedule.FIRST_CUTS)
    pieces: list[_Piece] = []
    blocks: dict[int, Block] = {}
    for position, (part, vertices) in enumerate(reduction.parts):
        start = None if run.start is None else run.start[vertices].astype(np.int8)
        in_time = run.budget.remaining > reserve
        if can_enumerate(part) or not (in_time or part.size > _ALWAYS_SEARCHED):
            pieces.append(
                _Piece.plain(part, np.zeros(part.size, np.int8) if start is None else start, in_time)
            )
            reserve += pieces[-1].cost.seconds + _SECONDS_PER_PART
        else:
            blocks[position] = Block(part, start, plan, Run(first, run.rng))
            pieces.append(_Piece.of(blocks[position]))
    value = sum(piece.graph.value(piece.sides) for piece in pieces)
    bound = sum(piece.bound for piece in pieces)
    edges = sum(len(each.graph.tails) for each in blocks.values())
    slack = int(allowed_gap(reduction.original(value)) * 2**reduction.shift / (2 * max(len(blocks), 1)))
    report(reduction.original(value), reduction.original(bound))
    for position, block in sorted(blocks.items(), key=lambda each: len(each[1].graph.tails)):
        piece, coarse = pieces[position], block.coarse
        value, bound = value - piece.graph.value(piece.sides), bound - piece.bound
        block.slack = slack >> coarse.bits
        block.on_progress = partial(_tell, report, reduction, block, value, bound)
        share, edges = len(piece.graph.tails) / edges, edges - len(piece.graph.tails)
        block.solve(run.part(at_most=max(share, schedule.MIN_BLOCK) * (run.budget.remaining - reserve)))
        pieces[position] = piece = _Piece.of(block)
        value, bound = value + piece.graph.value(piece.sides), bound + piece.bound
        reserve += piece.cost.seconds
        if block.beaten:
            break
    return _assembled(graph, reduction, pieces, list(blocks.values()), run.start)


def _preferring(start: Array | None, sides: Array, graph: Graph) -> Array:
    return start if start is not None and graph.value(start) >= graph.value(sides) else sides


def _tell(report: Report, reduction: Reduction, block: Block, others: int, others_bound: int) -> None:
    value, bound = block.coarse.at_least(block.best.value), block.coarse.bound(block.bound)
    report(reduction.original(others + value), reduction.original(others_bound + bound))


def _assembled(
    graph: Graph, reduction: Reduction, pieces: list[_Piece], blocks: list[Block], start: Array | None
) -> Found:
    sides = _preferring(start, reduction.solution([piece.sides for piece in pieces]), graph)
    bound, cost = sum(piece.bound for piece in pieces), Cost()
    for position, piece in enumerate(pieces):
        if not fits(cost.plus(piece.cost), graph):
            pieces[position] = _Piece.plain(piece.graph, piece.sides, False)
        cost = cost.plus(pieces[position].cost)
    proof = reduction.proof([piece.tree for piece in pieces])
    proven = sum(piece.proven for piece in pieces)
    untouched = len(blocks) == 1 and not {"removed", "parts"} & proof.keys() and not blocks[0].coarse.bits
    details = {
        "removed": len(reduction.removed),
        "blocks": len(pieces),
        "nodes": sum(each.nodes for each in blocks),
    }
    proven, bound = (graph.floor(reduction.original(each)) for each in (proven, bound))
    sdp_value = blocks[0].sdp_value if untouched else None
    return Found(sides, proof, proven, bound, sdp_value and sdp_value / 2**reduction.shift, details)


def outcome_of(instance: MaxCut, run: Run, plan: Plan) -> Outcome:
    def allowed_gap(value: int) -> Fraction:
        return instance.tolerance * abs(instance.objective(value)) / instance.weights.unit

    def report(value: int, bound: int) -> None:
        run.report(objective=instance.objective(value), bound=instance.objective(bound))

    found = optimise(instance.graph, run, plan, allowed_gap, report)
    relaxation = None
    if found.sdp_value is not None:
        fractional = found.sdp_value > instance.graph.value(found.sides) + 1e-3 * instance.graph.total
        relaxation = Relaxation(
            float(instance.objective(Fraction(found.sdp_value))), False if fractional else None
        )
    return Outcome(
        found.sides,
        evidence=({"kind": "bound", **found.proof},),
        bound=instance.objective(found.bound) if found.bound < found.proven else None,
        relaxation=relaxation,
        steps=found.details.get("nodes"),
        details={key: count for key, count in found.details.items() if count and key != "nodes"},
    )
