"""Brings workers that are already running into a profile.

A new process learns of the profile from its environment. One that a pool reuses hears from its parent only through the
functions that it is sent. So while the block lasts, each is pickled so that unpickling it first joins the profile.
"""

from __future__ import annotations

import contextlib
import functools
import os
import sys
from collections.abc import Callable, Iterator
from typing import Any

from . import _children, _library

VARIABLES = ("MONOMP_PROFILE", "MONOMP_TRACE")
# For each kind of pool: its module and class, a method that sends a function, and that function's place among its
# arguments. None of them has a public way to reach every worker.
_SENDERS = (
    ("joblib.externals.loky.process_executor", "ProcessPoolExecutor", "submit", 0),
    ("loky.process_executor", "ProcessPoolExecutor", "submit", 0),
    ("concurrent.futures.process", "ProcessPoolExecutor", "submit", 0),
    ("multiprocessing.pool", "Pool", "apply_async", 0),
    ("multiprocessing.pool", "Pool", "_guarded_task_generation", 1),
)


def start_recording(variable: str, directory: str) -> int:
    """Records this process, and the children that it starts from now on. Returns 0 or an errno."""
    path = os.fsencode(directory)
    error: int = _library.load().monomp_profile_start(path, path if variable == "MONOMP_TRACE" else None)
    if not error:
        os.environ[variable] = directory
    return error


def stop_recording() -> None:
    _library.load().monomp_profile_stop()
    for name in VARIABLES:
        os.environ.pop(name, None)


def _join(variable: str, directory: str, function: Callable[..., Any]) -> Callable[..., Any]:
    """Runs in a worker, which may still be recording for an earlier block."""
    if os.environ.get(variable) != directory:
        stop_recording()
        # It fails if the block has ended meanwhile, and the function must run all the same.
        start_recording(variable, directory)
    return function


class _Joining:
    """The worker unpickles it as the function itself."""

    def __init__(self, variable: str, directory: str, function: Callable[..., Any]) -> None:
        self._arguments = (variable, directory, function)

    def __call__(self, *arguments: Any, **keywords: Any) -> Any:
        return self._arguments[2](*arguments, **keywords)

    def __reduce__(self) -> tuple[Any, ...]:
        return _join, self._arguments


def running() -> set[int]:
    """This process's workers: those of multiprocessing, and of what is built on it."""
    multiprocessing = sys.modules.get("multiprocessing")
    return {child.pid for child in multiprocessing.active_children()} if multiprocessing else set()


def _members(pool: Any) -> set[int]:
    """A pool of threads has none."""
    if hasattr(pool, "_pool"):
        return {process.pid for process in list(pool._pool) if hasattr(process, "pid")}
    return set(getattr(pool, "_processes", None) or ())


@contextlib.contextmanager
def included(variable: str, directory: str) -> Iterator[None]:
    """Workers that lack monomp are left alone: importing it there would change what is being measured."""
    earlier = running()
    ready = {pid for pid in earlier if not _children.any_lacks_monomp([pid])}

    def patched(send: Callable[..., Any], position: int) -> Callable[..., Any]:
        @functools.wraps(send)
        def send_joining(pool: Any, /, *arguments: Any, **keywords: Any) -> Any:
            old = _members(pool) & earlier
            if old and old <= ready and len(arguments) > position:
                function = _Joining(variable, directory, arguments[position])
                arguments = (*arguments[:position], function, *arguments[position + 1 :])
            return send(pool, *arguments, **keywords)

        return send_joining

    with contextlib.ExitStack() as undo:
        for module, name, method, position in _SENDERS if ready else ():
            kind = getattr(sys.modules.get(module), name, None)
            if send := getattr(kind, method, None):
                setattr(kind, method, patched(send, position))
                undo.callback(setattr, kind, method, send)
        yield
