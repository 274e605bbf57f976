"""Makes monomp the runtime of every library that is loaded from now on."""

from __future__ import annotations

import ctypes
import os
import sys
import warnings

from . import _forwarders, _library, _stubs, _system

_REMEDY = (
    "Put `import monomp` before every other import (in a notebook, restart the kernel first), "
    "or start Python with `monomp run -- python`."
)
# The runtimes that kept monomp from taking over.
_earlier: list[str] = []


class ImportedTooLateWarning(RuntimeWarning):
    """Another OpenMP runtime was loaded before `import monomp`."""


def lateness() -> str | None:
    """Why monomp is not in charge, and what to do about it."""
    if not _earlier:
        return None
    return f"monomp was imported too late, and this process runs on {', '.join(_earlier)}. {_REMEDY}"


def warn_if_late(function: str, stacklevel: int) -> None:
    """`stacklevel` counts from the caller."""
    if reason := lateness():
        warnings.warn(f"monomp.{function} has no effect here: {reason}", ImportedTooLateWarning, stacklevel + 1)


def take_over() -> None:
    # The library must not take today's variables for ones that were set around the loading of a user of OpenMP.
    os.putenv("_MONOMP_LOADED_AHEAD", "1")
    try:
        _claim_process()
    finally:
        os.unsetenv("_MONOMP_LOADED_AHEAD")


def _claim_process() -> None:
    if _system.monomp_is_in_charge():
        if sys.platform == "win32":
            # adopt's hook takes only the names that its environment had.
            _forwarders.claim_names(str(_library.directory()))
        # The import has the same effect under the launcher, which redirects this name and loads nothing globally.
        elif not hasattr(ctypes.CDLL(None), "GOMP_parallel_start"):
            ctypes.CDLL(_library.FILE_NAME, ctypes.RTLD_GLOBAL)
        return
    if others := [runtime.path for runtime in _system.runtimes() if not runtime.is_monomp]:
        # A library that binds lazily could start a region in its own runtime and meet a barrier in ours, so do nothing.
        _earlier.extend(others)
        warnings.warn(
            f"monomp was imported too late and has no effect: this process has already loaded {', '.join(others)}. "
            + _REMEDY,
            ImportedTooLateWarning,
            stacklevel=4,
        )
        return
    if sys.platform == "win32":
        _forwarders.claim_names(str(_library.directory()))
    else:
        # In the global scope it also wins the calls of a runtime that is opened later by its path.
        ctypes.CDLL(str(_library.directory() / _library.FILE_NAME), ctypes.RTLD_GLOBAL)
        _stubs.claim_names()
