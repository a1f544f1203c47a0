"""The page that `certify --html` writes, for someone who did not run it."""

import os
import shlex
from pathlib import Path

import numpy as np

from prsolve.core.files import PathLike
from prsolve.core.numbers import Array
from prsolve.core.plugins import problem_named
from prsolve.core.result import Certification
from prsolve.report.item_table import item_columns
from prsolve.report.page import MAX_ROWS, Page, picture
from prsolve.report.plots import figure_of
from prsolve.report.summary import opening, rows_of
from prsolve.report.tables import Column, Listing, percent

_TITLES = {
    "label": "now",
    "replacement": "can become",
    "kept": "kept in draws",
    "kept_low": "at least (95%)",
    "kept_high": "at most (95%)",
}


def write_page(result: Certification, path: PathLike, source: object, certificate: PathLike | None) -> None:
    name = Path(source).name if isinstance(source, str | os.PathLike) else None
    page = Page(f"How far the answer to {name or 'this problem'} can be trusted")
    plural = result.items.words[1]
    page.bullets(line + "." for line in opening(result))
    if problem_named(result.problem).plot is not None:
        page.figures([picture(figure_of(result), f"The solution and its {plural}.", "png")], whole=True)
    if result.statuses is not None:
        meaning = (
            "Each of these changes in some optimum for weights within the ranges, however unlikely those are."
        )
        _items(page, result, result.statuses == -1, "What can change", meaning)
        meaning = "These were proven neither safe nor able to change."
        _items(page, result, result.statuses == 0, "What is undecided", meaning)
    elif result.sample is not None:
        meaning = "The others never changed, which proves nothing."
        _items(page, result, result.sample.kept < 1, "What changed in the draws", meaning)
    page.heading("Details")
    page.bullets(f"{title.capitalize()}: {text}" for title, text in rows_of(result))
    page.heading("How to verify it")
    if certificate is None:
        page.paragraph(
            "No certificate was written. Run certify again with --certificate proof.json to get one. Then:"
        )
    else:
        page.paragraph("With prsolve installed, and the input and the certificate in one folder, run:")
    page.command(shlex.join(["prsolve", "verify", name or "INPUT", Path(certificate or "proof.json").name]))
    page.paragraph(
        "That checks every claim marked as verified, with no solver. Draws are estimates, and are not checked. "
        f"The certificate holds only for the instance whose SHA-256 fingerprint is {result.instance.digest}."
    )
    page.write(path)


def _items(page: Page, result: Certification, chosen: Array, heading: str, meaning: str) -> None:
    if not len(positions := np.flatnonzero(chosen)):
        return
    page.heading(f"{heading} ({len(positions):,})")
    more = f" These are the first {MAX_ROWS:,}; certify -o writes all." if len(positions) > MAX_ROWS else ""
    page.paragraph(meaning + more)
    kept = np.zeros(result.items.total) if result.sample is None else result.sample.kept
    shown = np.sort(positions[np.argsort(kept[positions], kind="stable")[:MAX_ROWS]])
    columns = item_columns(result, shown)
    columns.pop("status", None)
    described = [
        Column(key, _TITLES.get(key, key), percent if key.startswith("kept") else str) for key in columns
    ]
    records = [dict(zip(columns, row)) for row in zip(*columns.values())]
    page.table(Listing(described, [records[row] for row in np.argsort(kept[shown], kind="stable")]))
