"""The table that `certify -o` writes: a row per item, and then per site."""

from collections.abc import Mapping, Sequence

import numpy as np

from prsolve.core.files import PathLike, write_text
from prsolve.core.items import Items
from prsolve.core.numbers import Array
from prsolve.core.result import Certification
from prsolve.formats.text.writing import csv_text
from prsolve.report.summary import name_text

_STATUSES = np.array(["undecided", "stable", "fragile"])


def item_columns(result: Certification, positions: Array) -> dict[str, Sequence[object]]:
    """By title, for some rising positions. A column that would say nothing is left out."""
    items, columns = result.items, dict[str, Sequence[object]]()
    names, sites = items.names(positions), int((positions >= items.count).sum())
    own = positions[: len(positions) - sites]
    if items.columns:
        columns |= {title: [name[part] for name in names] for part, title in enumerate(items.columns)}  # type: ignore[index]
    else:
        columns[items.words[0]] = names
    used = items.values(result.raw_solution)[positions[len(own) :]]
    columns["label"] = [*items.labels(result.raw_solution, own), *np.where(used, "open", "closed").tolist()]
    if result.statuses is not None:
        columns["status"] = _STATUSES[result.statuses[positions]].tolist()
    if found := result.replacement_of:
        columns["replacement"] = [
            name_text(found[each]) if each in found else None for each in positions.tolist()
        ]
    if (sample := result.sample) is not None:
        low, high = sample.intervals[positions].T.tolist()
        columns |= {"kept": sample.kept[positions].round(4).tolist(), "kept_low": low, "kept_high": high}
    if sites:
        columns["kind"] = [items.words[0]] * len(own) + ["site"] * sites
    return columns


def write_item_table(result: Certification, labels: list[object], path: PathLike) -> None:
    """`labels` are those of the vertices, cities or points. Margins concern these, whatever the items are."""
    instance, items = result.instance, result.items
    columns: Mapping[str, Sequence[object]]
    if result.sensitivity is not None:
        columns = result.sensitivity
    elif result.margins is None:
        # Where every point is a site, a row for each closed one would only double the table.
        listed = np.ones(items.total, bool)
        if items.sites >= items.count and result.statuses is not None:
            used = items.values(result.raw_solution) != 0
            listed[items.count :] = (used | (result.statuses == -1))[items.count :]
        columns = item_columns(result, np.flatnonzero(listed))
        if type(items) is Items:
            columns["label"] = labels
    else:
        columns = {
            instance.item_word: instance.item_names(np.arange(instance.size)),
            "label": labels,
            "gamma": [margin or None for margin in result.margins.tolist()],
        }
    write_text(path, csv_text(list(columns), zip(*columns.values())))
