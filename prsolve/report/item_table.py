"""The table that `certify -o` writes: a row per vertex, city or point."""

from typing import Any

import numpy as np

from prsolve.core.files import PathLike, write_text
from prsolve.core.result import Certification
from prsolve.formats.text.writing import csv_text


def write_item_table(result: Certification, labels: list[Any], path: PathLike) -> None:
    names = result.instance.item_names(np.arange(result.instance.size))
    if result.margins is None:
        title, values = "status", np.array(["undecided", "stable", "fragile"])[result.item_values()].tolist()
    else:
        title, values = "gamma", [margin or None for margin in result.margins.tolist()]
    write_text(path, csv_text((result.instance.item_word, "label", title), zip(names, labels, values)))
