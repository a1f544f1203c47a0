"""Users' own models: MIPLIB 3 and OR-Library set cover, beside highspy and exact SCIP."""

import math
import os
import shutil
import statistics
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import prsolve
from benchmarks.harness import Setting, benchmark, geometric_mean, header, row, target
from prsolve.check.certificate import dumps

BARE_HIGHS = """
import sys, highspy
highs = highspy.Highs()
for option in ("output_flag", False), ("threads", 1), ("mip_rel_gap", 0.0), ("mip_abs_gap", 0.0):
    highs.setOptionValue(*option)
highs.readModel(sys.argv[1])
highs.run()
"""
# viprchk accepts SCIP's certificates only without presolving, separation and conflict analysis.
SCIP_SETTINGS = """exact/enable = TRUE
certificate/filename = "{}"
presolving/maxrounds = 0
separating/maxrounds = 0
separating/maxroundsroot = 0
conflict/enable = FALSE
"""
AGAINST_SCIP = ("p0201", "dcmulti", "stein27", "l152lav")


def _files(setting: Setting) -> list[Path]:
    return [setting.folder / each["file"] for each in setting.known("milp")]


def _seconds(*command: object, cap: float) -> float:
    """CPU time of a whole command, or infinity if it fails."""
    before = os.times()
    try:
        subprocess.run(list(map(str, command)), capture_output=True, check=True, timeout=cap)
    except subprocess.SubprocessError:
        return math.inf
    return sum(os.times()[2:4]) - sum(before[2:4])


@benchmark
def proofs(setting: Setting) -> None:
    """The default solver on one thread, for up to 30 s. If viprchk is on the PATH, it checks the small proofs."""
    header("instance", "objective", "known", "proof", "seconds", "certificate MB", "viprchk")
    reached = verified = accepted = 0
    for known in (rows := setting.known("milp") + setting.known("setcover")):
        path, started = setting.folder / known["file"], time.process_time()
        result = prsolve.solve(path, problem="milp", threads=1)
        seconds, size, verdict = time.process_time() - started, len(dumps(result.certificate)) / 1e6, ""
        proven = (result.status, result.proof) == ("optimal", "verified")
        if proven and size < 1 and shutil.which("viprchk"):
            with tempfile.TemporaryDirectory() as folder:
                prsolve.solve(result.instance, threads=1, certificate=(proof := Path(folder, "proof.vipr")))
                verdict = "accepts" if _seconds("viprchk", proof, cap=setting.cap) < math.inf else "FAILS"
        reached += math.isclose(result.objective, float(known["value"]), rel_tol=1e-5)
        verified, accepted = (
            verified + (proven and known["problem"] == "milp"),
            accepted + (verdict == "accepts"),
        )
        row(path.stem, str(result.objective), known["value"], result.proof, seconds, size, verdict)
    target("known values reached", reached, at_least=len(rows))
    target("MIPLIB files verified", verified, at_least=12)
    if shutil.which("viprchk"):
        target("proofs that viprchk accepts", accepted, at_least=5)


@benchmark
def overhead(setting: Setting) -> None:
    """The whole command with `--solver highs`, against a script that reads and solves with highspy. Best of three."""
    header("instance", "highspy", "prsolve", "beyond 110%")
    excesses = []
    for path in _files(setting):
        ours = sys.executable, "-m", "prsolve", "solve", path, "--solver", "highs", "--threads", 1, "--json"
        bare, own = (
            min(_seconds(*command, cap=setting.cap) for _ in range(3))
            for command in ((sys.executable, "-c", BARE_HIGHS, path), ours)
        )
        excesses.append(own - 1.1 * bare)
        row(path.stem, bare, own, excesses[-1])
    target("median seconds beyond 110% of highspy", statistics.median(excesses), at_most=0.3)
    target("most seconds beyond 110% of highspy", max(excesses), at_most=0.3)


@benchmark
def exact_scip(setting: Setting) -> None:
    """The whole command with its certificate, against exact `scip` plus `viprchk`, both from the PATH."""
    if not (shutil.which("scip") and shutil.which("viprchk")):
        return print("skipped")
    header("instance", "SCIP", "viprchk", "its MB", "prsolve", "our MB")
    times, sizes = [], []
    for path in (each for each in _files(setting) if each.stem in AGAINST_SCIP):
        with tempfile.TemporaryDirectory() as folder:
            settings, theirs, ours = (
                Path(folder, name) for name in ("exact.set", "proof.vipr", "proof.json")
            )
            settings.write_text(SCIP_SETTINGS.format(theirs))
            solving = _seconds("scip", "-s", settings, "-f", path, cap=setting.cap)
            checking = _seconds("viprchk", theirs, cap=setting.cap)
            command = sys.executable, "-m", "prsolve", "solve", path, "--threads", 1, "--certificate", ours
            own = _seconds(*command, cap=setting.cap)
            megabytes = [each.stat().st_size / 1e6 for each in (theirs, ours)]
        times.append(own / (solving + checking))
        sizes.append(megabytes[1] / megabytes[0])
        row(path.stem, solving, checking, megabytes[0], own, megabytes[1])
    target("our time over theirs", geometric_mean(times), at_most=0.5)
    target("our certificate's size over theirs", geometric_mean(sizes), at_most=0.1)


@benchmark
def cores(setting: Setting) -> None:
    """The pure binary MIPLIB files at γ = 1.05, on one thread for 30 s."""
    header("instance", "stable", "fragile", "undecided", "regret", "its proof", "seconds")
    undecided = []
    for instance, name in ((prsolve.read(path), path.stem) for path in _files(setting)):
        if instance.input.get("binary") == instance.input["variables"]:
            result = prsolve.certify(instance, 1.05, threads=1)
            undecided.append(result.shares.undecided)
            row(name, *result.shares.values(), result.regret.upper, result.regret.proof, result.seconds)
    target("median undecided share", statistics.median(undecided), at_most=0.1)
