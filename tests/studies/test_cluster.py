"""Studies on a real Dask scheduler, on loopback."""

import json
import socket
from concurrent.futures import ThreadPoolExecutor

import psutil
import pytest

import prsolve
from prsolve.core.errors import SolverError

distributed = pytest.importorskip("distributed")
LOOPBACK = "--host", "127.0.0.1", "--dashboard-address", "127.0.0.1:0", "--no-dashboard"


def untimed(study):
    return [{key: value for key, value in row.items() if "seconds" not in key} for row in study.rows]


@pytest.fixture
def cluster(launch, wait_until, tmp_path):
    """The address, the scheduler's process and two workers'."""
    contact = tmp_path / "scheduler.json"
    scheduler = launch("dask", "scheduler", *LOOPBACK, "--port", 0, "--scheduler-file", contact, quiet=True)
    wait_until(lambda: contact.exists() and contact.read_text().rstrip().endswith("}"))
    address = json.loads(contact.read_text())["address"]
    options = "--nthreads", 1, "--no-nanny", "--local-directory", tmp_path
    workers = [launch("dask", "worker", address, *LOOPBACK, *options, quiet=True) for _ in range(2)]
    with distributed.Client(address, set_as_default=False) as client:
        client.wait_for_workers(2, timeout=240)
    for process in (scheduler, *workers):
        sockets = psutil.Process(process.pid).net_connections()
        assert {each.laddr.ip for each in sockets if each.status == psutil.CONN_LISTEN} == {"127.0.0.1"}
    return address, scheduler, workers


def test_the_rows_are_the_local_ones_though_a_worker_dies(cluster, tmp_path):
    address, scheduler, workers = cluster
    paths = [tmp_path / "one.txt", tmp_path / "two.txt"]
    for seed, path in enumerate(paths):
        prsolve.generate("maxcut-random", 300, seed=seed, output=path)
    settings = {
        "solvers": "flip:pivot=random,flip:pivot=best",
        "repeats": 150,
        "max_steps": 60,
        "certify_time": 0,
    }
    local = prsolve.compare(paths, problem="maxcut", jobs=1, **settings)
    killed_after = []

    def sabotage(done, total):
        # The workers cannot be reading the files, and both are at work when one dies.
        for path in paths:
            path.unlink(missing_ok=True)
        if done and not killed_after and all(psutil.Process(each.pid).children() for each in workers):
            workers[0].kill()
            killed_after.append(done)

    remote = prsolve.compare(paths, problem="maxcut", scheduler=address, progress=sabotage, **settings)
    assert 0 < killed_after[0] < 500 and workers[0].wait() == -9
    assert len(local.rows) == 600 and {row.status for row in local.rows} == {"feasible"}
    assert len({row.objective for row in local.rows}) > 20
    assert untimed(remote) == untimed(local)

    small = [prsolve.generate("maxcut", 10, gamma=gamma) for gamma in (2, 3)]
    here, there = (
        prsolve.compare(small, solvers="flip", gamma=2.5, certify_time=60, **where)
        for where in ({"jobs": 1}, {"scheduler": address})
    )
    assert all(1 < row.threshold_lower == row.threshold_upper for row in here.rows)
    assert untimed(there) == untimed(here) and there.resilience == here.resilience

    sweep = {"n": [12, 20], "phi": [1, 1000], "repeats": 5, "bound_time": 0}
    on_cluster = prsolve.smooth("flip-exponential", scheduler=address, **sweep)
    assert untimed(on_cluster) == untimed(prsolve.smooth("flip-exponential", jobs=1, **sweep))

    # Losing the scheduler ends the study, and what was finished is kept.
    sweep.update(repeats=200, store=tmp_path / "store")
    with pytest.raises(SolverError, match="the scheduler or a worker failed"):
        prsolve.smooth(
            "flip-exponential", scheduler=address, progress=lambda done, _: done and scheduler.kill(), **sweep
        )
    assert 1 < len((tmp_path / "store").read_text().splitlines()) < 1600


def test_an_address_with_no_scheduler_is_refused(folder, cli):
    with socket.socket() as reserved:
        reserved.bind(("127.0.0.1", 0))
        address = f"tcp://127.0.0.1:{reserved.getsockname()[1]}"
        result = cli("compare", folder, "--solvers", "flip", "--scheduler", address, status=2)
    assert f"no Dask scheduler answers at {address}" in result.stderr


def test_any_executor_will_do(folder):
    with ThreadPoolExecutor(1) as executor:
        elsewhere = prsolve.compare(folder, solvers="flip", repeats=40, certify_time=60, scheduler=executor)
    assert untimed(elsewhere) == untimed(
        prsolve.compare(folder, solvers="flip", repeats=40, certify_time=60, jobs=2)
    )
