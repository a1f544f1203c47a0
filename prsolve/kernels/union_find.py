"""Disjoint sets, as a forest in which each root is its own parent."""

from prsolve.core.numbers import Array
from prsolve.kernels.casts import wide
from prsolve.kernels.jit import kernel


@kernel(forceinline=True)
def root_of(parents: Array, member: int) -> int:
    """Halves the path on its way."""
    while parents[member] != member:
        parents[member] = parents[parents[member]]
        member = wide(parents[member])
    return member
