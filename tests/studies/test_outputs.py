"""A study writes over no input, and can be run again beside its own outputs."""

import resource
import shutil
import subprocess
import sys

import pytest

import prsolve

QUICK = {"solvers": "flip", "repeats": 1, "problem": "maxcut"}
EDGES = "u,v,weight\na,b,1\nb,c,2\nc,a,3\n"


@pytest.fixture
def here(tmp_path, write, monkeypatch):
    monkeypatch.chdir(tmp_path)
    for name in ("graphs", "graphs/deep", "tool"):
        (tmp_path / name).mkdir()
    for name in ("graphs/a.csv", "graphs/deep/b.csv", "outside.csv"):
        write(name, EDGES)
    (tmp_path / "graphs" / "link.csv").symlink_to(tmp_path / "outside.csv")
    write("tool/a.json", "[[0, 1, 1]]")
    write("known.csv", "a,5\n")
    write("seeds.csv", "a,x\nc,y\n")
    return tmp_path


@pytest.mark.parametrize("output", ["csv", "html", "store"])
@pytest.mark.parametrize("victim", ["graphs/deep/b.csv", "outside.csv", "tool/a.json", "known.csv"])
def test_compare_keeps_its_inputs(output, victim, here):
    before = (here / victim).read_bytes()
    with pytest.raises(prsolve.InputError, match="overwrite an input"):
        prsolve.compare("graphs", samples=["tool"], known="known.csv", **QUICK, **{output: victim})
    assert (here / victim).read_bytes() == before


def test_files_that_reading_options_name_are_kept(here):
    shutil.copy("seeds.csv", "seeds.lp")
    for run in (
        lambda: prsolve.compare("outside.csv", seeds="seeds.csv", csv="seeds.csv"),
        lambda: prsolve.smooth("outside.csv", phi=1, seeds="seeds.csv", csv="seeds.csv"),
        lambda: prsolve.smooth("outside.csv", phi=1, start="seeds.csv", html="seeds.csv"),
        lambda: prsolve.export("outside.csv", "seeds.lp", seeds="seeds.lp"),
    ):
        with pytest.raises(prsolve.InputError, match="overwrite an input"):
            run()


def test_a_rerun_beside_earlier_outputs(here):
    prsolve.smooth("graphs/a.csv", problem="maxcut", phi=1, repeats=1, bound_time=0, csv="graphs/noise.csv")
    outputs = {"csv": "graphs/runs.csv", "html": "graphs/page.html", "store": "tool/runs.jsonl"}
    first = prsolve.compare("graphs", samples="tool", **QUICK, **outputs)
    for again in (outputs, {}):
        second = prsolve.compare("graphs", samples="tool", **QUICK, **again)
        assert len(second.rows) == len(first.rows) == 4 and not second.skipped


@pytest.mark.parametrize("room", [20, 400])
def test_a_store_on_a_full_disk_is_reported_and_can_be_resumed(room, here):
    command = "compare", "graphs", "--problem", "maxcut", "--solvers", "flip", "--store", "runs"
    done = subprocess.run(
        [sys.executable, "-B", "-m", "prsolve", *command],
        capture_output=True,
        preexec_fn=lambda: resource.setrlimit(resource.RLIMIT_FSIZE, (room, room)),
    )
    assert (done.returncode, done.stderr) == (2, b"error: runs: File too large\n")
    assert len(prsolve.compare("graphs", store="runs", **QUICK).rows) == 3
