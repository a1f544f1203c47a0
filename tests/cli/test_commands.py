"""The command line's contract: JSON keys, exit statuses, files, Ctrl-C and progress."""

import csv
import json
import os
import pty
import signal
import subprocess
import sys
from pathlib import Path

import numpy as np
import pytest

import prsolve
from prsolve.core.plugins import plugins

RESILIENT = Path(__file__).parents[2] / "instances/resilient.stp"
ROADS = "from,to,weight\na,=x,7\n=x,b,4\nb,y,2\ny,c,2\n"


def python(code, *arguments):
    return subprocess.run([sys.executable, "-c", code, *arguments], capture_output=True, text=True)


def test_solve(cli, write, tmp_path):
    roads = write("roads.csv", ROADS)
    answer = cli("solve", roads, "--terminals", "a,b,c", "--json", "-o", tmp_path / "cut.csv")
    assert answer.keys() >= {"problem", "solver", "seconds", "input"}
    assert [answer[key] for key in ("status", "objective", "bound", "proof")] == ["optimal", 6, 6, "verified"]
    assert answer["relaxation"] == {"value": 6, "integral": True, "rejects": None}
    assert "'=x,a" in (tmp_path / "cut.csv").read_text()
    again = cli(
        "solve", roads, "--terminals", "a,b,c", "--json", "--start", tmp_path / "cut.csv", "--solver", "flip"
    )
    assert (again["solution"], again["steps"], again["proof"]) == (answer["solution"], 0, None)


def test_certify(cli, write, tmp_path):
    arguments = ("certify", write("roads.csv", ROADS), "--terminals", "a,b,c")
    answer = cli(*arguments, "--gamma", "1.5", "--weak", "0.2", "--json", "-o", tmp_path / "core.csv")
    assert (answer["verdict"], answer["proof"], answer["weak"]) == ("not-resilient", "verified", "resilient")
    assert answer["threshold"] == {"lower": 1, "upper": 1, "exact": "1"}
    assert answer["core"] == {"stable": ["a", "=x", "b", "c"], "fragile": ["y"], "proof": "verified"}
    assert (list(answer["witness"]["moves"]), answer["witness"]["cost"], answer["witness"]["rival_cost"]) == (
        ["y"],
        7,
        6,
    )
    assert (tmp_path / "core.csv").read_text().count("fragile") == 1
    assert cli(*arguments, "--gamma", "2", "--weak", "0.2", "--json")["weak"] == "not-resilient"
    assert cli(*arguments, "--gamma", "1.5").stdout.splitlines()[1] == (
        "4 of 5 vertices keep their label in every optimum, 1 can change"
    )

    assert (
        cli(*arguments, "--json", "-o", tmp_path / "margins.csv", "--plot", tmp_path / "map.svg")["verdict"]
        is None
    )
    with (tmp_path / "margins.csv").open() as file:
        margins = {row["vertex"]: row["gamma"] for row in csv.DictReader(file)}
    assert (margins["a"], margins["y"]) == ("inf", "") and 1.7 < float(margins["'=x"]) < 1.75


def test_held_weights_and_intervals(cli, write):
    roads, ends = write("roads.csv", "a,x,7\nx,b,4\n"), ("--terminals", "a,b", "--json")
    assert cli("certify", roads, *ends)["threshold"]["exact"] == "7/4"
    assert (
        cli("certify", roads, *ends, "--hold", write("held.csv", "u,v\nb,x\n"))["threshold"]["exact"] == "inf"
    )
    for high, verdict in (("5.9", "resilient"), ("6", "not-resilient")):
        ranges = write("ranges.csv", f"u,v,weight,lo,hi\na,x,7,6,8\nx,b,4,4,{high}\n")
        assert cli("certify", ranges, *ends)["verdict"] == verdict


def test_an_audit_says_when_the_solution_is_beaten(cli, write):
    arguments = ("certify", write("roads.csv", "a,x,7\nx,b,4\n"), "--terminals", "a,b", "--gamma", "1.1")
    arguments += ("--solution", write("mine.csv", "x,b\n"))
    answer = cli(*arguments, "--json")
    assert (answer["objective"], answer["verdict"], answer["audit"]["better"]["objective"]) == (
        7,
        "undecided",
        4,
    )
    assert "is not optimal" in cli(*arguments).stdout


