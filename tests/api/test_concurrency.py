from concurrent.futures import ThreadPoolExecutor

import pytest

import prsolve
from prsolve.core.plugins import plugins


@pytest.mark.parametrize("problem", plugins("problems"))
def test_threads_that_share_an_instance_get_the_answers_of_one_thread(problem):
    def answer(instance, seed):
        result = prsolve.certify(instance, 3, seed=seed, threads=1)
        return result.objective, result.solution, result.verdict

    size = 9 if problem == "tsp" else 12  # just too many cities to enumerate
    alone, shared = (prsolve.generate(problem, size, seed=2) for _ in range(2))
    expected = [answer(alone, seed) for seed in range(4)]
    with ThreadPoolExecutor(4) as pool:
        assert list(pool.map(answer, [shared] * 4, range(4))) == expected
