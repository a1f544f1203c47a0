"""`prsolve.generate`."""

import pkgutil
from collections.abc import Mapping

import numpy as np

from prsolve.core.data import MAX_ITEMS
from prsolve.core.errors import InputError, one_of
from prsolve.core.files import PathLike, check_suffix, check_writable
from prsolve.core.instance import Instance
from prsolve.core.numbers import fraction
from prsolve.core.plugins import plugins
from prsolve.core.solver import typed_options
from prsolve.core.uncertainty import Number


def families() -> dict[str, str]:
    """Each family's generator, as `module:name`."""
    return {
        name: each for problem in plugins("problems").values() for name, each in problem.generators.items()
    }


def generate(
    family: str,
    n: int,
    *,
    gamma: Number | None = None,
    k: int | None = None,
    seed: int = 0,
    options: Mapping[str, object] | None = None,
    output: PathLike | None = None,
) -> Instance:
    """Make an instance of a family. Every problem's name is a family of planted instances.

    Parameters
    ----------
    family
        A problem's name, or another family such as `"maxcut-torus"` or `"two-opt-exponential"`.
    n
        The number of vertices, cities, points or variables. A family that is built in blocks rounds it down.
    gamma
        The threshold to plant, for the families that plant one.
    k
        The number of terminals or clusters.
    seed
        The random seed. The same arguments give the same instance.
    options
        The family's own options, which its problem's page lists.
    output
        A file to write the instance to.
    """
    check_writable(output)
    if family not in families():
        raise InputError(f"unknown family {family!r}: choose {one_of(families())}")
    for problem in plugins("problems").values():
        if output is not None and family in problem.generators and problem.suffixes:
            check_suffix(output, problem.suffixes)
    factor = None if gamma is None else fraction(gamma, "gamma")
    if not 1 <= n <= MAX_ITEMS or seed < 0 or (factor is not None and factor < 1):
        raise InputError(f"n must be from 1 to {MAX_ITEMS}, gamma at least 1 and the seed at least 0")
    generator = pkgutil.resolve_name(families()[family])
    typed = typed_options(generator, options or {}, f"the family {family}")
    instance: Instance = generator(n, factor, k, np.random.default_rng(seed), **typed)
    instance.reading = {"problem": instance.problem}
    if output is not None:
        instance.write(output)
    return instance
