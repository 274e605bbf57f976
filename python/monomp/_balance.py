"""Dividing the machine with other jobs."""

from __future__ import annotations

import os

from . import _library, _takeover

_VARIABLE = "MONOMP_BALANCE"
_has_set_variable = False


def balance() -> bool:
    """From now on, divide the CPUs with the user's other jobs that ask for it, and among this one's busy threads.

    Each thread's teams change only between its native calls. Children that run on monomp are balanced too: see
    `include_children`. Returns False, after a message that says why, if the process cannot be balanced.
    """
    global _has_set_variable
    if _takeover.lateness():
        _takeover.warn_if_late("balance", 2)
        return False
    # An adopted environment may have an older runtime than the package.
    start = getattr(_library.load_holding_lock(), "monomp_balance", None)
    if start is None:
        raise RuntimeError("the monomp that this process runs on is too old to balance; run `monomp adopt` again")
    if start() != 0:
        return False
    _has_set_variable = _has_set_variable or os.environ.get(_VARIABLE) != "true"
    os.environ[_VARIABLE] = "true"
    return True


def share() -> int | None:
    """The calling thread's share, if it has one."""
    return int(getattr(_library.load(), "monomp_get_share", int)()) or None


def is_own_variable(name: str) -> bool:
    """Whether `balance` set this variable, for child processes."""
    return _has_set_variable and name == _VARIABLE