def test_verify_needs_no_options_and_exits_with_1_on_refusal(cli, write, tmp_path):
    roads, proof = write("roads.csv", ROADS), tmp_path / "proof.json.gz"
    cli("solve", roads, "--seeds", seeds := write("seeds.csv", "a,left\nc,right\n"), "--certificate", proof)
    seeds.unlink()
    assert cli("verify", roads, proof, "--json")["claims"] == {
        "objective": "2",
        "bound": "2",
        "optimal": True,
    }
    assert not cli("verify", write("other.csv", ROADS.replace("7", "8")), proof, "--json", status=1)["valid"]
    assert "another instance" in cli("verify", roads, proof, "--terminals", "a,b", status=1).stdout
    assert "not JSON" in cli("verify", roads, roads, status=1).stdout
    assert "No such file" in cli("verify", tmp_path / "absent.csv", proof, status=2).stderr


@pytest.mark.parametrize("problem", plugins("problems"))
def test_verify_runs_without_any_solver(problem, tmp_path):
    instance = prsolve.generate(problem, 12, seed=1, output=tmp_path / "instance")
    k = {"k": instance.k} if "k" in plugins("problems")[problem].options else {}
    prsolve.certify(tmp_path / "instance", 1.1, problem=problem, certificate=tmp_path / "proof", **k)
    block = "import sys; sys.modules.update(dict.fromkeys(['numba', 'highspy', 'pyomo', 'cvxpy', 'scs']))"
    done = python(
        f"{block}; import prsolve.__main__", "verify", tmp_path / "instance", tmp_path / "proof", "--json"
    )
    assert (done.returncode, done.stderr, json.loads(done.stdout)["claims"]["verdict"]) == (
        0,
        "",
        "resilient",
    )


def test_help_imports_nothing_heavy():
    assert python("import prsolve.cli, sys; assert 'numpy' not in sys.modules").returncode == 0


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        (("solve", RESILIENT, "--solver", "best"), "no solver 'best' for multiway: choose auto"),
        (("solve", RESILIENT, "--solver", "flip", "--option", "init=x"), "must be random or greedy"),
        (("solve", RESILIENT, "--option", "depth=3"), "no option 'depth'"),
        (("solve", RESILIENT, "--solver", "ckr-lp", "--backend", "pyomo:absent"), "no solver 'absent'"),
        (("solve", RESILIENT, "--time-limit", "0"), "above 0"),
        (("solve", RESILIENT, "-o", "/absent/folder/out.csv"), "its folder does not exist"),
        (("solve", RESILIENT, "-o", RESILIENT), "would overwrite an input"),
        (("solve", RESILIENT, "--plot", "picture.doc"), "must end in .png"),
        (("certify", RESILIENT, "--gamma", "0.9"), "at least 1"),
        (("certify", RESILIENT, "--gamma", "nan"), "finite number"),
        (("certify", RESILIENT, "--weak", "0.1"), "needs --gamma"),
        (("export", RESILIENT, "-o", "model.txt"), ".lp or .mps"),
    ],
)
def test_bad_usage_is_one_line_and_status_2(cli, arguments, message):
    result = cli(*arguments, status=2)
    assert message in result.stderr and result.stderr.count("\n") == 1 and not result.stdout


def test_what_a_solver_prints_stays_out_of_the_json(cli, monkeypatch):
    def chatty(*arguments, solve=prsolve.solve, **options):
        print("noise")
        return solve(*arguments, **options)

    monkeypatch.setattr(prsolve, "solve", chatty)
    assert cli("solve", RESILIENT, "--json")["status"] == "optimal"


def test_solvers_lists_every_plugin(cli):
    listed = cli("solvers", "--json")["solvers"]
    assert len(listed) == len(plugins("solvers")) and all(each["summary"] for each in listed)
    assert "isolating-cuts" in cli("solvers", "--problem", "multiway").stdout


def test_progress_on_a_terminal_and_ctrl_c(tmp_path):
    np.savez(
        tmp_path / "hard.npz", unary=np.random.default_rng(0).integers(0, 100, (150, 150, 8)), weights=40
    )
    screen, terminal = pty.openpty()
    command = [
        sys.executable,
        "-m",
        "prsolve",
        "solve",
        tmp_path / "hard.npz",
        "--json",
        "--time-limit",
        "600",
    ]
    environment = {**os.environ, "TERM": "xterm"}
    default_interrupt = lambda: signal.signal(signal.SIGINT, signal.SIG_DFL)  # noqa: E731
    with subprocess.Popen(
        command, stdout=subprocess.PIPE, stderr=terminal, env=environment, preexec_fn=default_interrupt
    ) as process:
        os.close(terminal)
        shown = b""
        while b"bound" not in shown:
            shown += os.read(screen, 4096)
        process.send_signal(signal.SIGINT)
        answer = json.load(process.stdout)
    os.close(screen)
    assert (process.returncode, answer["interrupted"], answer["status"]) == (130, True, "feasible")
    assert answer["bound"] < answer["objective"] and b"best" in shown
