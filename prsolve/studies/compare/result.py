"""What `compare` returns."""

from collections.abc import Collection, Mapping, Sequence
from functools import cached_property

from prsolve.core.files import PathLike
from prsolve.core.instance import Instance
from prsolve.core.result import Record
from prsolve.report.tables import Listing
from prsolve.studies.compare.findings import findings
from prsolve.studies.compare.scoring import COLUMNS, Entry, Scoreboard
from prsolve.studies.compare.tables import SUMMARY, VERDICTS
from prsolve.studies.runner.journal import Fields, Journal, Study

_RANKS = {"relaxation": 0, "exact": 1, "samples": 3}


def _boards(journal: Journal, keys: Collection[tuple] | None, target_gap: float) -> list[Scoreboard]:
    records = {key: record for key, record in journal.records.items() if keys is None or key in keys}
    instances = {key[1]: facts for key, facts in records.items() if key[0] == "instance"}
    entries: dict[str, list[Entry]] = {name: [] for name in instances}
    certified: dict[str, dict[str, Fields]] = {name: {} for name in instances}
    for key, record in records.items():
        if key[0] == "resilience" and key[2] == instances[key[1]]["sha256"]:
            certified[key[1]][key[3]] = record
        if key[0] in ("run", "samples") and key[2] == instances[key[1]]["sha256"]:
            if key[0] == "run":
                entries[key[1]].append(Entry(key[3], record["kind"], key[4], record))
            else:
                entries[key[1]] += [Entry(key[3], "samples", *each) for each in enumerate(record["runs"])]
    for listed in entries.values():
        listed.sort(key=lambda entry: (_RANKS.get(entry.kind, 2), entry.solver, entry.seed))
    return [
        Scoreboard(name, instances[name], listed, target_gap, certified[name])
        for name, listed in entries.items()
        if listed
    ]


class Comparison(Study):
    """What `compare` returns. Its lists of records load with `pandas.DataFrame`.

    Attributes
    ----------
    rows
        A record for each run.
    skipped
        Why each file in a folder that is no instance was left out.
    settings
        The budget and the options that the runs had.
    interrupted
        Whether Ctrl-C ended the study before all runs were made.
    """

    KEYS = ("rows", "summary", "resilience", "findings", "skipped", "settings", "interrupted")

    def __init__(
        self,
        journal: Journal,
        keys: Collection[tuple] | None = None,
        instances: Mapping[str, Instance] | None = None,
        target_gap: float = 0.0,
        skipped: Sequence[str] = (),
    ) -> None:
        self.settings = Record(journal.settings, target_gap=target_gap)
        self.boards = _boards(journal, keys, target_gap)
        self.instances = instances or {}
        self.rows = [row for board in self.boards for row in board.rows]
        self.columns, self.skipped = COLUMNS, list(skipped)

    @cached_property
    def resilience(self) -> list[Record]:
        """A record for each instance and γ, with the verdict, the regret and the shares of the core."""
        return [each for board in self.boards for each in board.verdicts]

    @cached_property
    def summary(self) -> list[Record]:
        """A record for each instance and solver."""
        return [each for board in self.boards for each in board.summary]

    @cached_property
    def findings(self) -> list[str]:
        """The answer in sentences."""
        return findings(self.boards)

    def __repr__(self) -> str:
        return "\n".join([f"Comparison of {len(self.rows)} runs", *self.findings])

    def listings(self) -> list[tuple[str, Listing]]:
        """A title and a table for each instance, then one for the verdicts."""
        verdicts = [("Resilience", Listing(VERDICTS, self.resilience))] * bool(self.resilience)
        return [(board.title, Listing(SUMMARY, board.summary)) for board in self.boards] + verdicts

    def write_html(self, path: PathLike) -> None:
        """Write a page with the tables and charts."""
        from prsolve.studies.compare.page import compare_page

        findings = [*self.findings, *(f"Skipped {reason}" for reason in self.skipped)]
        compare_page(self.boards, self.instances, self.settings, findings, self.interrupted).write(path)
