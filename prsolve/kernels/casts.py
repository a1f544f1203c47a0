"""Integer casts for kernels, which type checkers take as plain `int`."""

from collections.abc import Callable
from typing import Any

import numpy as np

index: Callable[[Any], int] = np.uint32  # type: ignore[assignment]
"""For a subscript that is not negative, which spares Numba the test for counting from the end."""
wide: Callable[[Any], int] = np.int64  # type: ignore[assignment]
"""Every integer type or literal in a call would get a compilation of its own."""
