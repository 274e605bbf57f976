"""Jobs under `monomp run --balance`, beside the same jobs as shipped, with and without OMP_NUM_THREADS set by hand."""

from __future__ import annotations

import statistics

from harness import CPUS, OURS, Command, Figures, Harness, duration, median, ratios, spread, table
from real_work import LACKS_PACKAGE, SHIPPED, python_for, run_copies

BY_HAND = "half the CPUs each"
TWO, LEFT, ONE = "Two jobs", "One job, after the other ends", "One job of eight threads"
PACKAGES = ["torch_training", "lightgbm", "sklearn", "xgboost"]
SCENES = [*((scene, name) for scene in (TWO, LEFT) for name in PACKAGES), (ONE, "torch_server")]


def row(harness: Harness, scene: str, name: str) -> list[str]:
    if not (python := python_for(harness, [name])):
        return [scene, f"`{name}`", LACKS_PACKAGE]
    prefixes: dict[str, Command] = {
        OURS: [harness.program, "run", "--balance", "--"],
        SHIPPED: [],
        BY_HAND: ["env", f"OMP_NUM_THREADS={max(CPUS // 2, 1)}"],
    }
    timed = 2 * harness.seconds
    # The clock starts as the company changes, so the time that shares take to follow is counted.
    spans = {TWO: [(0.0, timed)] * 2, LEFT: [(harness.seconds, timed), (0.0, harness.seconds)], ONE: [(0.0, timed)]}

    def measure(way: str) -> Figures:
        steps = run_copies([*prefixes[way], python], [name], spans[scene])
        return [statistics.harmonic_mean(steps[:1] if scene == LEFT else steps)]

    series = harness.interleave(prefixes, measure)
    compared = (spread(ratios(series[OURS], series[way])) for way in (SHIPPED, BY_HAND))
    return [scene, f"`{name}`", duration(median(series[OURS])), *compared]


def balance(harness: Harness) -> None:
    heading = ["Scene", "Workload", "Step when balanced", f"Over {SHIPPED}", f"Over {BY_HAND}"]
    table("Balancing", heading, (row(harness, scene, name) for scene, name in SCENES))
