"""Choices that depend on a key and on nothing else."""

from __future__ import annotations

import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


class Dice:
    def __init__(self, key: str) -> None:
        # Python promises the same sequence from release to release only for this method.
        self._draw = random.Random(key).random

    def chance(self, probability: float) -> bool:
        return self._draw() < probability

    def between(self, least: int, most: int) -> int:
        return min(most, least + int(self._draw() * (most - least + 1)))

    def pick(self, *options: T) -> T:
        return self.among(options)

    def among(self, options: Sequence[T]) -> T:
        return options[self.between(0, len(options) - 1)]
