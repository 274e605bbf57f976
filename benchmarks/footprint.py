"""What the runtime itself takes: allocations, system calls, memory, time to load, disk, and time at scale."""

from __future__ import annotations

import statistics

from harness import OURS, Harness, duration, median, output, ratios, size, spread, start, table


def warm(harness: Harness) -> None:
    program = harness.build("warm")
    series = harness.interleave(harness.libraries, lambda runtime: harness.run_on(runtime, [program]))
    rows = [[name, f"{median(rounds, 0):g}", f"{median(rounds, 1):g}"] for name, rounds in series.items()]
    table("1,000 warm regions", ["Runtime", "Allocations", "System calls"], rows)
    print(f"\nTarget: none: {harness.verdict('warm regions', median(series[OURS], 0) + median(series[OURS], 1) == 0)}.")


def resident(harness: Harness) -> None:
    program = harness.build("resident")
    series = harness.interleave(harness.libraries, lambda runtime: harness.run_on(runtime, [program, 256]))
    harness.compare("Resident memory with 256 threads", series, {"Process": size}, "libomp", 1.0)


def first_region(harness: Harness) -> None:
    program = harness.build("first_region", "-ldl")
    series = harness.interleave(harness.libraries, lambda runtime: harness.run_on(runtime, [program]), repeats=20)
    harness.compare("Loading and the first region", series, {"Time": duration}, "libgomp", 1.0)


def stripped(harness: Harness) -> None:
    sizes, copy = {}, harness.scratch / "stripped.so"
    for name, library in harness.libraries.items():
        output(start(["strip", "-o", copy, library]))
        sizes[name] = copy.stat().st_size
    table("The stripped library", ["Runtime", "Size"], [[name, size(count)] for name, count in sizes.items()])
    print(f"\nTarget: under 1 MB: {harness.verdict('stripped size', sizes[OURS] < 1e6)}.")


def scaling(harness: Harness) -> None:
    program = harness.build("scaling")

    def row(operation: str, count: int, runtime: str) -> list[str]:
        counts = [str(count), str(10 * count)]
        few, many = harness.interleave(counts, lambda it: harness.run_on(runtime, [program, operation, it])).values()
        growth = ratios(many, few)
        verdict = harness.verdict(f"time per {operation}", statistics.median(growth) <= 1.2) if runtime == OURS else ""
        return [
            operation,
            f"{count:,}",
            runtime,
            duration(median(few)),
            duration(median(many)),
            spread(growth),
            verdict,
        ]

    counts = {"task": 100_000, "dependent": 50_000, "chunk": 1_000_000}
    scale = 50 if harness.quick else 1
    table(
        "Time per operation at ten times the count",
        ["Operation", "Count", "Runtime", "At the count", "At ten times", "Ratio", "At most 1.2"],
        [
            row(operation, count // scale, runtime)
            for operation, count in counts.items()
            for runtime in harness.libraries
        ],
    )
