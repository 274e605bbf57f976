"""Loop nests: every integer type and direction, and bounds at the edges of what the specification allows."""

from __future__ import annotations

import math
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ..model import SIGNED, UNSIGNED, Loop
from ..site import Site


def literal(value: int) -> str:
    """The 64-bit integer with the same bits."""
    value = (value + 2**63) % 2**64 - 2**63
    return f"{value + 1} - 1" if value == -(2**63) else str(value)


@dataclass
class Space:
    loop: Loop
    first: int
    step: int
    trips: int
    bits: int

    @property
    def iteration(self) -> str:
        return f"iteration(LINE, int64({self.loop.variable}), {literal(self.first)}, {self.step}, {self.trips})"


def choose_space(site: Site, trips: int, kinds: tuple[str, ...], for_sinks: bool, may_compute_step: bool) -> Space:
    dice = site.dice
    # The trip count is computed in the variable's type, so the distance covered and two more steps must fit it.
    kind = dice.among([kind for kind in kinds if trips + 12 < 2 ** (int(kind.split("int")[1]) - 1)])
    bits = int(kind.split("int")[1])
    low, high = (0, 2**bits - 1) if kind in UNSIGNED else (-(2 ** (bits - 1)), 2 ** (bits - 1) - 1)
    low += kind in SIGNED and not site.has("c_loops")
    steps = trips or 2
    longest = min(high, 2**63 - 1) // (steps + (12 if for_sinks else 2))
    stride = min(longest, dice.pick(1, 1, 1, 2, 3, 7, *(() if for_sinks else (1000, longest))))
    if for_sinks:
        # A sink's value is computed in that type too.
        low, high = low + 3 * stride, high - 3 * stride
    span = steps * stride
    start = dice.pick(0, 0, 1, low, high, -span // 2, 2**31 - span // 2, 2**32 - span // 2, 2**63 - span // 2)
    start = max(low, min(start, high - span))
    may_descend = kind not in UNSIGNED[:3] or site.has("narrow_unsigned_descent")
    may_descend &= kind in SIGNED or not for_sinks or site.has("unsigned_descending_sinks")
    sign = dice.pick(1, 1, -1 if may_descend else 1)
    first = start if sign > 0 else start + span

    excludes = site.may("c_loops", 0.6)
    bound = first + sign * ((steps - 1) * stride + dice.between(0, stride - 1) + excludes)
    relation = ("<" if sign > 0 else ">") + "=" * (not excludes)
    if trips == 0:
        first, bound = (first, first) if excludes and dice.chance(0.5) else (bound, first)
    elif dice.chance(0.2) and excludes and stride == 1 and not for_sinks:
        relation = "!="

    def spell(value: int) -> str:
        # Given a constant at a limit, GCC may overflow while it folds the trip count, or refuse the comparison.
        is_hidden = dice.chance(0.4) or high - value <= stride or (value - low <= stride and (low < 0 or trips == 0))
        return f"{kind}(hide({literal(value)}))" if is_hidden else f"{kind}({literal(value)})"

    # g++ refuses a computed step for a variable that is narrower than int.
    is_plain = for_sinks or not may_compute_step or relation == "!=" or bits < 32 or (stride == 1 and dice.chance(0.7))
    spelt_stride = str(stride) if is_plain else spell(stride)
    loop = Loop(site.variable("i", kind), spell(first), relation, spell(bound), sign < 0, spelt_stride)
    return Space(loop, first, sign * stride, trips, bits)


@dataclass
class Nest:
    spaces: list[Space]

    @classmethod
    def choose(
        cls, site: Site, depth: int = 0, most: int = 3000, for_sinks: bool = False, may_compute_step: bool = True
    ) -> Nest:
        dice = site.dice
        depth = depth or dice.pick(1, 1, 1, 1, 2, 3)
        kinds = (SIGNED + UNSIGNED if site.has("c_loops") else SIGNED) + ("int32", "int64")
        if not site.has("narrow_unsigned_sinks") and for_sinks:
            kinds = tuple(kind for kind in kinds if kind not in UNSIGNED[:3])
        usual = [0, 1, 2, 3, 5, 8, 13, 17, 33, 64, 100, site.batch(most)] if depth == 1 else [0, *[1, 2, 3, 4, 7] * 3]
        return cls([choose_space(site, dice.among(usual), kinds, for_sinks, may_compute_step) for _ in range(depth)])

    @property
    def trips(self) -> int:
        return math.prod(space.trips for space in self.spaces)

    @property
    def collapse(self) -> str:
        return f"collapse({len(self.spaces)})" * (len(self.spaces) > 1)

    def takes_static_chunks(self, site: Site) -> bool:
        return any(space.bits >= 32 for space in self.spaces) or site.has("narrow_static_chunk")

    @contextmanager
    def entered(self, site: Site, item: str) -> Iterator[None]:
        """Writes the loops, whose body starts by setting `item` to the logical iteration."""
        with ExitStack() as loops:
            for space in self.spaces:
                loops.enter_context(site.under(space.loop))
            flat = self.spaces[0].iteration
            for space in self.spaces[1:]:
                flat = f"({flat}) * {space.trips} + {space.iteration}"
            site.do(f"{item} = {flat}")
            yield
