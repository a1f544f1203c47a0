"""Solvers that crash, hang or lie, and studies that are killed."""

import csv
import json
import signal

import psutil
import pytest

import prsolve


def test_a_bad_solver_becomes_a_row_and_the_run_goes_on(folder, launch):
    expected = {
        "segfault": ("crashed", "signal 11"),
        "quitter": ("crashed", "status 7"),
        "sleeper": ("hung", "past its time limit"),
        "thrower": ("error", "ZeroDivisionError"),
        "picky": ("declined", "memory"),
        "infeasible": ("invalid", "infeasible"),
        "boaster": ("invalid", "is beaten by a solution"),
        "forger": ("invalid", "checker refused"),
        "tamperer": ("invalid", "changed the instance"),
    }
    solvers = ",".join([*expected, "chatty", "auto"])
    options = "--solvers", solvers, "--repeats", 1, "--time-limit", 0.5, "--jobs", 2, "--json"
    process = launch("prsolve", "compare", folder / "planted.stp", *options)
    answer = json.loads(process.communicate()[0])
    rows = {row["solver"]: row for row in answer["rows"]}

    assert process.returncode == 0
    for name, (status, words) in expected.items():
        assert (rows[name]["status"], rows[name]["success"], rows[name]["bound"]) == (status, False, None)
        assert words in rows[name]["note"]
        assert any(sentence.startswith(name) and words in sentence for sentence in answer["findings"])
    optimum = prsolve.solve(folder / "planted.stp").objective
    assert rows["chatty"]["status"] == "feasible"
    assert rows["auto"]["objective"] == rows["chatty"]["best_bound"] == optimum
    assert rows["chatty"]["gap"] == pytest.approx(1 - optimum / rows["chatty"]["objective"])


@pytest.mark.parametrize(("how", "status"), [(signal.SIGKILL, -9), (signal.SIGINT, 130)])
def test_a_killed_study_resumes_with_nothing_lost_or_repeated(
    how, status, folder, launch, wait_until, tmp_path
):
    command = "prsolve", "compare", folder / "planted.stp", "--solvers", "counted", "--repeats", 9
    command += "--jobs", 1, "--csv", "rows.csv"
    table, journal = tmp_path / "rows.csv", tmp_path / "rows.csv.partial"
    (tmp_path / "gate").touch()
    first = launch(*command)
    wait_until(lambda: table.exists() and len(table.read_text().splitlines()) == 1 + 5)
    early = list(csv.DictReader(table.read_text().splitlines()))
    first.send_signal(how)
    first.communicate()
    assert first.returncode == status

    (tmp_path / "gate").unlink()
    with journal.open("a") as file:
        file.write('{"key":["run","cut off in the mid')
    second = launch(*command)
    assert "4 of 10 runs are left" in second.communicate()[1]
    rows = list(csv.DictReader(table.read_text().splitlines()))
    assert [row["seed"] for row in rows] == list("012345678")
    assert rows[:5] == early
    assert (tmp_path / "calls").read_text().split() == [row["steps"] for row in rows]
    assert not journal.exists()


def test_no_process_outlives_a_killed_study(folder, launch, wait_until, tmp_path):
    study = launch("prsolve", "compare", folder / "planted.stp", "--solvers", "sleeper", "--repeats", 1)
    note = tmp_path / "sleeper.pid"
    wait_until(lambda: note.exists() and note.read_text())
    child = psutil.Process(int(note.read_text()))
    study.kill()

    def ended():
        try:
            return child.status() == psutil.STATUS_ZOMBIE
        except psutil.NoSuchProcess:
            return True

    wait_until(ended)
