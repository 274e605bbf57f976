"""Sharing the CPUs with a quota, and with a pool that is not OpenMP's."""

from __future__ import annotations

import functools

from harness import CPUS, HERE, Command, Figures, Harness, can_import, duration, figures, start
from quota import quota

# Timing noise on a line where the runtimes should be level.
PARITY = 1.05


def under_quota(harness: Harness, simulate: bool = False) -> None:
    """The program is mostly serial and fits in the quota, unless its workers spin between regions."""
    command: Command = [harness.build("steps"), 2 * harness.seconds, "even", 10_000 * CPUS, 200_000]
    with quota(CPUS * 0.6, simulate) as limit:

        def measure(runtime: str) -> Figures:
            return limit.run(functools.partial(harness.start_on, runtime, OMP_NUM_THREADS=str(CPUS)), command)

        series = harness.interleave(harness.libraries, measure)
    columns = {"Time per step": duration, "CPU per step": duration}
    harness.compare(f"Short regions between serial work, under {limit}", series, columns, None, PARITY)


def simulated_quota(harness: Harness) -> None:
    under_quota(harness, simulate=True)


def second_pool(harness: Harness) -> None:
    title = "NumPy's OpenBLAS alternating with scikit-learn"
    if not can_import(harness.python, "sklearn"):
        print(f"\n## {title}\n\nNot run: {harness.python} has no scikit-learn. Name another with --python.")
        return
    command = [harness.python, str(HERE / "second_pool.py"), str(2 * harness.seconds)]

    def measure(runtime: str) -> Figures:
        return figures(start([*harness.prefix(runtime), *command]))

    harness.compare(title, harness.interleave(harness.libraries, measure), {"Time per step": duration}, None, PARITY)
