"""Puts child processes on monomp, by giving them the launcher's variables."""

from __future__ import annotations

import os
import re
import sys
import warnings
from collections.abc import Iterable, Iterator
from pathlib import Path

from . import _library, _mapped

_VARIABLES = (b"LD_PRELOAD", b"LD_AUDIT", b"LD_LIBRARY_PATH", b"ASAN_OPTIONS")
_AUDIT_LIBRARY = "/monomp-audit.so"
# Like `env -0`. The first zero sets the list apart from whatever a preloaded library prints.
_PRINT_ENVIRONMENT = r"import os; os.write(1, b'\0' + b''.join(b'%b=%b\0' % entry for entry in os.environb.items()))"


def include_children() -> None:
    """Run every child process that starts from now on, and its children, on monomp, as `monomp run` does.

    This adds to LD_PRELOAD and LD_AUDIT in `os.environ`, or on Windows to PATH and PYTHONPATH. Workers that are already
    running keep their runtime, and a RuntimeWarning says how to replace them.
    """
    if sys.platform == "win32":
        os.environ.update(_windows_launchers_variables())
    # Asking again would undo an outer launcher's choice, such as --preload.
    elif _is_launchers_environment():
        return
    else:
        os.environb.update(_launchers_variables())
    for advice in _advice_on_running_workers():
        warnings.warn(f"monomp.include_children() does not reach {advice}", RuntimeWarning, 2)


def _is_launchers_environment() -> bool:
    files = re.split("[: ]", os.environ.get("LD_PRELOAD", "")) + os.environ.get("LD_AUDIT", "").split(":")

    def lists(*endings: str) -> bool:
        return any(file.endswith(endings) and os.path.exists(file) for file in files)

    return lists(_mapped.LAUNCHERS_LIBRARY) and lists(_AUDIT_LIBRARY, _mapped.FILE_NAME)


def _launchers_variables() -> dict[bytes, bytes]:
    """They name files in the program's cache, so they hold for a child that outlives this process."""
    import subprocess

    # The launcher may look for bundled runtimes beside the command. In an embedded or frozen Python, `executable` is
    # the application, which must not be started again.
    is_python = os.path.basename(sys.executable or "").startswith(("python", "pypy")) and not hasattr(sys, "frozen")
    printer = [sys.executable, "-I", "-S", "-c", _PRINT_ENVIRONMENT] if is_python else ["/usr/bin/env", "-0"]
    command = [str(_library.program()), "run", "--", *printer]
    done = subprocess.run(command, env=os.environ, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    entries = (entry.partition(b"=") for entry in done.stdout.split(b"\0"))
    variables = {name: value for name, _, value in entries if name in _VARIABLES}
    if done.returncode or os.fsencode(_mapped.LAUNCHERS_LIBRARY) not in variables.get(b"LD_PRELOAD", b""):
        cause = done.stderr.decode(errors="replace").strip() or f"it set no variable, with status {done.returncode}"
        raise RuntimeError(f"child processes cannot be included, because `monomp run` failed: {cause}")
    return variables


def _windows_launchers_variables() -> dict[str, str]:
    import subprocess

    # With /u the list is in UTF-16, which holds any path.
    command = [str(_library.program()), "run", "--", os.environ.get("COMSPEC", "cmd.exe"), "/d", "/u", "/c", "set"]
    done = subprocess.run(command, stdin=subprocess.DEVNULL, capture_output=True, check=False)
    if done.returncode:
        cause = done.stderr.decode(errors="replace").strip()
        raise RuntimeError(f"child processes cannot be included, because `monomp run` failed: {cause}")
    entries = (line.partition("=") for line in done.stdout.decode("utf-16-le", "surrogatepass").splitlines())
    return {name: value for name, _, value in entries if name.upper() in ("PATH", "PYTHONPATH")}


def _advice_on_running_workers() -> Iterator[str]:
    """Neither loky nor multiprocessing has a public way to ask without starting something."""
    lokys: set[int] = set()
    for package in ("joblib.externals.loky", "loky"):
        executor = getattr(sys.modules.get(f"{package}.reusable_executor"), "_executor", None)
        workers = list(getattr(executor, "_processes", None) or ())
        lokys.update(workers)
        if any_lacks_monomp(workers):
            yield (
                f"the workers that {package.split('.')[0]} has already started, and will reuse. Call it earlier, "
                f"or end them with `{package}.get_reusable_executor(reuse=True).shutdown()`."
            )
    server = getattr(sys.modules.get("multiprocessing.forkserver"), "_forkserver", None)
    if any_lacks_monomp([getattr(server, "_forkserver_pid", None)]):
        yield (
            "multiprocessing's forkserver, which is already running, nor any process that it forks. "
            'Call it before the first of those, or use `multiprocessing.get_context("spawn")` from now on.'
        )
    elif multiprocessing := sys.modules.get("multiprocessing"):
        others = [child.pid for child in multiprocessing.active_children() if child.pid not in lokys]
        if any_lacks_monomp(others):
            yield "the processes that multiprocessing has already started. Call it earlier, or make their pool again."


def any_lacks_monomp(processes: Iterable[int | None]) -> bool:
    """A process may have it already: from a fork, its own import, or an adopted environment."""
    for process in filter(None, processes):
        try:
            maps = Path(f"/proc/{process}/maps").read_bytes()
        except OSError:
            # Without /proc there is no telling.
            if os.path.exists(f"/proc/{process}") or not os.path.exists("/proc/self"):
                return True
            continue
        if maps and not any(os.fsencode(name) in maps for name in (_mapped.FILE_NAME, _mapped.LAUNCHERS_LIBRARY)):
            return True
    return False
