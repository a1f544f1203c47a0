"""The file in which finished trials are saved as they come. docs/compare.md specifies it."""

import json
import logging
import os
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import contextmanager, nullcontext
from dataclasses import dataclass
from pathlib import Path
from typing import Any, BinaryIO, Self, TypeVar

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, read_bytes
from prsolve.core.result import Keyed, Record, jsonable
from prsolve.parallel.processes import Failure
from prsolve.parallel.scheduling import Placement, Progress, Trial, run_trials
from prsolve.report.tables import write_records

VERSION = 1
_REFRESH_SECONDS = 0.5

Key = tuple[Any, ...]
Fields = dict[str, Any]
"""A record's key and its other fields, as JSON holds them."""


def failure(status: str, note: str) -> Fields:
    return {"status": status, "note": " ".join(note.split())[:300]}


class Journal:
    """JSON lines: a header with the settings, then records, of which the last with a given key counts."""

    def __init__(self, study: str, settings: Fields) -> None:
        self.format, self.settings = f"prsolve-{study}", jsonable(settings)
        self.records: dict[Key, Fields] = {}
        self._file: BinaryIO | None = None

    @classmethod
    def read(cls, study: str, path: PathLike) -> "Journal":
        """A last line without its end was cut off by a kill, and does not count."""
        lines = read_bytes(path).split(b"\n")[:-1]
        header = _parsed(lines[0]) if lines else {}
        journal = cls(study, header.get("settings", {}))
        if header.get("format") != journal.format or not isinstance(header.get("settings"), dict):
            raise InputError(f"{path}: this is not a store of `prsolve {study}`")
        if header.get("version") != VERSION:
            raise InputError(f"{path}: its format is of version {header.get('version')}; upgrade prsolve")
        for number, line in enumerate(lines[1:], 2):
            if line.strip():
                record = _parsed(line)
                key = record.pop("key", None)
                if not (isinstance(key, list) and key and all(isinstance(part, str | int) for part in key)):
                    raise InputError(f"{path}, line {number}: this record is damaged; delete the line")
                journal.records[tuple(key)] = record
        return journal

    @contextmanager
    def saved_in(self, path: Path, *, disposable: bool) -> Iterator[None]:
        """Take over what the file holds, and append to it."""
        if path.suffix.lower() == ".gz":
            raise InputError(f"{path}: a store grows line by line, so it cannot be packed")
        kept = 0
        if path.is_file() and path.stat().st_size:
            stored = self.read(self.format.removeprefix("prsolve-"), path)
            changed = [name for name, value in self.settings.items() if stored.settings.get(name) != value]
            if not changed:
                self.records, kept = stored.records, path.read_bytes().rfind(b"\n") + 1
            elif disposable:
                logging.getLogger("prsolve").info("Starting afresh, since %s has changed.", changed[0])
            else:
                name, then = changed[0], stored.settings.get(changed[0])
                raise InputError(
                    f"{path}: its runs had {name} {then}, not {self.settings[name]}; use another"
                )
        try:
            self._file = path.open("ab", buffering=0)
            self._file.truncate(kept)
        except OSError as error:
            raise InputError(f"{path}: {error.strerror}") from error
        with self._file:
            if not kept:
                self._write({"format": self.format, "version": VERSION, "settings": self.settings})
            yield

    def add(self, key: Key, record: Fields) -> None:
        if self.records.get(key) != record:
            self.records[key] = record
            self._write({"key": key, **record})

    def _write(self, line: Fields) -> None:
        if self._file is not None:
            content, end = json.dumps(line, separators=(",", ":")).encode() + b"\n", self._file.seek(0, 2)
            try:
                while content:
                    content = content[self._file.write(content) :]
            except OSError as error:
                self._file.truncate(end)
                raise InputError(f"{self._file.name}: {error.strerror}") from error


def _parsed(line: bytes) -> Fields:
    try:
        content = json.loads(line)
    except (ValueError, RecursionError):
        return {}
    return content if isinstance(content, dict) else {}


def _is_regular(path: PathLike) -> bool:
    """A file or nothing yet, as opposed to a pipe or a device."""
    return not os.path.lexists(path) or (os.path.isfile(path) and not os.fspath(path).startswith("/dev/"))


class Study(Keyed, ABC):
    """What the results of `compare` and `smooth` share."""

    rows: list[Record]
    columns: Sequence[str]
    interrupted = False

    def write_csv(self, path: PathLike) -> None:
        """Write the rows."""
        write_records(path, self.columns, self.rows)

    @abstractmethod
    def write_html(self, path: PathLike) -> None: ...

    def written(self, csv: PathLike | None, html: PathLike | None) -> Self:
        if csv is not None:
            self.write_csv(csv)
        if html is not None:
            self.write_html(html)
        return self


StudyType = TypeVar("StudyType", bound=Study)


@dataclass(frozen=True)
class Runner:
    """Where a study runs, and where its records and reports go."""

    placement: Placement
    store: PathLike | None
    csv: PathLike | None
    html: PathLike | None
    progress: Progress | None

    def run(
        self,
        journal: Journal,
        trials: Sequence[Trial],
        so_far: Callable[[], StudyType],
        given: Mapping[Key, Fields] = {},
        amended: Callable[[Trial, Fields], Fields] = lambda _, record: record,
    ) -> StudyType:
        """Run the trials that the journal lacks. Without a store, it is saved beside the first output meanwhile."""
        beside = (Path(f"{each}.partial") for each in (self.csv, self.html) if each and _is_regular(each))
        path = next(beside, None) if self.store is None else Path(self.store)
        with journal.saved_in(path, disposable=self.store is None) if path else nullcontext():
            for key, record in given.items():
                journal.add(key, record)
            finished = self._complete(journal, trials, so_far, amended)
            study = so_far()
            study.interrupted = not finished
            study.written(self.csv, self.html)
        if path and finished and self.store is None:
            path.unlink(missing_ok=True)
        return study

    def _complete(
        self,
        journal: Journal,
        trials: Sequence[Trial],
        so_far: Callable[[], Study],
        amended: Callable[[Trial, Fields], Fields],
    ) -> bool:
        """The CSV file is kept up to date where that costs little."""
        missing, csv = [trial for trial in trials if trial.key not in journal.records], self.csv
        shown = before = len(journal.records)
        due = 0.0
        if len(missing) < len(trials):
            logging.getLogger("prsolve").info("Resuming: %d of %d runs are left.", len(missing), len(trials))

        def tick() -> None:
            nonlocal shown, due
            if self.progress:
                self.progress(len(trials) - len(missing) + len(journal.records) - before, len(trials))
            if (
                csv
                and _is_regular(csv)
                and shown < len(journal.records)
                and (started := time.monotonic()) > due
            ):
                so_far().write_csv(csv)
                shown = len(journal.records)
                due = started + max(_REFRESH_SECONDS, 100 * (time.monotonic() - started))

        def keep(trial: Trial, value: Fields | Failure) -> None:
            record = failure(*value) if isinstance(value, Failure) else value
            journal.add(trial.key, amended(trial, record))

        return run_trials(missing, self.placement, keep, tick)
