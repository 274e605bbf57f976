"""Small algorithms of tasks and loops, built by each compiler, beside the fastest peer."""

from __future__ import annotations

from pathlib import Path

from harness import OURS, Failed, Figures, Harness, duration, fastest_peer, median, output, ratios, spread, table

COMPILERS = ("gcc", "clang")


def cells(harness: Harness, compiler: str, program: Path, kernel: str) -> list[str]:
    def measure(runtime: str) -> Figures:
        return harness.run_on(runtime, [program, kernel, harness.seconds / 8], OMP_MAX_TASK_PRIORITY="100")

    series = harness.interleave((name for name in harness.libraries if compiler == "gcc" or name != "libgomp"), measure)
    if len({checksum for rounds in series.values() for _, checksum in rounds}) != 1:
        raise Failed(f"the runtimes disagree on the result of {kernel}, built by {compiler}")
    own, best = series[OURS], fastest_peer(series)
    return [duration(median(own)), best, spread(ratios(own, series[best])) if best else ""]


def kernels(harness: Harness) -> None:
    programs = {compiler: harness.build_with(compiler, "kernels") for compiler in COMPILERS}
    heading = [title for compiler in COMPILERS for title in (f"{compiler}: monomp", "Fastest peer", "Ratio")]
    rows = (
        [f"`{kernel}`", *(cell for built in programs.items() for cell in cells(harness, *built, kernel))]
        for kernel in output(harness.start_on(OURS, [programs["gcc"]])).split()
    )
    table("Kernels", ["Kernel", *heading], rows)
