"""The timing loop of the Python programs that the benchmarks start."""

import time
from collections.abc import Callable


def nanoseconds_per_step(step: Callable[[], object], seconds: float) -> float:
    """The first step is not timed."""
    step()
    steps, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        step()
        steps += 1
    return 1e9 * elapsed / steps
