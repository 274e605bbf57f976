"""How CPU time and peak memory grow with the size of each shape of tasks and loops."""

from __future__ import annotations

from pathlib import Path

from harness import Figures, Harness, duration, figures, median, output, size, start, table

# At ten times the size, linear growth gives 10 and quadratic growth 100. Caches and scheduling take up the slack.
MOST_GROWTH = 30
# Below this, peak memory is mostly the allocator's rounding.
LEAST_BYTES = 500_000
SETTINGS = {
    # A thread that spins takes CPU time that is no work of the runtime's.
    "OMP_WAIT_POLICY": "passive",
    "OMP_CANCELLATION": "true",
    "OMP_MAX_TASK_PRIORITY": "1000000",
    "OMP_STACKSIZE": "256M",
}


def row(harness: Harness, program: Path, libdir: str, shape: str, count: int) -> list[str]:
    def measure(items: str) -> Figures:
        return figures(start([program, shape, items], LD_LIBRARY_PATH=libdir, **SETTINGS))

    few, many = harness.interleave([str(count), str(10 * count)], measure).values()
    time_growth = median(many) / median(few)
    memory_growth = max(median(many, 1), LEAST_BYTES) / max(median(few, 1), LEAST_BYTES)
    return [
        shape,
        f"{count:,}",
        f"{duration(median(few))} to {duration(median(many))}",
        f"{time_growth:.1f}",
        f"{size(median(few, 1))} to {size(median(many, 1))}",
        f"{memory_growth:.1f}",
        harness.verdict(f"{program.name} {shape}", max(time_growth, memory_growth) <= MOST_GROWTH),
    ]


def growth(harness: Harness) -> None:
    """Each compiler reaches the runtime through other entry points, so both are measured."""
    libdir = output(start([harness.program, "libdir"])).strip()
    scale = 10 if harness.quick else 1
    for compiler in ("gcc", "clang"):
        program = harness.build_with(compiler, "growth")
        shapes = [line.split() for line in output(start([program], LD_LIBRARY_PATH=libdir)).splitlines()]
        table(
            f"Growth at ten times the size, built by {compiler}",
            ["Shape", "Size", "CPU time", "Ratio", "Peak memory", "Ratio", f"At most {MOST_GROWTH}"],
            [row(harness, program, libdir, shape, int(count) // scale) for shape, count in shapes],
        )
