"""Runs inside the library, under balancing: finds out what threadpoolctl means by the sizes that it sets.

It saves each library's size and writes it back, and a limit may equal the share. Neither shows in the size alone.
"""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

    def limit_openblas(size: int) -> int:
        """The library supplies this. It then raises no OpenBLAS above `size`, or with 0 any."""


RESTORE_UNCHANGED, LIMIT, UNKNOWN = -1, -2, -3

# For each thread, the limit on OpenBLAS of its innermost open block.
openblas_limits: dict[int, int] = {}


def identify(icv: int) -> int:
    """For `omp_set_num_threads`: a constant, or at the end of a block that changed the size, the `icv` from before."""
    frame: FrameType | None = sys._getframe().f_back
    while frame and frame.f_globals.get("__name__") == "threadpoolctl":
        name = frame.f_code.co_name
        if name in ("_set_threadpool_limits", "restore_original_limits", "unregister"):
            limiter = frame.f_locals["self"]
            saved: dict[int, int] = vars(limiter).setdefault("_monomp_icvs", {})
            if name == "_set_threadpool_limits":
                saved.setdefault(_thread.get_ident(), icv)
                return LIMIT
            release_mkl(limiter)
            return saved.pop(_thread.get_ident(), RESTORE_UNCHANGED)
        frame = frame.f_back
    return UNKNOWN


def release_mkl(limiter: Any) -> None:
    """MKL follows OpenMP's size, up to the number of cores, until it is given one. 0 takes that back."""
    saved = getattr(limiter, "_original_info", None)
    if not isinstance(saved, list):
        return
    openmp = [info["num_threads"] for info in saved if info["user_api"] == "openmp"]
    for controller, info in zip(limiter._controller.lib_controllers, saved):
        size = info["num_threads"]
        if info["internal_api"] == "mkl" and size and (size in openmp or size >= max((os.cpu_count() or 0) // 2, 2)):
            # Its turn may have come already, or be yet to come.
            info["num_threads"] = 0
            controller.set_num_threads(0)


def watch_openblas_limits(_: int) -> int:
    """A block that limits only OpenBLAS never calls the runtime as it begins, so the limiter's methods are wrapped."""
    limiter: Any = getattr(sys.modules.get("threadpoolctl"), "_ThreadpoolLimiter", None)
    begin: Any = getattr(limiter, "_set_threadpool_limits", None)
    end: Any = getattr(limiter, "restore_original_limits", None)
    if not begin or not end or begin.__globals__ is globals():
        return 0

    def set_limit(size: int) -> int:
        before = openblas_limits.pop(_thread.get_ident(), 0)
        if size:
            openblas_limits[_thread.get_ident()] = size
        limit_openblas(min(openblas_limits.copy().values(), default=0))
        return before

    def begin_block(self: Any) -> Any:
        limits = self._limits or {}
        pools = [pool for pool in self._controller.lib_controllers if pool.internal_api == "openblas"]
        sizes = [limits.get(key) for pool in pools for key in (pool.filepath, pool.prefix, pool.user_api)]
        if size := min((size for size in sizes if isinstance(size, int) and 0 < size < 2**31), default=0):
            vars(self).setdefault("_monomp_outer_limits", {})[_thread.get_ident()] = set_limit(size)
        return begin(self)

    def end_block(self: Any) -> Any:
        try:
            return end(self)
        finally:
            if (outer := vars(self).get("_monomp_outer_limits", {}).pop(_thread.get_ident(), None)) is not None:
                set_limit(outer)

    limiter._set_threadpool_limits = begin_block
    limiter.restore_original_limits = limiter.unregister = end_block
    return 0
