"""A comparison's tables, for the terminal and the page."""

from prsolve.report.tables import Column, percent, short, yes_or_no

_SOLVER, _STATUS = Column("solver", "solver", str), Column("status", "status", str)
_OUTCOME = (
    Column("bound", "bound"),
    Column("gap", "gap", percent),
    Column("gap_to_known", "to known", percent),
    Column("integral", "integral", yes_or_no),
    Column("seconds", "seconds", short),
    Column("seconds_to_best", "to best", short),
    Column("steps", "steps", short),
)
_PROOF, _NOTE = Column("proof", "proof", str), Column("note", "note", str)
SUMMARY = (
    *(_SOLVER, _STATUS, Column("best", "best"), _OUTCOME[0], Column("gap", "mean gap", percent)),
    *(*_OUTCOME[2:], Column("success_rate", "success", percent), Column("seconds_to_99", "to 99%", short)),
)
RUNS = (
    *(Column("instance", "instance", str), _SOLVER, Column("seed", "seed"), _STATUS),
    *(Column("objective", "objective"), *_OUTCOME, _PROOF, _NOTE),
)
VERDICTS = (
    *(Column("instance", "instance", str), Column("gamma", "γ"), Column("verdict", "verdict", str)),
    *(_PROOF, Column("regret_lower", "regret from"), Column("regret_upper", "to")),
    Column("regret_share", "of the optimum", percent),
    *(Column(key, key, percent) for key in ("stable", "fragile", "undecided")),
    _NOTE,
)
