#!/usr/bin/env python3
"""How many threads should PyTorch use? Prints the tables of docs/tuning.md for this machine, in about two minutes.

Run it with a Python that has PyTorch, on a quiet machine with two CPUs or more.
"""

from __future__ import annotations

import argparse
import contextlib
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterable, Sequence
from pathlib import Path
from typing import Any

CPUS = sorted(os.sched_getaffinity(0))
FULL = len(CPUS)
# libomp's workers spin for 0.2 s after a region, and must be asleep before another process is timed.
SETTLING_S = 0.25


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

    def ask(self, *request: object) -> float:
        self.send(*request)
        return self.receive()

    def close(self) -> None:
        self.process.communicate()


def table(title: str, heading: Sequence[str], rows: Iterable[Sequence[str]]) -> None:
    lines = [" | ".join(["", *row, ""]).strip() for row in [heading, ["---"] * len(heading), *rows]]
    print(f"\n## {title}\n", *lines, sep="\n", flush=True)


class Study:
    def __init__(self, options: argparse.Namespace) -> None:
        self.options = options
        self.rounds: int = 1 if options.quick else options.rounds
        self.seconds = 0.02 if options.quick else 0.1
        # How to start a command on each runtime that this PyTorch can use.
        self.prefixes: dict[str, list[str]] = {}

    def bench(self) -> dict[str, Any]:
        """The runtimes alone, with no PyTorch above them."""
        with tempfile.NamedTemporaryFile() as saved:
            command = [self.options.monomp, "bench", "--abi=gnu", "--cases=parallel,resize,break_even"]
            command += [f"--threads={FULL}", f"--rounds={self.rounds}", f"--seconds={50 * self.seconds}"]
            finished = subprocess.run([*command, "--json", saved.name, *self.options.runtimes], capture_output=True)
            if finished.returncode:
                sys.exit(finished.stderr.decode() + finished.stdout.decode())
            return dict(json.load(saved))

    def medians(self, measure: Callable[[str], list[float]], names: Iterable[str]) -> dict[str, list[float]]:
        """Takes each name's figures in interleaved rounds."""
        rounds: dict[str, list[list[float]]] = {name: [] for name in names}
        for _ in range(self.rounds):
            for name, figures in rounds.items():
                figures.append(measure(name))
                time.sleep(SETTLING_S)
        return {name: [statistics.median(one) for one in zip(*figures)] for name, figures in rounds.items()}

    def one_job(self, runtimes: list[dict[str, str]]) -> None:
        teams = sorted({1, 2, FULL})
        smaller = max(2, FULL // 2) if FULL > 2 else FULL + 1
        tables: dict[str, dict[str, list[object]]] = {
            "Adding two tensors (µs)": {
                f"{elements:,} elements, team of {threads}": ["add", elements, threads]
                for elements in (10_000, 40_000, 160_000, 2_560_000)
                for threads in teams
            },
            "A small operation after torch.set_num_threads (µs)": {
                f"no call, team of {FULL}": ["switch", [FULL, FULL], False],
                f"set to {FULL} each time": ["switch", [FULL, FULL], True],
                f"set to 1 and {FULL} in turn": ["switch", [1, FULL], True],
                f"set to {smaller} and {FULL} in turn": ["switch", [smaller, FULL], True],
            },
            "A fixed or a variable team: one matrix product and 20 small operations (µs)": {
                f"fixed at {FULL}": ["mixed", FULL, FULL],
                "fixed at 1": ["mixed", 1, 1],
                f"{FULL} for the product, 1 for the rest": ["mixed", FULL, 1],
            },
        }
        requests = [request for rows in tables.values() for request in rows.values()]
        with contextlib.ExitStack() as cleanup:
            jobs = {}
            for runtime in runtimes:
                name, path = runtime["name"], runtime["path"]
                prefix = [self.options.monomp, "run", "--"] if name == "monomp" else ["env", f"LD_PRELOAD={path}"]
                job = cleanup.enter_context(contextlib.closing(Job(prefix)))
                if job.ask("runs_on", path):
                    jobs[name], self.prefixes[name] = job, prefix
                else:
                    print(f"\nThis build of PyTorch cannot run on {name}.")
            times = self.medians(lambda name: [jobs[name].ask(it[0], self.seconds, *it[1:]) for it in requests], jobs)
        lines = zip(*times.values())
        for title, rows in tables.items():
            table(title, ["", *times], [[row, *(f"{time:.1f}" for time in next(lines))] for row in rows])

    def two_jobs(self) -> None:
        halves = [",".join(map(str, half)) for half in (CPUS[: FULL // 2], CPUS[FULL // 2 :])]
        ways = {
            "defaults": [["env"]] * 2,
            f"OMP_NUM_THREADS={FULL // 2}": [["env", f"OMP_NUM_THREADS={FULL // 2}"]] * 2,
            "taskset, half the CPUs each": [["taskset", "-c", half] for half in halves],
            "OMP_DYNAMIC=true": [["env", "OMP_DYNAMIC=true"]] * 2,
        }
        names = list(self.prefixes)[: 1 if self.options.quick else 2]
        rows = [[way, *self.throughputs(names, prefixes)] for way, prefixes in ways.items()]
        heading = [f"{name}, {count}" for name in names for count in ("one job", "two jobs")]
        table("Concurrent training jobs (steps a second, in total)", ["", *heading], rows)

    def throughputs(self, names: list[str], prefixes: list[list[str]]) -> list[str]:
        with contextlib.ExitStack() as cleanup:
            pairs = {
                name: [cleanup.enter_context(contextlib.closing(Job(way + self.prefixes[name]))) for way in prefixes]
                for name in names
            }

            def rate(jobs: list[Job], seconds: float) -> float:
                for job in jobs:
                    job.send("train", seconds)
                return sum(1e6 / job.receive() for job in jobs)

            rate([job for pair in pairs.values() for job in pair], 0)
            rates = self.medians(lambda name: [rate(pairs[name][:count], 6 * self.seconds) for count in (1, 2)], pairs)
        return [f"{rate:.0f}" for both in rates.values() for rate in both]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtimes", nargs="*", help="peers, as for `monomp bench`; the first also runs the two jobs")
    parser.add_argument("--monomp", default="monomp", metavar="PROGRAM", help="default: the one on PATH")
    parser.add_argument("--rounds", type=int, default=3)
    parser.add_argument("--quick", action="store_true", help="only check that it runs")
    options = parser.parse_args()
    if FULL < 2 or options.rounds < 1:
        parser.error("it needs two CPUs or more, and at least one round")

    study = Study(options)
    results = study.bench()
    print(f"# {results['machine']['processor']}, {FULL} CPUs")
    labels = {
        "parallel": f"an empty region on {FULL} threads",
        "resize": f"the same, on {4 * FULL} and 2 threads in turn",
        "break_even": f"the work at which {FULL} threads beat one",
    }
    rows = [
        [labels[row["case"]], *(f"{it['ns']['median'] / 1e3:.2f}" if it["ns"] else it["status"] for it in row["times"])]
        for row in results["results"] + results["break_even"]
    ]
    table("The runtime alone (µs)", ["", *(runtime["name"] for runtime in results["runtimes"])], rows)
    study.one_job(results["runtimes"])
    study.two_jobs()


if __name__ == "__main__":
    try:
        main()
    except OSError as error:
        sys.exit(f"tuning.py: {error}")
