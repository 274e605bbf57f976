#!/usr/bin/env python3
"""Runs the project's benchmarks, and prints their figures as Markdown. Needs gcc, clang and a quiet machine.

The exit status is 1 if a target is missed, and 2 if a benchmark could not run. docs/performance.md has the figures.
"""

from __future__ import annotations

import argparse
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path

import balance
import constructs
import footprint
import growth
import kernels
import profiler
import programs
import real_work
import sharing
from harness import Failed, Harness

BENCHMARKS: dict[str, Callable[[Harness], None]] = {
    "constructs": constructs.constructs,
    "edges": constructs.edges,
    "kernels": kernels.kernels,
    "programs": programs.programs,
    "real_work": real_work.real_work,
    "balance": balance.balance,
    "warm": footprint.warm,
    "resident": footprint.resident,
    "first_region": footprint.first_region,
    "stripped": footprint.stripped,
    "scaling": footprint.scaling,
    "quota": sharing.under_quota,
    "second_pool": sharing.second_pool,
    "profiling": profiler.profiling,
    "advice": profiler.advice,
}
ONLY_BY_NAME = {"growth": growth.growth, "simulated_quota": sharing.simulated_quota}


def main() -> int:
    known = BENCHMARKS | ONLY_BY_NAME
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("runtimes", nargs="*", type=Path, help="peers, as for `monomp bench`, which finds the others")
    parser.add_argument("--monomp", default="monomp", metavar="PROGRAM", help="default: the one on PATH")
    parser.add_argument("--python", default=sys.executable, help="one that has scikit-learn, LightGBM and XGBoost")
    parser.add_argument("--torch-python", default=sys.executable, help="one that has PyTorch and the first two")
    parser.add_argument("--svg", type=Path, metavar="FILE", help="save the chart of the constructs")
    parser.add_argument("--only", default=",".join(BENCHMARKS), metavar="NAME,...", help=", ".join(known))
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--quick", action="store_true", help="check that they run: one short round, and no targets")
    options = parser.parse_args()
    if unknown := set(options.only.split(",")) - set(known):
        parser.error(f"no benchmark is named {', '.join(sorted(unknown))}")
    if options.rounds < 1:
        parser.error("--rounds must be at least 1")

    with tempfile.TemporaryDirectory() as scratch:
        rounds = 1 if options.quick else options.rounds
        pythons = options.python, options.torch_python
        harness = Harness(options.monomp, *pythons, options.svg, Path(scratch), rounds, options.quick)
        machine = harness.find_runtimes(options.runtimes)
        print(f"# Benchmarks on {machine['processor']}, {machine['cpus']} CPUs; rounds: {rounds}\n")
        print(*(f"- {name}: {path}" for name, path in harness.libraries.items()), sep="\n")
        failures = 0
        for name in options.only.split(","):
            try:
                known[name](harness)
            except Failed as failure:
                print(f"{name}: {failure}", file=sys.stderr)
                failures += 1
    print(f"\nTargets missed: {'; '.join(harness.missed) or 'none'}.")
    return 2 if failures else int(bool(harness.missed) and not options.quick)


if __name__ == "__main__":
    try:
        sys.exit(main())
    except (Failed, OSError) as error:
        print(f"run.py: {error}", file=sys.stderr)
        sys.exit(2)
