"""What profiling costs, and whether its advice helps."""

from __future__ import annotations

import functools
import json
import statistics
import sys
import tempfile
from dataclasses import dataclass, field

from harness import (
    CPUS,
    HERE,
    OURS,
    Command,
    Figures,
    Harness,
    can_import,
    duration,
    figures,
    median,
    output,
    ratios,
    spread,
    start,
    table,
)
from quota import Quota, quota

EDIT = "the source, as advised"


def units_for(harness: Harness, nanoseconds: float) -> int:
    """The work that keeps the default team busy for this long."""
    trial = 200_000 * CPUS
    return round(trial * nanoseconds / harness.run_on(OURS, [harness.build("steps"), 0.2, "even", trial, 0])[0])


def cost(harness: Harness, caller: str, command: Command) -> list[list[str]]:
    def measure(variable: str) -> Figures:
        with tempfile.TemporaryDirectory() as directory:
            return harness.run_on(OURS, command, **({} if variable == "off" else {variable: directory}))

    series = harness.interleave(["off", "MONOMP_PROFILE", "MONOMP_TRACE"], measure, repeats=4)
    rows = [[caller, "off", duration(median(series["off"])), "", ""]]
    for name in list(series)[1:]:
        over_off = ratios(series[name], series["off"])
        verdict = harness.verdict(f"{name} from {caller}", statistics.median(over_off) < 1.05)
        rows.append([caller, name, duration(median(series[name])), spread(over_off), verdict])
    return rows


def profiling(harness: Harness) -> None:
    seconds, units, library = harness.seconds / 4, units_for(harness, 20_000), harness.scratch / "faults.so"
    output(start(["gcc", HERE / "faults.c", "-O2", "-fopenmp", "-shared", "-fPIC", "-o", library]))
    rows = cost(harness, "C", [harness.build("steps"), seconds, "even", units, 0])
    rows += cost(harness, "Python", [sys.executable, HERE / "faults.py", seconds, "through_a_package", library, units])
    table("Profiling regions of 20 µs", ["Caller", "Profiling", "Time per region", "Over off", "Under 1.05"], rows)


@dataclass
class Fault:
    """A program, and the kind of advice that it should get."""

    name: str
    kind: str | None
    command: Command
    settings: dict[str, str] = field(default_factory=dict)
    # The program once its source has been changed as the advice says.
    edited: Command = ()
    # Changes that the advice names in its text alone.
    others: tuple[str, ...] = ()
    copies: int = 1
    limit: Quota | None = None


def judge(harness: Harness, fault: Fault) -> list[list[str]]:
    """Profiles the program, does each thing that the advice says, and times it before and after."""

    def run(change: str, prefix: Command = ()) -> Figures:
        command = fault.edited if change == EDIT else fault.command
        variables = dict(word.split("=", 1) for word in change.split() if "=" in word)
        begin = functools.partial(harness.start_on, OURS, **(fault.settings | variables))
        if fault.limit:
            return fault.limit.run(begin, [*prefix, *command])
        jobs = [begin([*prefix, *command]), *(begin(command) for _ in range(1, fault.copies))]
        return [statistics.harmonic_mean([figures(job)[0] for job in jobs])]

    saved = harness.scratch / "profile.json"
    run("", [harness.program, "profile", "--json", saved, "--"])
    advice = json.loads(saved.read_text())["advice"]
    given = ", ".join(one["kind"] for one in advice) or "none"
    found = next((one for one in advice if one["kind"] == fault.kind), None)
    if not found:
        verdict = harness.verdict(f"advice on {fault.name}", not advice and not fault.kind)
        return [[fault.name, given, "", "", "", "", verdict]]

    change = EDIT if fault.edited else " ".join(found["variables"]) or f"OMP_NUM_THREADS={found['threads']}"
    series, rows = harness.interleave(["", change, *fault.others], run), []
    for change in list(series)[1:]:
        gain = ratios(series[change], series[""])
        verdict = harness.verdict(f"{change} on {fault.name}", statistics.median(gain) < 1)
        before, after = duration(median(series[""])), duration(median(series[change]))
        rows.append([fault.name, given, change, before, after, spread(gain), verdict])
    return rows


def advice(harness: Harness) -> None:
    def steps(shape: str, nanoseconds: float) -> Command:
        return [harness.build("steps"), harness.seconds, shape, units_for(harness, nanoseconds), 0]

    def in_c(shape: str) -> Command:
        return [harness.build("faults"), harness.seconds, shape]

    def in_python(script: str, *arguments: str) -> Command:
        return [harness.program, "run", "--", harness.python, HERE / script, harness.seconds, *arguments]

    faults = [
        Fault("healthy", None, steps("even", 200_000)),
        Fault("healthy mesh", None, in_c("mesh")),
        Fault("tiny regions", "too_small", steps("even", 20)),
        Fault("ramp", "imbalanced", steps("ramp", 200_000), {"OMP_SCHEDULE": "static"}),
        Fault("fine ramp", "imbalanced", in_c("fine_ramp"), edited=in_c("fine_ramp_followed")),
        Fault("tiny tasks", "tiny_tasks", in_c("tree"), edited=in_c("tree_followed")),
        Fault("temporaries", "page_faults", in_c("temporaries")),
        Fault("two jobs", "competing", steps("even", 10_000), others=("OMP_DYNAMIC=true",), copies=2),
        Fault("two jobs, to balance", "balance", steps("even", 10_000), copies=2),
        Fault("large teams", "oversubscribed", steps("even", 10_000), {"OMP_NUM_THREADS": str(4 * CPUS)}),
    ]
    if can_import(harness.python, "numba"):
        ramp, mixed = in_python("faults.py", "numba_ramp"), in_python("faults.py", "numba_ramp_followed")
        faults.append(Fault("numba's ramp", "imbalanced", ramp, edited=mixed))
    if can_import(harness.python, "sklearn"):
        faults.append(Fault("NumPy's pool", "other_pool", in_python("second_pool.py")))
    with quota(CPUS / 2, simulate=False) as limit:
        # A simulated quota leaves no trace for the profiler to find.
        if limit.cgroup:
            every_cpu = {"OMP_NUM_THREADS": str(CPUS)}
            faults.append(Fault("quota", "throttled", steps("even", 3_000), every_cpu, limit=limit))
        rows = [row for fault in faults for row in judge(harness, fault)]
    table("Following the advice", ["Fault", "Advice given", "Change", "Before", "After", "Ratio", "Helps"], rows)
