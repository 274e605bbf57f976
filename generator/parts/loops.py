"""Worksharing loops: schedules, ordered, doacross and scan."""

from __future__ import annotations

from dataclasses import dataclass

from ..site import SIZE, THREAD, Site
from .data import Sharing
from .spaces import Nest
from .team import TEAM_PARTS, WORKSHARING, Team

# In the order of omp_sched_t, after the oracle's 0.
KINDS = ("runtime", "static", "dynamic", "guided", "auto")


@dataclass
class Schedule:
    kind: str
    chunk: int
    modifiers: list[str]
    is_ordered: bool
    clause: str

    @classmethod
    def choose(cls, site: Site, team: Team, nest: Nest, is_ordered: bool = False) -> Schedule:
        dice = site.dice
        # In an ordered loop, the others would wait for iterations that are dealt to an absent thread.
        on_demand = ("dynamic", "dynamic", "guided")
        kind = dice.among(on_demand if is_ordered and team.absent else (*KINDS, *on_demand, "static", "runtime", ""))
        chunk = dice.pick(0, 0, 1, 1, 2, 3, 7, 50, 5000) if kind in ("static", *on_demand) else 0
        if kind == "static" and not nest.takes_static_chunks(site):
            chunk = 0
        if dice.chance(0.05) and kind in on_demand:
            chunk = 2**31 - 1
        may_reorder = kind in on_demand or (kind == "runtime" and site.has("nonmonotonic_runtime"))
        may_insist = kind != "runtime" or site.has("monotonic_runtime")
        order = dice.pick("", "", "monotonic" * may_insist, "nonmonotonic" * (may_reorder and not is_ordered))
        simd = site.sometimes(0.08, "simd", "simd_static_1" if (kind, chunk) == ("static", 1) else "")
        modifiers = [modifier for modifier in (order, simd) if modifier and kind]
        size = f", `{dice.pick(str(chunk), f'hide({chunk})')}`" * (chunk > 0)
        clause = f"schedule({', '.join(modifiers)}{': ' * bool(modifiers)}{kind}{size})" * bool(kind)
        return cls(kind, chunk, modifiers, is_ordered, clause)

    def checks(self, items: str) -> list[str]:
        if not self.kind or "simd" in self.modifiers:
            return [f"expect_all_visited({items})"]
        is_monotonic = int(self.is_ordered or self.kind == "static" or "monotonic" in self.modifiers)
        kind = KINDS.index(self.kind)
        return [f"expect_all_visited({items})", f"expect_schedule({items}, {kind}, {self.chunk}, {is_monotonic})"]


def choose_sharing(site: Site, team: Team, nest: Nest, item: str) -> Sharing:
    dice, sharing = site.dice, Sharing(site, team.before)
    if team.may_wait:
        sharing.reduce(0.35, "loop_task_reduction")
        if dice.chance(0.3):
            sharing.lastprivate(item, nest.trips)
        rises_from_zero = all(space.step > 0 and space.first >= 0 for space in nest.spaces)
        if site.may("conditional_lastprivate", 0.15) and (rises_from_zero or site.has("conditional_in_any_loop")):
            sharing.conditional_lastprivate(item, nest.trips)
        if dice.chance(0.1):
            sharing.last_loop_variable(nest)
        may_be_linear = not sharing.task_reductions or site.has("linear_beside_task_reduction")
        if site.may("linear", 0.1) and may_be_linear and len(nest.spaces) == 1:
            sharing.linear(item, nest.trips)
        if dice.chance(0.1):
            sharing.firstprivate()
    return sharing


