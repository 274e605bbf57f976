"""What the runtime sees of this process."""

from __future__ import annotations

import ctypes
import os
from typing import Any, TypedDict

from . import _library, _mapped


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
    cpus: int
    quota: float | None
    default_threads: int
    settings: list[Setting]
    problems: list[str]


def info() -> Info:
    """Describe the runtime, its settings and any other runtime in the process.

    This is not a use of the runtime: variables such as OMP_NUM_THREADS can still be set afterwards.
    """
    described = _describe()
    runtimes = _mapped.runtimes()
    return Info(
        version=described["version"],
        active=_mapped.monomp_is_in_charge(),
        library=next(runtime.path for runtime in runtimes if runtime.is_monomp),
        other_runtimes=[runtime.path for runtime in runtimes if not runtime.is_monomp],
        cpus=described["cpus"],
        quota=described["quota"],
        default_threads=described["default_threads"],
        settings=described["settings"],
        problems=described["problems"],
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
