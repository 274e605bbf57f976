"""workloads.py SECONDS COPIES DIRECTORY NAME...: prints the nanoseconds for one step of each named workload in turn.

The copies that are given one empty DIRECTORY start their clocks together.
"""

from __future__ import annotations

import os
import sys
import time
from collections.abc import Callable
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


def fitting(model: Any) -> Step:
    import numpy as np

    features = np.random.default_rng(0).normal(size=(10_000, 20))
    target = np.sin(features).sum(axis=1)
    return lambda: model.fit(features, target)


def lightgbm() -> Step:
    from lightgbm import LGBMRegressor

    # LightGBM's own default counts physical cores, which would give one thread on two CPUs of one core.
    return fitting(LGBMRegressor(n_estimators=5, n_jobs=len(os.sched_getaffinity(0)), verbose=-1))


def sklearn() -> Step:
    from sklearn.ensemble import HistGradientBoostingRegressor

    return fitting(HistGradientBoostingRegressor(max_iter=5, early_stopping=False))


def xgboost() -> Step:
    from xgboost import XGBRegressor

    return fitting(XGBRegressor(n_estimators=5))


def main(seconds: str, copies: str, directory: str, *names: str) -> None:
    known = {make.__name__: make for make in (torch_training, torch_add, lightgbm, sklearn, xgboost)}
    steps = [known[name]() for name in names]
    for step in steps:
        step()
    Path(directory, str(os.getpid())).touch()
    while len(os.listdir(directory)) < int(copies):
        time.sleep(0.001)

    count, start = 0, time.perf_counter()
    while (elapsed := time.perf_counter() - start) < float(seconds):
        for step in steps:
            step()
        count += 1
    print(1e9 * elapsed / count)


if __name__ == "__main__":
    main(*sys.argv[1:])
