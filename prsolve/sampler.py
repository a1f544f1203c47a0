"""A dimod sampler. It needs the extra `dimod`."""

from collections.abc import Mapping

import dimod
import numpy as np

import prsolve
from prsolve.core.budget import DEFAULT_TIME_LIMIT
from prsolve.core.errors import InputError
from prsolve.core.numbers import Array
from prsolve.core.result import Result


class PrsolveSampler(dimod.Sampler):
    """Solves a binary quadratic model. The sample set's `info` has the `status`, the `bound` and the `proof`."""

    @property
    def parameters(self) -> dict[str, list[str]]:
        return {
            name: []
            for name in ("num_reads", "solver", "options", "time_limit", "seed", "threads", "initial_states")
        }

    @property
    def properties(self) -> dict[str, object]:
        return {}

    def sample(
        self,
        bqm: dimod.BinaryQuadraticModel,
        num_reads: int = 1,
        solver: str = "auto",
        options: Mapping[str, object] | None = None,
        time_limit: float = DEFAULT_TIME_LIMIT,
        seed: int | None = None,
        threads: int | None = None,
        initial_states: dimod.typing.SamplesLike | None = None,
        **unknown: object,
    ) -> dimod.SampleSet:
        """Solve the model `num_reads` times, each with its own seed and its share of the time limit.

        A proven optimum is not solved again. The other parameters are those of `prsolve.solve`, and the reads start
        from the `initial_states` in turn.
        """
        self.remove_unknown_kwargs(**unknown)
        if num_reads < 1:
            raise InputError("num_reads must be at least 1")
        variables = list(bqm.variables)
        if not variables:
            return dimod.SampleSet.from_samples_bqm([], bqm)
        instance = prsolve.read(
            bqm.relabel_variables(dict(zip(variables, range(len(variables)))), inplace=False)
        )
        starts: list[Array | None] = [None]
        if initial_states is not None:
            states, names = dimod.as_samples(initial_states)
            columns = dict(zip(names, range(len(names))))
            starts = list(states[:, [columns[name] for name in variables]])
        results: list[Result] = []
        for read, each_seed in enumerate(
            np.random.default_rng(seed).integers(2**31, size=num_reads).tolist()
        ):
            if results and results[-1].status == "optimal":
                results.append(results[-1])
                continue
            start, seconds = starts[read % len(starts)], time_limit / num_reads
            results.append(
                prsolve.solve(
                    instance,
                    solver=solver,
                    options=options,
                    time_limit=seconds,
                    seed=each_seed,
                    threads=threads,
                    start=start,
                )
            )
        best = min(results, key=lambda result: (result.objective, result.status != "optimal"))
        info = {"status": best.status, "bound": best.bound, "proof": best.proof}
        return dimod.SampleSet.from_samples_bqm(
            (np.array([each.labels for each in results]), variables), bqm, info=info
        )
