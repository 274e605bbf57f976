"""Python packages under `monomp run`, beside the same packages as shipped and with libomp preloaded."""

from __future__ import annotations

import contextlib
import statistics
import tempfile

from harness import (
    HERE,
    OURS,
    Command,
    Figures,
    Harness,
    can_import,
    duration,
    figures,
    median,
    ratios,
    spread,
    start,
    table,
)

SHIPPED = "as shipped"
# The workloads that one process runs in turn, and how many such processes run at once.
JOBS = [
    (["torch_training"], 1),
    (["torch_training"], 2),
    (["torch_add"], 1),
    (["lightgbm"], 1),
    (["lightgbm"], 2),
    (["sklearn"], 1),
    (["xgboost"], 2),
    (["sklearn", "lightgbm", "torch_training"], 1),
]


def row(harness: Harness, names: list[str], copies: int, ways: list[str]) -> list[str]:
    modules = [name.partition("_")[0] for name in names]
    python = harness.torch_python if "torch" in modules else harness.python
    title = [", ".join(f"`{name}`" for name in names), str(copies)]
    if not can_import(python, ", ".join(modules)):
        return [*title, f"not run: {python} lacks a package"]

    def measure(way: str) -> Figures:
        prefix: Command = [] if way == SHIPPED else harness.prefix(way)
        with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as cleanup:
            command: Command = [*prefix, python, HERE / "workloads.py", harness.seconds, copies, directory, *names]
            jobs = [start(command) for _ in range(copies)]
            # If one copy fails, the others would wait for it for ever.
            for job in jobs:
                cleanup.callback(job.kill)
            return [statistics.harmonic_mean([figures(job)[0] for job in jobs])]

    series = harness.interleave([OURS, *ways], measure)
    return [*title, duration(median(series[OURS])), *(spread(ratios(series[OURS], series[way])) for way in ways)]


def real_work(harness: Harness) -> None:
    ways = [SHIPPED, *(name for name in harness.libraries if name == "libomp")]
    heading = ["Workload", "Copies", "Step on monomp", *(f"Over {way}" for way in ways)]
    table("Real work", heading, (row(harness, names, copies, ways) for names, copies in JOBS))
