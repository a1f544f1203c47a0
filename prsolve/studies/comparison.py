"""What `compare` returns."""

import json
from collections.abc import Collection, Mapping
from functools import cached_property
from typing import Any

from prsolve.core.files import PathLike
from prsolve.core.instance import Instance
from prsolve.core.result import Record, jsonable
from prsolve.report.tables import Column, Listing, percent, short, write_records, yes_or_no
from prsolve.studies.findings import findings
from prsolve.studies.journal import Journal
from prsolve.studies.scoring import COLUMNS, Entry, Scoreboard

_RANKS = {"relaxation": 0, "exact": 1, "samples": 3}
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
_SUMMARY = (
    *(
        _SOLVER,
        _STATUS,
        Column("best", "best"),
        _OUTCOME[0],
        Column("gap", "mean gap", percent),
        *_OUTCOME[2:],
    ),
    *(Column("success_rate", "success", percent), Column("seconds_to_99", "to 99%", short)),
)
_RUNS = (
    *(Column("instance", "instance", str), _SOLVER, Column("seed", "seed"), _STATUS),
    *(
        Column("objective", "objective"),
        *_OUTCOME,
        Column("proof", "proof", str),
        Column("note", "note", str),
    ),
)


def _boards(journal: Journal, keys: Collection[tuple] | None, target_gap: float) -> list[Scoreboard]:
    records = {key: record for key, record in journal.records.items() if keys is None or key in keys}
    instances = {key[1]: facts for key, facts in records.items() if key[0] == "instance"}
    entries: dict[str, list[Entry]] = {name: [] for name in instances}
    for key, record in records.items():
        if key[0] in ("run", "samples") and key[2] == instances[key[1]]["sha256"]:
            if key[0] == "run":
                entries[key[1]].append(Entry(key[3], record["kind"], key[4], record))
            else:
                entries[key[1]] += [Entry(key[3], "samples", *each) for each in enumerate(record["runs"])]
    for listed in entries.values():
        listed.sort(key=lambda entry: (_RANKS.get(entry.kind, 2), entry.solver, entry.seed))
    return [
        Scoreboard(name, instances[name], listed, target_gap) for name, listed in entries.items() if listed
    ]


class Comparison:
    """`rows` (one per run) and `summary` (one per instance and solver) load with `pandas.DataFrame`."""

    def __init__(
        self,
        journal: Journal,
        keys: Collection[tuple] | None = None,
        instances: Mapping[str, Instance] | None = None,
        target_gap: float = 0.0,
    ) -> None:
        self.settings = Record(journal.settings, target_gap=target_gap)
        self.boards = _boards(journal, keys, target_gap)
        self.instances = instances or {}
        self.rows = [row for board in self.boards for row in board.rows]
        self.skipped: list[str] = []
        self.interrupted = False

    @cached_property
    def summary(self) -> list[Record]:
        return [each for board in self.boards for each in board.summary]

    @cached_property
    def findings(self) -> list[str]:
        return findings(self.boards)

    def __repr__(self) -> str:
        return "\n".join([f"Comparison of {len(self.rows)} runs", *self.findings])

    def to_dict(self) -> dict[str, Any]:
        keys = ("rows", "summary", "findings", "skipped", "settings", "interrupted")
        return {key: jsonable(getattr(self, key)) for key in keys}

    def to_json(self) -> str:
        return json.dumps(self.to_dict())

    def listings(self) -> list[tuple[str, Listing]]:
        """A title and a table for each instance."""
        return [(board.title, Listing(_SUMMARY, board.summary)) for board in self.boards]

    def run_listing(self) -> Listing:
        return Listing(_RUNS, self.rows)

    def write_csv(self, path: PathLike) -> None:
        write_records(path, COLUMNS, self.rows)

    def write_html(self, path: PathLike) -> None:
        from prsolve.studies.compare_page import compare_page

        compare_page(self).write(path)
