"""Perturbations whose proven optima disagree, on the vertices outside the core.

To move some vertices to a label, reward that move under the cut's worst perturbation. The cut that results
gets its own kindest perturbation, which is then solved without the reward.
"""

import numpy as np

from prsolve.core.graph import components
from prsolve.core.instance import Solution
from prsolve.core.numbers import Array, Rationals
from prsolve.core.solver import Evidence, Run
from prsolve.problems.multiway import schedule
from prsolve.problems.multiway.arrays import Frame, Task
from prsolve.problems.multiway.exact.engine import prove
from prsolve.problems.multiway.heuristics.flows import duals_for, expand
from prsolve.problems.multiway.relaxations.bounds import Bounds
from prsolve.problems.multiway.resilience.core import Box, core_evidence
from prsolve.problems.multiway.resilience.far_cuts import lured
from prsolve.problems.multiway.resilience.persistency import Persistency, fresh_persistency, prune

REWARDS = (0.0, 0.001, 0.03, 0.3, 0.0001, 0.1, 1.0, 0.01)
"""As shares of how far a vertex's edges can change. Small ones move large regions, and large ones small."""
MAX_STORED_FLOWS = 8_000_000
_PATIENCE = 100
UNSEEN = -1


class Witnesses:
    def __init__(self, frame: Frame, solution: Solution, core: Persistency, box: Box) -> None:
        pinned = frame.pinned.copy()
        pinned[frame.free[core.holds]] = core.labels[core.holds]
        self.instance, self.box = frame.instance, box
        self.frame = frame = Frame(self.instance, pinned)
        self.cut, self.labels = self.instance.cut(solution), frame.labels(solution)
        self.possible = core.possible[:, ~core.holds]
        self.worst, _ = frame.network(np.where(self.cut, box.high, box.low))
        ends = np.r_[self.instance.tails, self.instance.heads]
        self.leeway = np.bincount(ends, np.tile(box.high - box.low, 2), len(pinned))[frame.free]
        self.pieces = components(len(self.labels), frame.tails, frame.heads)
        self.seen = np.full(len(self.labels), UNSEEN)
        self.fragile = np.zeros(len(self.labels), bool)
        self.moved = np.zeros(len(self.labels), np.int64)
        """Per piece, the most vertices that one witness moves."""
        self.found: list[Evidence] = []
        self.optima: list[Solution] = []
        """For display: where a witness proves nothing, they have the labels of S."""
        self._stored, self._too_hard = 0, False
        self._high_down = box.top.floor(box.unit).astype(np.int64)
        self._low_up = box.bottom.ceil(box.unit).astype(np.int64)

    def learn(self, fragile: Array, kept: Array) -> None:
        """What was proven by other means, for each vertex of the instance."""
        self.fragile |= fragile[self.frame.free]
        self.seen = np.where(kept[self.frame.free], self.labels, self.seen)

    def search(self, run: Run) -> None:
        """Go on until a whole round of rewards finds next to nothing new."""
        for raised in (np.zeros_like(self.cut), self.cut):
            self._attempt(raised, self.labels, False, run)
        while (before := int((~self.fragile).sum())) and self._round(False, run):
            if before - (~self.fragile).sum() <= self.instance.size // 1000:
                break

    def probe(self, run: Run) -> None:
        """Push a few open vertices at a time, hard, until that has long found nothing."""
        patience = _PATIENCE
        while patience and not run.budget.expired and self._stored <= MAX_STORED_FLOWS:
            labels, vertices = np.nonzero(
                self.possible & ~self.fragile & (np.arange(len(self.possible))[:, None] != self.labels)
            )
            if not len(vertices):
                return
            label = run.rng.choice(labels)
            vertices, before = vertices[labels == label], self.fragile.sum()
            chosen = run.rng.choice(vertices, int(len(vertices) ** run.rng.random()), replace=False)
            rewards = np.zeros(len(self.labels), np.int64)
            rewards[chosen] = 1 + self.leeway[chosen] * 10 ** run.rng.uniform(-1, 1)
            moved = lured(self.worst, self.labels, label, rewards, run.budget)
            if (moved != self.labels)[chosen].any():
                self._attempt(~self.instance.cut(self.frame.solution(moved)), moved, False, run)
            patience = _PATIENCE if self.fragile.sum() > before else patience - 1

    def move_more_than(self, allowed: int, run: Run) -> bool:
        """Look for optima that move many vertices at once."""
        self._round(True, run)
        return bool(self.moved.sum() > allowed)

    def _round(self, for_count: bool, run: Run) -> bool:
        for reward in REWARDS:
            for label, possible in enumerate(self.possible):
                if run.budget.expired or self._stored > MAX_STORED_FLOWS:
                    return False
                wanted = possible & (self.labels != label) & (for_count | ~self.fragile)
                if wanted.any():
                    rewards = wanted * (
                        1 + reward * self.leeway * run.rng.exponential(size=len(wanted)).clip(0, 4)
                    )
                    moved = lured(self.worst, self.labels, label, rewards.astype(np.int64), run.budget)
                    if (wanted & (moved != self.labels)).any():
                        self._attempt(~self.instance.cut(self.frame.solution(moved)), moved, for_count, run)
        return True

    def _attempt(self, raised: Array, start: Array, for_count: bool, run: Run) -> None:
        frame, box, budget = self.frame, self.box, run.budget
        if budget.expired or not len(start):
            return
        units = np.where(raised, box.high, box.low)
        biased, _ = frame.network(units)
        # Ties are broken toward labels that would tell something.
        stale = self.labels if for_count else np.maximum(self.seen, 0)
        biased.costs[stale, np.arange(len(start))] += for_count | (~self.fragile & (self.seen != UNSEEN))
        duals = duals_for(biased, start)
        expand(biased, duals, budget)
        labels = duals.labels
        if budget.expired or not self._telling(labels, np.ones(len(labels), bool), for_count).any():
            return
        lower, upper = np.where(raised, self._high_down, box.low), np.where(raised, box.high, self._low_up)
        network, _ = frame.network(np.where(self.instance.cut(frame.solution(labels)), upper, lower))
        state = fresh_persistency(network, labels, duals.flows)
        prune(network, upper[frame.inner], state, 0, budget)
        unproven = self._telling(labels, ~state.holds, for_count).sum()
        if unproven > self.instance.size // 50 and self._by_solving(raised, labels, for_count, run):
            return
        wanted = np.isin(self.pieces, self.pieces[self._telling(labels, state.holds, for_count)])
        if wanted.any():
            self._keep(core_evidence(frame, state, box, wanted), labels, state.holds & wanted, raised)

    def _by_solving(self, raised: Array, labels: Array, for_count: bool, run: Run) -> bool:
        """Where labels are tightly coupled, flows alone prove little, and the whole solver is needed."""
        top, bottom = self.box.top, self.box.bottom
        task = Task(self.frame, Rationals.reduced(np.where(raised, top.units, bottom.units), top.unit))
        if not task.exact or self._too_hard:
            return False
        bounds = Bounds(task, run.part(schedule.WITNESS_SOLVE), labels)
        prove(bounds, branch=True)
        self._too_hard, everywhere = not bounds.proven, np.ones(len(labels), bool)
        if bounds.proven and self._telling(bounds.labels, everywhere, for_count).any():
            self._keep({"vertices": self.frame.free, **bounds.evidence()}, bounds.labels, everywhere, raised)
        return bounds.proven

    def _keep(self, evidence: Evidence, labels: Array, proven: Array, raised: Array) -> None:
        self.optima.append(self.frame.solution(np.where(proven, labels, self.labels)))
        self.fragile |= proven & (self.seen != UNSEEN) & (self.seen != labels)
        self.seen = np.where(proven, labels, self.seen)
        self.moved = np.maximum(self.moved, self._moved(labels, proven))
        listed = np.zeros(len(self.frame.pinned), bool)
        listed[evidence["vertices"]] = True
        if "possible" in evidence:
            raised = raised & (listed[self.instance.tails] | listed[self.instance.heads])
        self.found.append(
            {**evidence, "labels": labels[listed[self.frame.free]], "raised": np.flatnonzero(raised)}
        )
        self._stored += evidence["flows"].size

    def _moved(self, labels: Array, proven: Array) -> Array:
        return np.bincount(self.pieces[proven & (labels != self.labels)], minlength=len(labels))

    def _telling(self, labels: Array, proven: Array, for_count: bool) -> Array:
        if for_count:
            return (self._moved(labels, proven) > self.moved)[self.pieces]
        return proven & ~self.fragile & (labels != self.seen)
