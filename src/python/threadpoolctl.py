"""Runs inside the library, in `omp_set_num_threads`: tells the start of a threadpoolctl block from its end."""

from __future__ import annotations

import _thread
import os
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import FrameType
    from typing import Any

RESTORE_UNCHANGED, LIMIT, UNKNOWN = -1, -2, -3


def identify(icv: int) -> int:
    """One of the constants, or at the end of a block that changed the size, the `icv` from its start."""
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
