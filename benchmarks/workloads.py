"""workloads.py UNTIMED SECONDS COPIES DIRECTORY NAME...: prints the nanoseconds for one step of each workload in turn.

The copies that are given one empty DIRECTORY start together. Each works for UNTIMED seconds, and is then timed.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

Step = Callable[[], object]


def torch_training() -> Step:
    """A small convolutional network, whose step is many short regions."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    network = nn.Sequential(nn.Conv2d(1, 16, 5), nn.ReLU(), nn.MaxPool2d(2), nn.Flatten(), nn.Linear(2304, 10))
    optimizer = torch.optim.SGD(network.parameters(), lr=1e-3)
    images, labels = torch.rand(32, 1, 28, 28), torch.randint(10, (32,))

    def step() -> None:
        optimizer.zero_grad()
        nn.functional.cross_entropy(network(images), labels).backward()
        optimizer.step()

    return step


def torch_add() -> Step:
    """One long region, which memory bandwidth limits."""
    import torch

    left, right, total = (torch.rand(2_560_000) for _ in range(3))
    return lambda: torch.add(left, right, out=total)


def torch_server() -> Step:
    """Sixteen requests for a small model, served by eight threads."""
    import torch
    from torch import nn

    torch.manual_seed(0)
    network = nn.Sequential(*(layer for _ in range(4) for layer in (nn.Linear(512, 512), nn.GELU(), nn.LayerNorm(512))))
    batch, threads = torch.rand(96, 512), ThreadPoolExecutor(8)

    def serve(request: torch.Tensor) -> None:
        with torch.inference_mode():
            network(request)

    return lambda: list(threads.map(serve, [batch] * 16))


def fitting(model: Any) -> Step:
    import numpy as np

    features = np.random.default_rng(0).normal(size=(10_000, 20))
    target = np.sin(features).sum(axis=1)
    return lambda: model.fit(features, target)


def lightgbm() -> Step:
    from lightgbm import LGBMRegressor

    # LightGBM's own default counts physical cores, which would give one thread on two CPUs of one core. 0 asks OpenMP.
    return fitting(LGBMRegressor(n_estimators=5, n_jobs=0, verbose=-1))


def sklearn() -> Step:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return fitting(HistGradientBoostingRegressor(max_iter=5, early_stopping=False))


def xgboost() -> Step:
    from xgboost import XGBRegressor

    return fitting(XGBRegressor(n_estimators=5))


def time_steps(steps: list[Step], seconds: float) -> float:
    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < seconds:
        for step in steps:
            step()
        count += 1
    return 1e9 * elapsed / max(count, 1)


def main(untimed: str, seconds: str, copies: str, directory: str, *names: str) -> None:
    known = {make.__name__: make for make in (torch_training, torch_add, torch_server, lightgbm, sklearn, xgboost)}
    steps = [known[name]() for name in names]
    for step in steps:
        step()
    Path(directory, str(os.getpid())).touch()
    while len(os.listdir(directory)) < int(copies):
        time.sleep(0.001)

    time_steps(steps, float(untimed))
    print(time_steps(steps, float(seconds)), flush=True)
    # Tearing PyTorch down keeps a CPU busy for half a second, which would be charged to the other copies.
    os._exit(0)


if __name__ == "__main__":
    main(*sys.argv[1:])
