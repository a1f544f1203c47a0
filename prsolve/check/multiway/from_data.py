"""From graphs, Potts models and pictures to multiway cut instances."""

from typing import Any
from unicodedata import normalize

import numpy as np

from prsolve.check.multiway import pictures, potts
from prsolve.check.multiway.assembling import assemble
from prsolve.check.multiway.view import FREE, MultiwayView
from prsolve.core.data import Data, GraphData, Reading
from prsolve.core.errors import InputError, Question
from prsolve.core.numbers import Array
from prsolve.formats.energy.picture import PictureData
from prsolve.formats.energy.potts import PottsData
from prsolve.formats.pairs import read_pairs
from prsolve.formats.text.cells import quoted_cells
from prsolve.formats.text.spelling import EXACT_NAMES, look_alikes

_OPTIONS_BY_KIND = {
    "terminals": ("graph",),
    "seeds": ("graph", "picture"),
    "free_unaries": ("potts", "picture"),
    "contrast": ("picture", "potts"),
    **dict.fromkeys(("colour_weight", "mask", "spacing"), ("picture",)),
    "neighbourhood": ("picture",),
}


def build(data: Data, reading: Reading) -> MultiwayView:
    for option, kinds in _OPTIONS_BY_KIND.items():
        if option in reading.given() and data.kind not in kinds:
            raise InputError(f"--{option.replace('_', '-')} does not apply to a {data.kind} input")
    if isinstance(data, GraphData):
        labels, pinned, resolved = _terminals(data, reading)
        instance = assemble(data, labels, pinned, reading)
        instance.resolved_options.update(resolved)
        return instance
    if isinstance(data, PottsData):
        return potts.build(data, reading)
    assert isinstance(data, PictureData)
    return pictures.build(data, reading)


def _terminals(graph: GraphData, reading: Reading) -> tuple[list[Any], Array, dict[str, Any]]:
    pinned = np.full(len(graph.names), FREE)
    if reading.seeds is not None:
        if reading.terminals is not None:
            raise InputError("give either --terminals or --seeds, not both")
        pairs = read_pairs(reading.seeds, graph.names)
        for row, label in enumerate(pairs.labels):
            if label is None or label == "":
                raise pairs.fault(row, "the seed's label is empty")
        composed: dict[str, str] = {}
        pairs.labels[:] = [
            composed.setdefault(normalize("NFC", each), each) if isinstance(each, str) else each
            for each in pairs.labels
        ]
        texts = list(map(str, pairs.labels))
        if reading.names != EXACT_NAMES and (twins := look_alikes(list(dict.fromkeys(texts)), shortest=2)):
            doubt = f"the labels {twins[0]!r} and {twins[1]!r} differ only in letter case or punctuation."
            choice = {"names": EXACT_NAMES}, "if they are different"
            raise Question(str(pairs.fault(texts.index(twins[1]), doubt)), choice)
        by_text = dict(sorted({str(label): label for label in pairs.labels}.items()))
        number = dict(zip(by_text, range(len(by_text))))
        pinned[pairs.positions] = [number[str(label)] for label in pairs.labels]
        seeds = zip(graph.names.at(np.array(pairs.positions, np.int64)), pairs.labels)
        return list(by_text.values()), pinned, {"seeds": {str(name): str(label) for name, label in seeds}}
    terminals, resolved = graph.terminals, {}
    if reading.terminals is not None:
        listed = (
            quoted_cells(reading.terminals, ",") if isinstance(reading.terminals, str) else reading.terminals
        )
        terminals = graph.names.positions(listed, "the terminal")
        resolved = {"terminals": list(map(str, graph.names.at(terminals)))}
    if terminals is None:
        raise InputError("multiway cut needs terminals: give --terminals A,B,C or --seeds FILE")
    pinned[terminals] = np.arange(len(terminals))
    if (repeated := pinned[terminals] != np.arange(len(terminals))).any():
        raise InputError(f"the terminal {graph.names[terminals[repeated.argmax()]]} is listed twice")
    return graph.names.at(terminals), pinned, resolved
