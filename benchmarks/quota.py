"""Runs a command under a CPU quota: in a new cgroup if one can be made, and otherwise by stopping and resuming it."""

from __future__ import annotations

import contextlib
import ctypes
import os
import signal
import subprocess
import time
from collections.abc import Callable, Iterator
from pathlib import Path

from harness import TIME_LIMIT_S, Command, Figures, figures

PERIOD_US = 100_000
CGROUPS = Path("/sys/fs/cgroup")


def own_cgroup() -> Path | None:
    """This process's cgroup for the CPU controller."""
    entries = [line.split(":", 2) for line in Path("/proc/self/cgroup").read_text().splitlines()]
    version_1 = [CGROUPS / names / path[1:] for _, names, path in entries if "cpu" in names.split(",")]
    version_2 = [CGROUPS / path[1:] for _, names, path in entries if not names]
    return next(iter(version_1 + version_2), None)


class Quota:
    def __init__(self, cpus: float, cgroup: Path | None) -> None:
        self.cpus, self.cgroup = cpus, cgroup

    def __str__(self) -> str:
        return f"a quota of {self.cpus:g} of the CPUs" + ("" if self.cgroup else " (simulated: no runtime can see it)")

    def run(self, start: Callable[[Command], subprocess.Popen[str]], command: Command) -> Figures:
        if self.cgroup:
            return figures(start(["sh", "-c", 'echo $$ > "$0" && exec "$@"', self.cgroup / "cgroup.procs", *command]))
        process = start(command)
        self._throttle(process)
        return figures(process)

    def _throttle(self, process: subprocess.Popen[str]) -> None:
        clock = ctypes.c_int()
        ctypes.CDLL(None).clock_getcpuclockid(process.pid, ctypes.byref(clock))
        period, give_up = PERIOD_US / 1e6, time.monotonic() + TIME_LIMIT_S
        while process.poll() is None and time.monotonic() < give_up:
            renewal, limit = time.monotonic() + period, time.clock_gettime(clock.value) + self.cpus * period
            while time.monotonic() < renewal and time.clock_gettime(clock.value) < limit:
                time.sleep(0.002)
            process.send_signal(signal.SIGSTOP)
            try:
                time.sleep(max(0.0, renewal - time.monotonic()))
            finally:
                process.send_signal(signal.SIGCONT)


@contextlib.contextmanager
def quota(cpus: float, simulate: bool) -> Iterator[Quota]:
    """The new cgroup is inside this process's own, and no other is changed."""
    with contextlib.ExitStack() as cleanup:
        cgroup, parent = None, own_cgroup()
        if parent and not simulate:
            with contextlib.suppress(OSError):
                made = parent / f"monomp-benchmark-{os.getpid()}"
                made.mkdir()
                cleanup.callback(made.rmdir)
                microseconds = round(cpus * PERIOD_US)
                for name, text in ("cpu.max", f"{microseconds} {PERIOD_US}"), ("cpu.cfs_quota_us", str(microseconds)):
                    if (made / name).exists():
                        (made / name).write_text(text)
                        cgroup = made
        yield Quota(cpus, cgroup)
