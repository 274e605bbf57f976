"""The process-wide cap on team sizes."""

from __future__ import annotations

import contextlib
import operator
import os
import sys
import threading
import warnings
from collections.abc import Callable, Iterator
from types import FrameType, TracebackType
from typing import Any, TypeVar

from . import _library, _takeover

_LARGEST_C_INT = 2**31 - 1
_Function = TypeVar("_Function", bound=Callable[..., Any])


class _OpenBlocks:
    """The caps of the blocks that are still open. Threads and coroutines leave them in any order."""

    def __init__(self) -> None:
        self._caps: dict[object, int] = {}
        self._outside = 0
        self._renew_lock()
        if sys.platform != "win32":
            os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.RLock()

    def enter(self, block: object, cap: int) -> None:
        with self._lock:
            if not self._caps:
                self._outside = current()
            self._caps[block] = cap
            self._apply()

    def leave(self, block: object) -> None:
        with self._lock:
            del self._caps[block]
            self._apply()

    def set_outside(self, cap: int) -> None:
        with self._lock:
            self._outside = cap
            self._apply()

    def _apply(self) -> None:
        _library.load_holding_lock().monomp_set_max_threads(next(reversed(self._caps.values()), self._outside))


_blocks = _OpenBlocks()


def current() -> int:
    """The cap in force, or 0."""
    return int(_library.load().monomp_get_max_threads())


def _checked(limit: int | None) -> int:
    if limit is not None and operator.index(limit) < 1:
        raise ValueError(f"the limit must be at least 1, or None for no cap, not {limit}")
    return 0 if limit is None else min(operator.index(limit), _LARGEST_C_INT)


@contextlib.contextmanager
def _capped(limit: int | None) -> Iterator[None]:
    cap, block = _checked(limit), object()
    # Between this and the user are two frames, whether it is entered or decorates.
    _takeover.warn_if_late("max_threads", 4)
    _blocks.enter(block, cap)
    try:
        yield
    finally:
        _blocks.leave(block)


class _Block:
    """A context manager and decorator, which warns at the line that made it if it is dropped unused."""

    def __init__(self, limit: int | None, caller: FrameType) -> None:
        self._limit, self._manager, self._is_used = limit, _capped(limit), False
        self._file, self._line = caller.f_code.co_filename, caller.f_lineno
        self._module = caller.f_globals.get("__name__", "<string>")
        self._registry = caller.f_globals.setdefault("__warningregistry__", {})

    def __enter__(self) -> None:
        self._is_used = True
        self._manager.__enter__()

    def __exit__(
        self, kind: type[BaseException] | None, error: BaseException | None, traceback: TracebackType | None
    ) -> bool | None:
        return self._manager.__exit__(kind, error, traceback)

    def __call__(self, function: _Function) -> _Function:
        self._is_used = True
        return self._manager(function)

    def _complaint(self) -> str:
        return (
            f"monomp.max_threads({self._limit!r}) was never entered, so it has no effect. Use it in a `with` block, "
            f"or call monomp.set_max_threads({self._limit!r}) to set the cap for good."
        )

    def __repr__(self) -> str:
        # A prompt or a notebook keeps the value of a bare call, and shows this instead.
        return f"monomp.max_threads({self._limit!r})" if self._is_used else f"<{self._complaint()}>"

    def __del__(self) -> None:
        if not self._is_used:
            warnings.warn_explicit(
                self._complaint(), RuntimeWarning, self._file, self._line, self._module, self._registry
            )


def max_threads(limit: int | None) -> _Block:
    """Cap default teams and `omp_get_max_threads` at `limit`, on every thread of the process, inside a `with` block.

    None lifts the cap. A region with an explicit `num_threads` keeps its size. Of the blocks that are open, the one
    entered last holds. Each other thread shrinks, and grows back, once its current native call has returned.
    The result can also decorate a function. For a cap with no end, see `set_max_threads`.
    """
    return _Block(limit, sys._getframe(1))


def set_max_threads(limit: int | None) -> None:
    """Set the cap for good, or lift it with None. While a `max_threads` block is open, that block's cap holds."""
    cap = _checked(limit)
    _takeover.warn_if_late("set_max_threads", 2)
    _blocks.set_outside(cap)
