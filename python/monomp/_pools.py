"""Lists the thread pools in this process that are not OpenMP's."""

from __future__ import annotations

import os
from typing import TypedDict

from . import _system

# NumPy's and SciPy's wheels add a prefix, and a build with 64-bit integers adds a suffix.
_OPENBLAS = [f"{prefix}openblas_get_parallel{suffix}" for prefix in ("scipy_", "") for suffix in ("64_", "")]
_BUILT_ON_PTHREADS = 1
_PTHREADPOOL = "pthreadpool_create"


class Pool(TypedDict):
    """A library that keeps threads of its own, which monomp's settings and cap do not reach."""

    kind: str
    path: str
    threads: int | None


def other_pools() -> list[Pool]:
    """In the order of loading. Asking starts no thread."""
    pools: dict[tuple[str, str], Pool] = {}
    for path, library, symbol in _system.definitions([*_OPENBLAS, _PTHREADPOOL]):
        if symbol == _PTHREADPOOL:
            # Only the holder of a pool's handle can ask for its size.
            kind, threads = "pthreadpool", None
        elif library[symbol]() == _BUILT_ON_PTHREADS:
            count = getattr(library, symbol.replace("parallel", "num_threads"), None)
            kind, threads = "openblas", count() if count else None
        else:
            continue
        pools.setdefault((kind, path), Pool(kind=kind, path=os.path.realpath(path), threads=threads))
    return list(pools.values())
