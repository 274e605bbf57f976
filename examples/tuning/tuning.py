#!/usr/bin/env python3
"""How many threads should PyTorch use? Times the choices of docs/tuning.md on monomp, in about a minute.

Run it with a Python that has PyTorch, on a quiet machine with two CPUs or more. Each ratio is a time over that of the
first row of its table, round by round: the median, then the range.
"""

from __future__ import annotations

import argparse
import contextlib
import functools
import json
import os
import statistics
import subprocess
import sys
from collections.abc import Callable, Mapping, Sequence
from pathlib import Path

CPUS = sorted(os.sched_getaffinity(0))
FULL = len(CPUS)
KEEP_HEAP = ["env", "MALLOC_TRIM_THRESHOLD_=1000000000", "MALLOC_MMAP_THRESHOLD_=30000000"]


class Job:
    """A running job.py, started through the words in `prefix`."""

    def __init__(self, prefix: Sequence[str]) -> None:
        cleared = ("OMP_", "GOMP_", "KMP_", "MKL_", "MONOMP_")
        environment = {name: value for name, value in os.environ.items() if not name.startswith(cleared)}
        command = [*prefix, sys.executable, str(Path(__file__).with_name("job.py"))]
        self.process = subprocess.Popen(command, env=environment, stdin=subprocess.PIPE, stdout=subprocess.PIPE)

    def send(self, *request: object) -> None:
        assert self.process.stdin
        self.process.stdin.write(json.dumps(request).encode() + b"\n")
        self.process.stdin.flush()

    def receive(self) -> float:
        assert self.process.stdout
        if line := self.process.stdout.readline():
            return float(json.loads(line))
        sys.exit(f"{self.process.args!r} ended with status {self.process.wait()}")

    def close(self) -> None:
        self.process.communicate()


def time_on(jobs: Sequence[Job], *request: object) -> float:
    """The microseconds for one step, while all the jobs run at once."""
    for job in jobs:
        job.send(*request)
    return statistics.harmonic_mean([job.receive() for job in jobs])


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.launcher = [options.monomp, "run", "--"]
        self.rounds: int = 1 if options.quick else options.rounds
        self.seconds = 0.02 if options.quick else 0.1

    def compare(self, title: str, choices: Mapping[str, Callable[[], float]]) -> None:
        """Times the choices in interleaved rounds, and prints a Markdown table."""
        rounds = [[measure() for measure in choices.values()] for _ in range(self.rounds)]
        print(f"\n| {title} | µs | Ratio |\n|---|--:|--:|")
        for index, name in enumerate(choices):
            time, ratios = statistics.median(one[index] for one in rounds), [one[index] / one[0] for one in rounds]
            spread = f"{statistics.median(ratios):.2f} ({min(ratios):.2f} to {max(ratios):.2f})"
            print(f"| {name} | {time:.1f} | {spread if index else ''} |", flush=True)

    def team_sizes(self) -> None:
        with contextlib.closing(Job(self.launcher)) as job:

            def ask(method: str, *arguments: object) -> Callable[[], float]:
                return functools.partial(time_on, [job], method, self.seconds, *arguments)

            mixed = {
                f"Fixed at {FULL} threads": ask("mixed", FULL, FULL),
                "Fixed at 1": ask("mixed", 1, 1),
                f"{FULL} for the product, 1 for the rest": ask("mixed", FULL, 1),
            }
            self.compare("One matrix product and 20 small operations", mixed)
            switching = {
                "No call": ask("switch", [FULL, FULL], False),
                f"Set to {FULL} each time": ask("switch", [FULL, FULL], True),
                f"Set to {FULL + 1} and {FULL} in turn": ask("switch", [FULL + 1, FULL], True),
            }
            self.compare("A small operation after `torch.set_num_threads`", switching)
            for elements in 10_000, 40_000, 160_000, 2_560_000:
                teams = {f"Team of {threads}": ask("add", elements, threads) for threads in (1, FULL)}
                self.compare(f"Adding two tensors of {elements:,} elements", teams)

    def training(self, title: str, ways: Mapping[str, Sequence[Sequence[str]]]) -> None:
        """Each way has a prefix for each of the jobs that run at once."""
        with contextlib.ExitStack() as cleanup:
            choices = {}
            for name, prefixes in ways.items():
                jobs = [cleanup.enter_context(contextlib.closing(Job([*it, *self.launcher]))) for it in prefixes]
                # This also waits for PyTorch to load.
                time_on(jobs, "train", 0)
                choices[name] = functools.partial(time_on, jobs, "train", 5 * self.seconds)
            self.compare(title, choices)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--monomp", default="monomp", metavar="PROGRAM", help="default: the one on PATH")
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    options = parser.parse_args()
    if FULL < 2 or options.rounds < 1:
        parser.error("it needs two CPUs or more, and at least one round")

    study = Study(options)
    study.team_sizes()
    study.training("A training step", {"Defaults": [[]], "Keeping freed memory": [KEEP_HEAP]})
    halves = [",".join(map(str, half)) for half in (CPUS[: FULL // 2], CPUS[FULL // 2 :])]
    ways: dict[str, list[list[str]]] = {
        "Defaults": [[], []],
        f"`OMP_NUM_THREADS={FULL // 2}`": [["env", f"OMP_NUM_THREADS={FULL // 2}"]] * 2,
        "`taskset`, half the CPUs each": [["taskset", "-c", half] for half in halves],
        "`OMP_DYNAMIC=true`": [["env", "OMP_DYNAMIC=true"]] * 2,
    }
    study.training("A training step in each of two jobs", ways)


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"tuning.py: {error}")
