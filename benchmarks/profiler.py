"""What profiling costs, and whether its advice helps."""

from __future__ import annotations

import functools
import json
import statistics
import tempfile
from dataclasses import dataclass, field

from harness import CPUS, OURS, Command, Figures, Harness, duration, figures, median, ratios, spread, table
from quota import Quota, quota


def units_for(harness: Harness, nanoseconds: float) -> int:
    """The work that keeps the default team busy for this long."""
    trial = 200_000 * CPUS
    return round(trial * nanoseconds / harness.run_on(OURS, [harness.build("steps"), 0.2, "even", trial, 0])[0])


def profiling(harness: Harness) -> None:
    command: Command = [harness.build("steps"), harness.seconds / 4, "even", units_for(harness, 20_000), 0]

    def measure(variable: str) -> Figures:
        with tempfile.TemporaryDirectory() as directory:
            return harness.run_on(OURS, command, **({} if variable == "off" else {variable: directory}))

    series = harness.interleave(["off", "MONOMP_PROFILE", "MONOMP_TRACE"], measure, repeats=4)
    rows = [["off", duration(median(series["off"])), "", ""]]
    for name in list(series)[1:]:
        cost = ratios(series[name], series["off"])
        rows.append(
            [name, duration(median(series[name])), spread(cost), harness.verdict(name, statistics.median(cost) < 1.05)]
        )
    table("Profiling regions of 20 µs", ["Profiling", "Time per region", "Over off", "Under 1.05"], rows)


@dataclass
class Fault:
    """A program, and the advice that it should get."""

    kind: str | None
    shape: str
    work_ns: float
    settings: dict[str, str] = field(default_factory=dict)
    copies: int = 1
    limit: Quota | None = None


def judge(harness: Harness, fault: Fault) -> list[list[str]]:
    """Profiles the program, does each thing that the advice says, and times it before and after."""
    steps: Command = [harness.build("steps"), harness.seconds, fault.shape, units_for(harness, fault.work_ns), 0]

    def run(change: str, prefix: Command = ()) -> Figures:
        name, _, value = change.partition("=")
        start = functools.partial(harness.start_on, OURS, **(fault.settings | ({name: value} if value else {})))
        if fault.limit:
            return fault.limit.run(start, [*prefix, *steps])
        jobs = [start([*prefix, *steps]), *(start(steps) for _ in range(1, fault.copies))]
        return [statistics.harmonic_mean([figures(job)[0] for job in jobs])]

    saved = harness.scratch / "profile.json"
    run("", [harness.program, "profile", "--json", saved, "--"])
    advice = json.loads(saved.read_text())["advice"]
    name, given = fault.kind or "healthy", ", ".join(one["kind"] for one in advice) or "none"
    found = next((one for one in advice if one["kind"] == fault.kind), None)
    if not found:
        return [[name, given, "", "", "", "", harness.verdict(f"advice on {name}", not advice and not fault.kind)]]

    changes = [f"OMP_NUM_THREADS={found['threads']}" if found["threads"] else "OMP_SCHEDULE=dynamic"]
    if fault.kind == "competing":
        changes.append("OMP_DYNAMIC=true")
    series, rows = harness.interleave(["", *changes], run), []
    for change in changes:
        gain = ratios(series[change], series[""])
        verdict = harness.verdict(f"{change} on {name}", statistics.median(gain) < 1)
        rows.append(
            [name, given, change, duration(median(series[""])), duration(median(series[change])), spread(gain), verdict]
        )
    return rows


def advice(harness: Harness) -> None:
    with quota(CPUS / 2, simulate=False) as limit:
        faults = [
            Fault(None, "even", 200_000),
            Fault("too_small", "even", 20),
            Fault("imbalanced", "ramp", 200_000, {"OMP_SCHEDULE": "static"}),
            Fault("competing", "even", 10_000, copies=2),
            Fault("oversubscribed", "even", 10_000, {"OMP_NUM_THREADS": str(4 * CPUS)}),
        ]
        # A simulated quota leaves no trace for the profiler to find.
        if limit.cgroup:
            faults.append(Fault("throttled", "even", 3_000, {"OMP_NUM_THREADS": str(CPUS)}, limit=limit))
        rows = [row for fault in faults for row in judge(harness, fault)]
    table("Following the advice", ["Fault", "Advice given", "Change", "Before", "After", "Ratio", "Helps"], rows)
