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
LACKS_PACKAGE = "not run: Python lacks a package"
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


def python_for(harness: Harness, names: list[str]) -> str | None:
    """None if it lacks a package."""
    modules = [name.partition("_")[0] for name in names]
    python = harness.torch_python if "torch" in modules else harness.python
    return python if can_import(python, ", ".join(modules)) else None


def run_copies(python: Command, names: list[str], spans: list[tuple[float, float]]) -> Figures:
    """Each copy's time for a step. A span is the seconds that a copy works before it is timed, and while it is."""
    with tempfile.TemporaryDirectory() as directory, contextlib.ExitStack() as cleanup:
        jobs = [start([*python, HERE / "workloads.py", *span, len(spans), directory, *names]) for span in spans]
        # If one copy fails, the others would wait for it for ever.
        for job in jobs:
            cleanup.callback(job.kill)
        return [figures(job)[0] for job in jobs]


def row(harness: Harness, names: list[str], copies: int, ways: list[str]) -> list[str]:
    title = [", ".join(f"`{name}`" for name in names), str(copies)]
    if not (python := python_for(harness, names)):
        return [*title, LACKS_PACKAGE]

    def measure(way: str) -> Figures:
        prefix: Command = [] if way == SHIPPED else harness.prefix(way)
        return [statistics.harmonic_mean(run_copies([*prefix, python], names, [(0, harness.seconds)] * copies))]

    series = harness.interleave([OURS, *ways], measure)
    return [*title, duration(median(series[OURS])), *(spread(ratios(series[OURS], series[way])) for way in ways)]


def real_work(harness: Harness) -> None:
    ways = [SHIPPED, *(name for name in harness.libraries if name == "libomp")]
    heading = ["Workload", "Copies", "Step on monomp", *(f"Over {way}" for way in ways)]
    table("Real work", heading, (row(harness, names, copies, ways) for names, copies in JOBS))
