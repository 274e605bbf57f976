"""faults.py SECONDS SHAPE [ARGUMENT...]: as faults.c, in Python. Prints the nanoseconds that a step takes."""

from __future__ import annotations

import ctypes
import functools
import importlib
import os
import sys
from collections.abc import Callable
from typing import Any

from stepping import nanoseconds_per_step

# PyTorch's layers put about this many frames between the user's line and the native call.
PACKAGE_FRAMES = 8


def through_a_package(library: str, units: str) -> Callable[[], Any]:
    names: dict[str, Any] = {}
    source = "def call(depth, function):\n    return call(depth - 1, function) if depth else function()"
    exec(compile(source, "site-packages/layers.py", "exec"), names)
    region = functools.partial(ctypes.CDLL(library).even, ctypes.c_long(int(units)))
    return functools.partial(names["call"], PACKAGE_FRAMES, region)


def numba_ramp(is_mixed: bool) -> Callable[[], Any]:
    os.environ["NUMBA_THREADING_LAYER"] = "omp"
    numba, numpy = importlib.import_module("numba"), importlib.import_module("numpy")

    def ramp(order: Any, sums: Any) -> None:
        for turn in numba.prange(len(order)):
            for term in range(order[turn]):
                sums[turn] = sums[turn] * 0.5 + term

    order = numpy.random.default_rng(0).permutation(2000) if is_mixed else numpy.arange(2000)
    return functools.partial(numba.njit(parallel=True)(ramp), order, numpy.zeros(len(order)))


SHAPES: dict[str, Callable[..., Callable[[], Any]]] = {
    "through_a_package": through_a_package,
    "numba_ramp": functools.partial(numba_ramp, False),
    "numba_ramp_followed": functools.partial(numba_ramp, True),
}

step = SHAPES[sys.argv[2]](*sys.argv[3:])
print(nanoseconds_per_step(step, float(sys.argv[1])))
