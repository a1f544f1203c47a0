"""The answer to a comparison, in words."""

import math
import statistics
from collections import Counter
from collections.abc import Iterator, Sequence

from prsolve.core.result import Record, present
from prsolve.report.summary import number
from prsolve.report.tables import counted, percent, short
from prsolve.studies.compare.resilience import spelled
from prsolve.studies.compare.scoring import ANSWERED, Scoreboard

Attempts = list[tuple[Scoreboard, Record]]
"""A solver's summary on each instance that it answered."""

PROVERS = ("relaxation", "exact")
_FAILURES = {
    "crashed": "crashed",
    "hung": "hung",
    "error": "raised an error",
    "invalid": "gave an answer that does not hold",
    "declined": "declined",
}


def _names(attempts: Attempts) -> str:
    return ", ".join(board.name for board, _ in attempts[:4]) + (", …" if len(attempts) > 4 else "")


def _where(some: Attempts, every: Attempts) -> str:
    if len(every) == 1:
        return f"on {_names(some)}"
    if len(some) == len(every):
        return f"on all {len(every)} instances"
    return f"on {len(some)} of {len(every)} instances ({_names(some)})"


def _of_prover(solver: str, attempts: Attempts) -> str:
    proven = [each for each in attempts if each[1].proof]
    parts = [f"proved optimality {_where(proven, attempts)}" if proven else "proved no optimum"]
    if unchecked := sum(summary.proof != "verified" for _, summary in proven):
        parts[0] += f", with no certificate for {counted(unchecked, 'instance')}"
    if attempts[0][1].kind == "relaxation":
        states = Counter(summary.integral for _, summary in attempts)
        words = {True: "integral", False: "fractional"}
        told = [
            word + f" on {states[state]}" * (len(attempts) > 1)
            for state, word in words.items()
            if states[state]
        ]
        parts += [f"the relaxation was {' and '.join(told)}"] if told else []
    gaps = [
        abs(board.excess(summary.bound, board.best))
        for board, summary in attempts
        if not summary.proof and summary.bound is not None
    ]
    if gaps:
        where, most = "elsewhere " * bool(proven), "up to " * (len(gaps) > 1)
        parts.append(f"{where}its bound was {most}{percent(max(gaps))} from the best solution")
    split = _split(attempts, "integral", "It was integral", "It was fractional")
    return f"{solver} ({attempts[0][1].kind}) {'; '.join(parts)}.{split}"


def _split(attempts: Attempts, measure: str, success: str, failure: str) -> str:
    """Where among the thresholds a solver's failures end, if it had both failures and successes."""
    rated = [
        (board.threshold, summary[measure]) for board, summary in attempts if summary[measure] is not None
    ]
    edge = max((threshold.upper for threshold, value in rated if value < 1), default=math.inf)
    above = [threshold.lower for threshold, _ in rated if threshold.lower > edge]
    if not above:
        return ""
    return (
        f" {failure} only where γ* ≤ {spelled(edge, math.ceil)}. "
        f"{success} on the {counted(len(above), 'instance')} with γ* ≥ {spelled(min(above), math.floor)}."
    )


def _of_heuristic(solver: str, attempts: Attempts) -> str:
    goal = "the optimum" if all(board.proven for board, _ in attempts) else "the best value known"
    runs = sum(summary.runs for _, summary in attempts)
    hits = round(sum(summary.success_rate * summary.runs for _, summary in attempts))
    gaps = [summary.gap_to_target for _, summary in attempts]
    near = "came within the target gap of" if attempts[0][0].target_gap else "reached"
    text = f"{solver} ({attempts[0][1].kind}) {near} {goal} in {hits} of {counted(runs, 'run')}"
    if max(gaps) > 1e-9:
        text += f", and was {percent(statistics.fmean(gaps))} from it on average"
        text += f" ({percent(max(gaps))} on its worst instance)" * (len(gaps) > 1)
    return (
        text + _speed(attempts) + "." + _split(attempts, "success_rate", "It always succeeded", "It missed")
    )


def _speed(attempts: Attempts) -> str:
    """Against the relaxation that proved most and, among those, ran fastest; failing one, an exact solver."""
    rivals: dict[str, list[tuple[Record, Record]]] = {}
    for board, summary in attempts:
        for rival in board.summary:
            if rival.kind in PROVERS and rival.seconds and summary.seconds:
                rivals.setdefault(rival.solver, []).append((rival, summary))
    if not rivals:
        return ""

    def ratio(pairs: list[tuple[Record, Record]]) -> float:
        return statistics.geometric_mean(rival.seconds / summary.seconds for rival, summary in pairs)

    def rank(solver: str) -> tuple[int, int, float]:
        pairs = rivals[solver]
        return PROVERS.index(pairs[0][0].kind), -sum(bool(rival.proof) for rival, _ in pairs), ratio(pairs)

    solver = min(rivals, key=rank)
    factor = ratio(rivals[solver])
    if 1 / 1.1 < factor < 1.1:
        return f"; it took about as long as {solver}"
    if factor > 1:
        return f"; it was {short(factor)} times as fast as {solver}"
    return f"; it took {short(1 / factor)} times as long as {solver}"


def _failures(boards: Sequence[Scoreboard]) -> Iterator[str]:
    grouped: dict[tuple[str, str], list[Record]] = {}
    for row in (row for board in boards for row in board.rows if row.status not in ANSWERED):
        grouped.setdefault((row.solver, row.status), []).append(row)
    for (solver, status), rows in grouped.items():
        first = f"first on {rows[0].instance}" if len(rows) > 1 else f"on {rows[0].instance}"
        what = _FAILURES.get(status, status)
        yield f"{solver} {what} in {counted(len(rows), 'run')}, {first}: {rows[0].note}"


def _disagreements(boards: Sequence[Scoreboard]) -> Iterator[str]:
    for board in boards:
        if board.known and board.best is not None:
            value, rounding = board.known["value"], board.known["rounding"]
            said = f"On {board.name}, the known value {number(value)}"
            if board.beats(board.best, value, rounding):
                doubt = ", though it is listed as optimal" * board.known["optimal"]
                yield f"{said} is beaten by a solution of {number(board.best)}{doubt}."
            elif board.bound is not None and board.beats(value, board.bound, rounding):
                yield f"{said} contradicts the {board.proof} bound {number(board.bound)}."


def _verdicts(boards: Sequence[Scoreboard]) -> Iterator[str]:
    rows = [row for board in boards for row in board.verdicts]
    for gamma in sorted({row.gamma for row in rows}):
        own = [row for row in rows if row.gamma == gamma]
        counts = Counter((row.verdict or "not certified").replace("-", " ") for row in own)
        told = ", ".join(f"{count} {verdict}" for verdict, count in counts.items())
        text = f"At γ = {number(gamma)}, of {counted(len(own), 'instance')}: {told}."
        if shares := present(own, "stable"):
            text += f" On average {percent(statistics.fmean(shares))} of the decisions are proven stable."
        yield text


def findings(boards: Sequence[Scoreboard]) -> list[str]:
    attempts: dict[tuple[str, str], Attempts] = {}
    for board in boards:
        for summary in board.summary:
            if summary.best is not None:
                attempts.setdefault((board.facts["problem"], summary.solver), []).append((board, summary))
    several = len({problem for problem, _ in attempts}) > 1
    sentences = [
        f"{problem}: " * several + (_of_prover if each[0][1].kind in PROVERS else _of_heuristic)(solver, each)
        for (problem, solver), each in attempts.items()
    ]
    return [*sentences, *_verdicts(boards), *_disagreements(boards), *_failures(boards)]
