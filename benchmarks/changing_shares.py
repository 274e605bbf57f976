"""changing_shares.py SECONDS NAME...: runs each named workload on a thread of its own, and checks every result.

It is meant for `scripts/stress-balance`. The workload named `rival` makes claims at random, so that the shares of the
job in its directory change every few milliseconds. The exit status is 1 after a wrong result, or if the shares
hardly changed.
"""

from __future__ import annotations

import ctypes
import faulthandler
import os
import random
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

# A step's result is a list of arrays.
Step = Callable[[], list[Any]]
HANG_S = 300
RANDOM_SEED = 13


def whole_numbers(*shape: int) -> Any:
    """Small ones, whose sums are exact in any order."""
    import numpy as np

    return np.random.default_rng(RANDOM_SEED).integers(-3, 4, shape).astype(np.float32)


def pytorch() -> Step:
    """Operators that size a buffer by the number of threads, or divide their work alike in two regions."""
    import torch

    values, table = torch.from_numpy(whole_numbers(400_000)), torch.from_numpy(whole_numbers(600, 300))
    heads, rows = torch.from_numpy(whole_numbers(2, 4, 96, 32)) / 4, (values[:5000].abs() * 100).long()
    attention = torch.nn.functional.scaled_dot_product_attention
    return lambda: [
        result.numpy()
        for result in (
            values.sum(),
            values.nonzero(),
            values.masked_select(values > 0),
            values.histc(7),
            table.sum(0),
            table.sort(dim=1, stable=True).values,
            torch.zeros(400, 300).index_add(0, rows[:600], table),
            attention(heads, heads, heads),
        )
    ]


def onednn() -> Step:
    """Convolutions and a normalisation, forwards and backwards. oneDNN keeps its plans from one call to the next."""
    import torch

    images = torch.from_numpy(whole_numbers(16, 8, 20, 20)).requires_grad_()
    kernel = torch.from_numpy(whole_numbers(16, 8, 3, 3)).requires_grad_()

    def step() -> list[Any]:
        output = torch.nn.functional.conv2d(images, kernel)
        normalised = torch.nn.functional.batch_norm(output, None, None, training=True)
        return [it.detach().numpy() for it in (normalised, *torch.autograd.grad(output.sum(), (images, kernel)))]

    return step


def mkl() -> Step:
    import torch

    square = torch.from_numpy(whole_numbers(256, 256)).double()
    regular = square + 100 * torch.eye(256)
    return lambda: [it.numpy() for it in (square @ square, torch.linalg.inv(regular), torch.fft.fft2(square).abs())]


def openblas() -> Step:
    import numpy as np
    import scipy.linalg

    square = whole_numbers(256, 256).astype(float)
    return lambda: [square @ square, scipy.linalg.solve(square + 100 * np.eye(256), square)]


def samples() -> tuple[Any, Any]:
    import numpy as np

    features = np.random.default_rng(RANDOM_SEED).normal(size=(4000, 10))
    return features, np.sin(features).sum(axis=1)


def lightgbm() -> Step:
    import lightgbm

    features, target = samples()
    options = {"verbose": -1, "force_col_wise": True, "num_leaves": 8}
    return lambda: [lightgbm.train(options, lightgbm.Dataset(features, target), 3).predict(features)]


def sklearn() -> Step:
    from sklearn.cluster import KMeans
    from sklearn.ensemble import HistGradientBoostingRegressor
    from sklearn.neighbors import NearestNeighbors

    features, target = samples()
    return lambda: [
        HistGradientBoostingRegressor(max_iter=2, max_leaf_nodes=8).fit(features, target).predict(features),
        KMeans(4, init=features[:4], n_init=1, max_iter=3).fit(features).cluster_centers_,
        NearestNeighbors(n_neighbors=3, algorithm="brute").fit(features).kneighbors(features[:300] + 0.1)[0],
    ]


def rival(seconds: float) -> None:
    """Writes a job's record, as docs/balance.md describes it."""
    directory = Path(os.environ["MONOMP_BALANCE_DIR"])
    name = f"job-{os.stat('/proc/self/ns/pid').st_ino}-{os.getpid()}"
    mask = sum(1 << cpu for cpu in os.sched_getaffinity(0))
    cpus = ",".join(f"{mask >> shift & 2**64 - 1:x}" for shift in range(0, mask.bit_length(), 64))
    end = time.monotonic() + seconds
    while time.monotonic() < end:
        # A share falls at once, but grows only after four periods.
        for claims, pauses in ((0, random.randint(20, 60)), (1, 8), (3, 8), (9, 8)):
            heading = f"monomp-job 1\nexpires {time.monotonic_ns() + 10**9}\n"
            (directory / f"{name}~").write_text(heading + f"busy 99 1 {cpus}\n" * claims)
            (directory / f"{name}~").rename(directory / name)
            # A job that uses no CPU holds no share.
            for _ in range(pauses):
                time.sleep(0.0003)


def check(name: str, step: Step, seconds: float) -> bool:
    import numpy as np

    runtime, expected = ctypes.CDLL("libgomp.so.1"), step()
    sizes, end = [runtime.omp_get_max_threads()], time.monotonic() + seconds
    wrong = 0
    while time.monotonic() < end:
        faulthandler.dump_traceback_later(HANG_S, exit=True)
        results = zip(step(), expected)
        wrong += not all(a.shape == b.shape and np.allclose(a, b, rtol=1e-5, atol=1e-4) for a, b in results)
        sizes.append(runtime.omp_get_max_threads())
    changes = sum(a != b for a, b in zip(sizes, sizes[1:]))
    print(f"{name}: {len(sizes) - 1} steps, {wrong} wrong; {changes} changes among {sorted(set(sizes))} threads")
    # The last steps show that no size was written back for good.
    return wrong == 0 and len(set(sizes[len(sizes) // 2 :])) > 1


def main(seconds: str, *names: str) -> int:
    if names == ("rival",):
        rival(float(seconds))
        return 0
    faulthandler.enable()
    known = {make.__name__: make for make in (pytorch, onednn, mkl, openblas, lightgbm, sklearn)}
    steps = [known[name]() for name in names]
    with ThreadPoolExecutor(len(names)) as threads:
        return int(not all(list(threads.map(check, names, steps, [float(seconds)] * len(names)))))


if __name__ == "__main__":
    sys.exit(main(*sys.argv[1:]))
