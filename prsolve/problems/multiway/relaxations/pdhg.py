"""The CKR LP by a restarted, reflected Halpern primal-dual iteration (Lu and Yang, arXiv 2407.16144).

It works in float32 and proves nothing by itself: its flows are rounded into their box and scored exactly.
"""

from typing import NamedTuple

import numpy as np

from prsolve.core.budget import Budget
from prsolve.core.numbers import Array
from prsolve.kernels.jit import kernel
from prsolve.kernels.lanes import WIDTH, above, larger, largest, load, smaller, splat, store, total
from prsolve.problems.multiway.arrays import Network

FLOAT32_NOISE = 3e-7
_FORBIDDEN = 1e20
_MIN_EPOCH = 24
_VECTORS_PER_CALL = 20_000_000


class _State(NamedTuple):
    """Rows of `blocks` vectors per vertex or edge. A tension is a flow over half its edge's weight."""

    tails: Array
    heads: Array
    half_weights: Array
    step_sizes: Array
    costs: Array
    unaries: Array
    shares: Array
    reflected: Array
    anchor_shares: Array
    tensions: Array
    anchor_tensions: Array
    blocks: int


class FirstOrder:
    def __init__(self, network: Network, shares: Array, flows: Array) -> None:
        """Start from shares, a row per vertex, and settled flows."""
        self.network = network
        self.k, size = network.costs.shape
        self.scale = float(max(network.weights.mean(), 1)) if len(network.weights) else 1.0
        blocks = -(-self.k // WIDTH)
        half = network.weights / (2 * self.scale)
        degrees = np.bincount(network.tails, half, size) + np.bincount(network.heads, half, size)
        self._degrees = np.maximum(degrees, 1e-12).astype(np.float32)
        costs = np.full((size, blocks * WIDTH), _FORBIDDEN, np.float32)
        costs[:, : self.k] = ((network.costs - network.costs.min(axis=0)) / self.scale).T
        self._shares = np.zeros_like(costs)
        self._shares[:, : self.k] = shares
        self._tensions = np.zeros((len(half), blocks * WIDTH), np.float32)
        offsets = 2 * flows - flows.min(axis=0) - flows.max(axis=0)
        self._tensions[:, : self.k] = (offsets / np.maximum(network.weights, 1)).T
        self._state = _State(
            network.tails,
            network.heads,
            half.astype(np.float32),
            1 / self._degrees,
            costs.ravel(),
            costs.ravel().copy(),
            self._shares.ravel(),
            np.zeros(costs.size, np.float32),
            np.zeros(costs.size, np.float32),
            self._tensions.ravel(),
            np.zeros(self._tensions.size, np.float32),
            blocks,
        )
        self.balance = 1.5
        self.iterations = 0
        self._least = int(network.costs.min(axis=0).sum())
        self._noise = FLOAT32_NOISE * float(network.weights.sum())
        self._errors: list[float] = []
        self._advance(-1, 0)

    def epoch(self, budget: Budget) -> tuple[float, float]:
        """Iterate from a fresh anchor. Returns the LP's primal and dual values."""
        state = self._state
        state.anchor_shares[:], state.anchor_tensions[:] = state.shares, state.tensions
        length, done = max(_MIN_EPOCH, self.iterations // 4), 0
        at_once = max(1, _VECTORS_PER_CALL * WIDTH // (len(state.tensions) + 4 * len(state.shares)))
        while done < length and not budget.expired:
            self._advance(done, min(length, done + at_once))
            done = min(length, done + at_once)
        self._advance(0, 1)  # the first step of an epoch is a plain one, and lands on a feasible point
        self.iterations += done + 1
        primal, dual, share_move, tension_move = _measure(state, self._degrees)
        if share_move > 0 and tension_move > 0:
            self.balance = min(max((self.balance * (tension_move / share_move) ** 0.5) ** 0.5, 0.05), 50)
        self._errors.append((primal - dual) * self.scale)
        return self._least + primal * self.scale, self._least + dual * self.scale

    @property
    def stalled(self) -> bool:
        """Whether float32 has no more digits to give."""
        errors = self._errors
        return len(errors) > 3 and (errors[-1] <= 0 or 0.7 * min(errors[:-2]) < errors[-1] < self._noise)

    def _advance(self, first: int, last: int) -> None:
        _iterate(self._state, self.balance, first, last)

    @property
    def shares(self) -> Array:
        return self._shares[:, : self.k]

    def flows(self) -> Array:
        weights = self.network.weights
        flows = np.rint((self._tensions[:, : self.k].T + 1.0) * (weights / 2)).astype(np.int64, order="C")
        return np.clip(flows, 0, weights, out=flows)


@kernel(fastmath={"contract"})
def _iterate(state: _State, balance: float, first: int, last: int) -> None:
    if state.blocks == 1:  # up to eight labels: a copy without the inner loops
        _steps(state, 1, balance, first, last)
    else:
        _steps(state, state.blocks, balance, first, last)


@kernel(forceinline=True)
def _steps(state: _State, blocks: int, balance: float, first: int, last: int) -> None:
    """Step t goes to (t + 1) / (t + 2) of the reflection, plus the rest of the anchor. Step -1 stays put."""
    zero, one = splat(0), splat(1)
    for step in range(first, last):
        pull = 1 / (step + 2) if step > 0 else 0.0
        new_part = 2 * (1 - pull) if step > 0 else step + 1.0
        new, old, anchor = splat(new_part), splat(1 - pull - new_part), splat(pull)
        for vertex in range(len(state.step_sizes)):
            row = range(vertex * blocks, (vertex + 1) * blocks)
            size, top = splat(state.step_sizes[vertex] / balance), splat(-np.inf)
            for at in row:
                point = load(state.shares, at) - size * load(state.unaries, at)
                store(state.reflected, at, point)
                top = larger(top, point)
            # Newton's method for the level that projects onto the simplex, measured from the top entry.
            peak, level, support = splat(largest(top)), np.float32(-1), np.float32(np.inf)
            while True:
                mass = count = zero
                for at in row:
                    unary = load(state.reflected, at) - peak - splat(level)
                    mass, count = mass + larger(unary, zero), count + above(unary, zero)
                now = total(count)
                if now <= 1 or now >= support:
                    break
                level, support = level + (total(mass) - np.float32(1)) / now, now
            for at in row:
                before = load(state.shares, at)
                after = larger(load(state.reflected, at) - peak - splat(level), zero)
                store(state.reflected, at, after + after - before)
                store(state.shares, at, new * after + old * before + anchor * load(state.anchor_shares, at))
                store(state.unaries, at, load(state.costs, at))
        size = splat(balance / 2)
        for edge in range(len(state.tails)):
            half = splat(state.half_weights[edge])
            for block in range(blocks):
                at = edge * blocks + block
                tail, head = state.tails[edge] * blocks + block, state.heads[edge] * blocks + block
                before = load(state.tensions, at)
                after = before + size * (load(state.reflected, tail) - load(state.reflected, head))
                after = smaller(larger(after, zero - one), one)
                tension = new * after + old * before + anchor * load(state.anchor_tensions, at)
                store(state.tensions, at, tension)
                store(state.unaries, tail, load(state.unaries, tail) + half * tension)
                store(state.unaries, head, load(state.unaries, head) - half * tension)


@kernel
def _measure(state: _State, degrees: Array) -> tuple[float, float, float, float]:
    """The primal and dual values, and the squared moves of shares and tensions since the anchor."""
    blocks, zero = state.blocks, splat(0)
    primal = dual = share_move = tension_move = 0.0
    for vertex in range(len(degrees)):
        cost, moved, depth = zero, zero, splat(-np.inf)
        for at in range(vertex * blocks, (vertex + 1) * blocks):
            change = load(state.shares, at) - load(state.anchor_shares, at)
            cost, moved = cost + load(state.shares, at) * load(state.costs, at), moved + change * change
            depth = larger(depth, zero - load(state.unaries, at))
        primal, dual = primal + total(cost), dual - largest(depth)
        share_move += degrees[vertex] * total(moved)
    for edge in range(len(state.tails)):
        length = moved = zero
        for block in range(blocks):
            drop = load(state.shares, state.tails[edge] * blocks + block)
            drop = drop - load(state.shares, state.heads[edge] * blocks + block)
            change = load(state.tensions, edge * blocks + block)
            change = change - load(state.anchor_tensions, edge * blocks + block)
            length, moved = length + larger(drop, zero - drop), moved + change * change
        primal += state.half_weights[edge] * total(length)
        tension_move += 2 * state.half_weights[edge] * total(moved)
    return primal, dual, share_move, tension_move
