"""What the runtime sees of this process."""

from __future__ import annotations

import ctypes
import os
from typing import Any, TypedDict

from . import _balance, _library, _pools, _profile, _system, _takeover
from ._pools import Pool


class Setting(TypedDict):
    """One variable of the environment, and what it does."""

    name: str
    value: str
    effect: str


class Info(TypedDict):
    """The answer of `info`."""

    version: str
    active: bool
    library: str
    other_runtimes: list[str]
    other_pools: list[Pool]
    cpus: int
    quota: float | None
    default_threads: int
    max_threads: int | None
    share: int | None
    settings: list[Setting]
    problems: list[str]


def info() -> Info:
    """Describe the runtime, the settings in force, and any other runtime or thread pool in the process.

    This is not a use of the runtime: variables such as OMP_NUM_THREADS can still be set afterwards.
    """
    described = _describe()
    own = [
        entry["name"]
        for entry in described["settings"]
        if _profile.is_own_variable(entry["name"], entry["value"]) or _balance.is_own_variable(entry["name"])
    ]
    share = _balance.share()
    problems = [problem for problem in described["problems"] if not problem.startswith(tuple(own))]
    if lateness := _takeover.lateness():
        problems.insert(0, lateness)
    runtimes = _system.runtimes()
    return Info(
        version=described["version"],
        active=_system.monomp_is_in_charge(),
        library=next(runtime.path for runtime in runtimes if runtime.is_monomp),
        other_runtimes=[runtime.path for runtime in runtimes if not runtime.is_monomp],
        other_pools=_pools.other_pools(),
        cpus=described["cpus"],
        quota=described["quota"],
        default_threads=min(described["default_threads"], share or described["default_threads"]),
        max_threads=described["max_threads"],
        share=share,
        settings=[entry for entry in described["settings"] if entry["name"] not in own],
        problems=problems,
    )


def _describe() -> Any:
    import json

    describe = _library.load()["monomp_describe"]
    describe.argtypes = (ctypes.c_void_p, ctypes.c_char_p, ctypes.c_size_t)
    describe.restype = ctypes.c_size_t
    size = 4096
    while True:
        buffer = ctypes.create_string_buffer(size)
        length = describe(None, buffer, size)
        if length < size:
            return json.loads(os.fsdecode(buffer.value))
        size = length + 1
