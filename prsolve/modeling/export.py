"""Writing a linear model so that HiGHS, CBC, GLPK and SCIP all read the same one."""

import re
from pathlib import Path

from prsolve.core.errors import InputError
from prsolve.core.files import PathLike, replacing
from prsolve.modeling.highs import Highs
from prsolve.modeling.linear_model import LinearModel, file_names

_LP_SECTIONS = {"bin": "binary\n", "gen": "general\n", "semi": ""}
"""CBC takes the short titles for names of variables."""


def write_model(model: LinearModel, path: PathLike, integer: bool) -> None:
    if (suffix := Path(path).suffix.lower()) not in (".lp", ".mps"):
        raise InputError(f"{path}: a model's name must end in .lp or .mps")
    solver = Highs(model, integer=integer, scaled=False).solver
    for name_one, blocks in ((solver.passColName, model.variables), (solver.passRowName, model.constraints)):
        for position, name in enumerate(file_names(blocks)):
            name_one(position, name)
    # Readers drop a constant term, refuse it or disagree on its sign, so it is a variable fixed at 1.
    if model.offset or not model.cost.size:
        solver.addCol(model.offset, 1, 1, 0, [], [])
        solver.passColName(solver.getNumCol() - 1, "constant")
    with replacing(path) as scratch:
        solver.writeModel(str(scratch))  # which reports no full disk
        if not (text := scratch.read_text()).endswith(("\nend\n", "\nENDATA\n")):
            raise OSError("the model could not be written whole; is the disk full?")
        if suffix == ".lp":
            text = re.sub(r"(?m)^(bin|gen|semi)\n", lambda title: _LP_SECTIONS[title[1]], text)
            # GLPK refuses a sum with no terms.
            text = re.sub(r"(?m)^( \S+:) +(?=[<>=]|\nst$)", rf"\1 0 {solver.getColName(0)[1]} ", text)
            scratch.write_text(text)
