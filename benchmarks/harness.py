"""Builds the programs, runs them on each runtime in interleaved rounds, and prints Markdown tables."""

from __future__ import annotations

import itertools
import json
import math
import os
import shutil
import statistics
import subprocess
from collections.abc import Callable, Iterable, Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any, Union

HERE = Path(__file__).resolve().parent
CPUS = len(os.sched_getaffinity(0))
TIME_LIMIT_S = 120
OURS = "monomp"

Command = Sequence[Union[str, int, float, Path]]
Figures = list[float]
# For each variant, the figures of each round.
Series = dict[str, list[Figures]]


class Failed(Exception):
    pass


def start(command: Command, **settings: str) -> subprocess.Popen[str]:
    cleared = ("OMP_", "GOMP_", "KMP_", "MONOMP_", "LD_PRELOAD", "LD_AUDIT", "VIRTUAL_ENV", "CONDA_PREFIX")
    inherited = {name: value for name, value in os.environ.items() if not name.startswith(cleared)}
    words = [str(word) for word in command]
    return subprocess.Popen(words, env=inherited | settings, stdout=subprocess.PIPE, stderr=subprocess.PIPE, text=True)


def output(process: subprocess.Popen[str], limit: float = TIME_LIMIT_S) -> str:
    try:
        printed, complaint = process.communicate(timeout=limit)
    except subprocess.TimeoutExpired:
        process.kill()
        process.wait()
        raise Failed(f"{process.args!r} was still running after {limit} s") from None
    if process.returncode:
        raise Failed(f"{process.args!r} ended with status {process.returncode}: {complaint.strip()}")
    return printed


def figures(process: subprocess.Popen[str]) -> Figures:
    return [float(word) for word in output(process).split()]


def can_import(python: str, module: str) -> bool:
    try:
        output(start([python, "-c", f"import {module}"]))
    except Failed:
        return False
    return True


def median(rounds: list[Figures], index: int = 0) -> float:
    return statistics.median(one[index] for one in rounds)


def ratios(above: list[Figures], below: list[Figures], index: int = 0) -> list[float]:
    """Paired by round, because machines drift."""
    return [one[index] / other[index] for one, other in zip(above, below)]


def fastest_peer(series: Series) -> str:
    """Empty if there is none."""
    return min((name for name in series if name != OURS), key=lambda name: median(series[name]), default="")


def spread(values: list[float]) -> str:
    return f"{statistics.median(values):.2f} ({min(values):.2f} to {max(values):.2f})"


def duration(nanoseconds: float) -> str:
    power = min(3, max(0, int(math.log10(max(nanoseconds, 1) * 1.001)) // 3))
    return f"{nanoseconds / 1000**power:#.3g}".rstrip(".") + " " + ("ns", "µs", "ms", "s")[power]


def size(count: float) -> str:
    return f"{count / 1e6:.2f} MB"


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    print(f"\n## {title}\n")
    for row in itertools.chain([heading, ["---"] * len(heading)], rows):
        print("|", " | ".join(row), "|", flush=True)


@dataclass
class Harness:
    program: str
    python: str
    torch_python: str
    chart: Path | None
    scratch: Path
    rounds: int
    quick: bool
    libraries: dict[str, Path] = field(default_factory=dict)
    missed: list[str] = field(default_factory=list)

    @property
    def seconds(self) -> float:
        """How long one timed run lasts."""
        return 0.2 if self.quick else 1.0

    def find_runtimes(self, named: Sequence[Path]) -> dict[str, Any]:
        """Takes the runtimes that `monomp bench` would, and returns its account of the machine."""
        saved = self.scratch / "runtimes.json"
        briefly = ["--cases=parallel_of_one", "--abi=gnu", "--rounds=1", "--seconds=0.01"]
        output(start([self.program, "bench", *briefly, "--json", saved, "--", *named]))
        results = json.loads(saved.read_text())
        for runtime in results["runtimes"]:
            self.libraries[runtime["name"]] = Path(runtime["path"])
            (self.scratch / runtime["name"]).mkdir()
            for soname in ("libgomp.so.1", "libomp.so.5", "libomp.so"):
                (self.scratch / runtime["name"] / soname).symlink_to(runtime["path"])
        return dict(results["machine"])

    def build(self, name: str, library_flag: str = "-fopenmp") -> Path:
        program = self.scratch / name
        if not program.exists():
            flags = ["-O2", "-Wall", "-Wl,--enable-new-dtags", library_flag]
            output(start(["gcc", HERE / f"{name}.c", *flags, "-o", program]))
        return program

    def build_with(self, compiler: str, name: str) -> Path:
        """`compiler` is gcc or clang, in any version that is installed."""
        commands = [compiler, *(f"{compiler}-{version}" for version in range(49, 8, -1))]
        command, program = next(filter(shutil.which, commands), None), self.scratch / f"{name}-{compiler}"
        if not command:
            raise Failed(f"{compiler} is not installed")
        flags = ["-O2", "-Wall", "-fopenmp", "-pthread", "-Wl,--enable-new-dtags"]
        flags += ["-fopenmp-version=51"] * (compiler == "clang")
        output(start([command, HERE / f"{name}.c", *flags, "-o", program]))
        return program

    def start_on(self, runtime: str, command: Command, /, **settings: str) -> subprocess.Popen[str]:
        return start(command, LD_LIBRARY_PATH=str(self.scratch / runtime), **settings)

    def run_on(self, runtime: str, command: Command, **settings: str) -> Figures:
        return figures(self.start_on(runtime, command, **settings))

    def prefix(self, runtime: str) -> Command:
        """The words that put a Python program on this runtime, whichever its packages bring."""
        return [self.program, "run", "--"] if runtime == OURS else ["env", f"LD_PRELOAD={self.libraries[runtime]}"]

    def interleave(self, variants: Iterable[str], measure: Callable[[str], Figures], repeats: int = 1) -> Series:
        series: Series = {name: [] for name in variants}
        names = list(series)
        for turn in range(self.rounds * repeats):
            for name in names[turn % len(names) :] + names[: turn % len(names)]:
                series[name].append(measure(name))
        return series

    def verdict(self, what: str, is_met: bool) -> str:
        if not is_met:
            self.missed.append(what)
        return "met" if is_met else "MISSED"

    def compare(
        self, title: str, series: Series, columns: Mapping[str, Callable[[float], str]], rival: str | None, limit: float
    ) -> None:
        """One row for each runtime. The first column is held to `limit` times the rival's, or else the best peer's."""
        rows = []
        for name, rounds in series.items():
            cells = [show(median(rounds, index)) for index, show in enumerate(columns.values())]
            rows.append([name, *cells, "" if name == OURS else spread(ratios(series[OURS], rounds))])
        table(title, ["Runtime", *columns, "monomp over it"], rows)
        peers = [name for name in series if name != OURS and rival in (None, name)]
        if peers:
            best = min(peers, key=lambda name: median(series[name]))
            is_met = statistics.median(ratios(series[OURS], series[best])) <= limit
            print(f"\nTarget: at most {limit:.2f} of {best}: {self.verdict(title, is_met)}.")
        else:
            print(f"\nNot judged: {rival or 'a peer'} was not found.")
