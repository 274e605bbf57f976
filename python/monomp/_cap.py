"""The process-wide cap on team sizes."""

from __future__ import annotations

import contextlib
import operator
import os
import threading
from collections.abc import Iterator

from . import _library

_LARGEST_C_INT = 2**31 - 1


class _OpenBlocks:
    """The caps of the blocks that are still open. Threads and coroutines leave them in any order."""

    def __init__(self) -> None:
        self._caps: dict[object, int] = {}
        self._outside = 0
        self._renew_lock()
        os.register_at_fork(after_in_child=self._renew_lock)

    def _renew_lock(self) -> None:
        self._lock = threading.RLock()

    def enter(self, block: object, cap: int) -> None:
        with self._lock:
            if not self._caps:
                self._outside = current()
            self._caps[block] = cap
            _library.load_holding_lock().monomp_set_max_threads(cap)

    def leave(self, block: object) -> None:
        with self._lock:
            del self._caps[block]
            _library.load_holding_lock().monomp_set_max_threads(next(reversed(self._caps.values()), self._outside))


_blocks = _OpenBlocks()


def current() -> int:
    """The cap in force, or 0."""
    return int(_library.load().monomp_get_max_threads())


@contextlib.contextmanager
def max_threads(limit: int | None) -> Iterator[None]:
    """Cap default teams and `omp_get_max_threads` at `limit`, on every thread of the process, inside the block.

    None lifts the cap. A region with an explicit `num_threads` keeps its size. Of the blocks that are open, the one
    entered last holds. Each other thread shrinks, and grows back, once its current native call has returned.
    """
    if limit is not None and operator.index(limit) < 1:
        raise ValueError(f"the limit must be at least 1, or None for no cap, not {limit}")
    block = object()
    _blocks.enter(block, 0 if limit is None else min(operator.index(limit), _LARGEST_C_INT))
    try:
        yield
    finally:
        _blocks.leave(block)