@TEAM_PARTS.add(9)
@WORKSHARING.add(8)
def loop(site: Site, team: Team) -> None:
    dice, nest, item = site.dice, Nest.choose(site), site.variable("k")
    is_ordered = dice.chance(0.25)
    schedule, items = Schedule.choose(site, team, nest, is_ordered), team.items(site, nest.trips)
    sharing = choose_sharing(site, team, nest, item)
    clauses = [schedule.clause, "ordered" * is_ordered, nest.collapse, f"private({item})", *sharing.clauses]
    with team.worksharing(site, "for", *clauses, barrier=bool(sharing.task_reductions)) as checks:
        with nest.entered(site, item):
            site.do(f"visit({items}, {item})")
            if team.is_late and schedule.kind in ("dynamic", "guided"):
                # Nobody leaves such a loop while it has chunks.
                with site.when(f"{SIZE} > 1 and {THREAD} == {team.absent}"):
                    site.do(f"expect(LINE, {item}, -1)")
            sharing.use()
            with site.when(f"{item} % {max(1, nest.trips // 2 + 1)} == 0"):
                site.nest(site.context.times(2), 0.5)
            if is_ordered:
                # An iteration may go past its ordered region.
                with site.when(f"{item} % {dice.pick(2, 3, 10, 10000)} != 1"), site.construct("ordered"):
                    site.do(f"take_turn({items}, {item})")
        checks.do(*schedule.checks(items), *sharing.checks)


@TEAM_PARTS.add(3, lambda site: site.has("doacross"))
@WORKSHARING.add(3, lambda site: site.has("doacross"))
def doacross(site: Site, team: Team) -> None:
    dice, item = site.dice, site.variable("k")
    nest = Nest.choose(site, dice.pick(1, 1, 2, 2, 3), most=500, for_sinks=True)
    depth = len(nest.spaces)
    if nest.trips == 0 and depth > 1 and not site.has("empty_doacross_nest"):
        return loop(site, team)
    collapsed = dice.between(1, depth)
    schedule, items = Schedule.choose(site, team, nest, is_ordered=True), team.items(site, nest.trips)
    clauses = [schedule.clause, f"ordered({depth})", f"collapse({collapsed})" * (collapsed > 1), f"private({item})"]
    sinks = {tuple(dice.pick(0, 0, 1, 1, 2, -1) for _ in nest.spaces) for _ in range(dice.between(1, 3))}
    earlier = sorted(sink for sink in sinks if sink > (0,) * depth) or [(1,) * depth]
    with team.worksharing(site, "for", *clauses) as checks:
        with nest.entered(site, item):
            for sink in earlier:
                vector, inside, distance = [], [], 0
                for space, back in zip(nest.spaces, sink):
                    vector.append(space.loop.variable + f"{-back * space.step:+}" * (back != 0))
                    inside.append(f"{space.iteration} >= {back} and {space.iteration} < {space.trips + back}")
                    distance = distance * space.trips + back
                site.directive("ordered", f"depend(sink: {', '.join(vector)})")
                with site.when(" and ".join(inside)):
                    site.do(f"expect_visited({items}, {item} - {distance})")
            site.do(f"visit({items}, {item})")
            site.directive("ordered", "depend(source)")
        checks.do(*schedule.checks(items)[: None if collapsed == depth else 1])


@TEAM_PARTS.add(1, lambda site: site.has("scan"))
def scan(site: Site, team: Team) -> None:
    nest, total = Nest.choose(site, 1), team.shared(site, "x", "5")
    while nest.trips == 0 and not site.has("empty_scan"):
        nest = Nest.choose(site, 1)
    space, is_inclusive = nest.spaces[0], site.dice.chance(0.5)
    reached = f"({space.iteration} + {int(is_inclusive)})"
    phases = [
        f"{total} = {total} + {space.iteration} + 1",
        f"expect(LINE, {total}, 5 + {reached} * ({reached} + 1) // 2)",
    ]
    with team.worksharing(site, "for", f"reduction(inscan, +: {total})", barrier=True) as checks:
        with site.under(space.loop):
            with site.under(None):
                site.do(phases[not is_inclusive])
            site.directive("scan", f"{'inclusive' if is_inclusive else 'exclusive'}({total})")
            with site.under(None):
                site.do(phases[is_inclusive])
        checks.do(f"expect(LINE, {total}, {5 + nest.trips * (nest.trips + 1) // 2})")
