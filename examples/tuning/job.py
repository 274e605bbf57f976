"""A PyTorch process that times what it is asked to. tuning.py starts it.

Each line of input is a JSON list: a method of `Job`, and its arguments. Each line of output is the result.
"""

from __future__ import annotations

import json
import sys
import time
from collections.abc import Callable

import torch

# The smallest size that PyTorch shares between threads is a little over 32,768 elements.
SMALL = 40_000
SMALL_OPERATIONS_PER_STEP = 20


class Job:
    def __init__(self) -> None:
        torch.manual_seed(0)
        self.small = torch.rand(SMALL)
        self.matrix = torch.rand(192, 192)
        nn = torch.nn
        self.network = nn.Sequential(nn.Linear(256, 512), nn.ReLU(), nn.Linear(512, 512), nn.ReLU(), nn.Linear(512, 10))
        self.optimizer = torch.optim.SGD(self.network.parameters(), lr=1e-3)
        self.inputs, self.labels = torch.rand(64, 256), torch.randint(10, (64,))

    def add(self, seconds: float, elements: int, threads: int) -> float:
        torch.set_num_threads(threads)
        left, right, out = torch.rand(elements), torch.rand(elements), torch.empty(elements)
        return microseconds(seconds, lambda: torch.add(left, right, out=out))

    def switch(self, seconds: float, teams: list[int], calls_set: bool) -> float:
        """One small operation on each team in turn, per operation. Without `calls_set` they must be equal."""
        torch.set_num_threads(teams[0])

        def step() -> None:
            for threads in teams:
                if calls_set:
                    torch.set_num_threads(threads)
                self.small.mul_(1.0)

        return microseconds(seconds, step) / len(teams)

    def mixed(self, seconds: float, large_team: int, small_team: int) -> float:
        """A matrix product and then some small operations, each on its own team."""
        torch.set_num_threads(large_team)

        def step() -> None:
            torch.mm(self.matrix, self.matrix)
            if small_team != large_team:
                torch.set_num_threads(small_team)
            for _ in range(SMALL_OPERATIONS_PER_STEP):
                self.small.mul_(1.0)
            if small_team != large_team:
                torch.set_num_threads(large_team)

        return microseconds(seconds, step)

    def train(self, seconds: float) -> float:
        """On whatever team the environment gives."""

        def step() -> None:
            self.optimizer.zero_grad()
            torch.nn.functional.cross_entropy(self.network(self.inputs), self.labels).backward()
            self.optimizer.step()

        return microseconds(seconds, step)


def microseconds(seconds: float, step: Callable[[], object]) -> float:
    """The mean time of a step, after a warm-up."""
    for length in seconds / 5, seconds:
        steps, start = 0, time.perf_counter()
        while (elapsed := time.perf_counter() - start) < length or not steps:
            step()
            steps += 1
    return 1e6 * elapsed / steps


if __name__ == "__main__":
    job = Job()
    for line in sys.stdin:
        method, *arguments = json.loads(line)
        print(json.dumps(getattr(job, method)(*arguments)), flush=True)
