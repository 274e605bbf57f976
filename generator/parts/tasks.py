"""Tasks without an order among them: trees, chains, taskloops and task reductions."""

from __future__ import annotations

from collections.abc import Collection
from contextlib import nullcontext
from dataclasses import dataclass

from ..site import PARTS, Site
from .data import Reduction, Sharing
from .spaces import Nest


@dataclass
class Traits:
    """The clauses that change when and where a task runs."""

    clauses: list[str]
    is_undeferred: bool
    is_final: bool
    is_mergeable: bool

    @classmethod
    def choose(cls, site: Site, varying: str = "0", barred: Collection[str] = ()) -> Traits:
        """`varying` is a number that differs from one task of the construct to the next. `barred` names clauses."""
        dice = site.dice
        is_undeferred = dice.chance(0.12) and "if" not in barred
        is_final = dice.chance(0.08) and "final" not in barred
        is_mergeable = dice.chance(0.08) and "mergeable" not in barred
        priority = dice.pick(str(dice.between(0, 4)), f"{varying} % 5", varying)
        clauses = [
            f"if({site.truth(not is_undeferred)})" * (dice.chance(0.1) or is_undeferred),
            f"final({site.truth(is_final)})" * ((dice.chance(0.05) or is_final) and "final" not in barred),
            "mergeable" * is_mergeable,
            site.sometimes(0.15, "untied", "untied") * ("untied" not in barred),
            site.sometimes(0.3, f"priority(`int32({priority})`)"),
        ]
        return cls(clauses, is_undeferred, is_final, is_mergeable)


def barred_beside_detach(site: Site) -> list[str]:
    return ["mergeable", *["final"] * (not site.has("final_beside_detach"))]


@PARTS.add(4)
def tree(site: Site) -> None:
    """A chain is a tree with one child to a task."""
    dice, fan = site.dice, site.dice.pick(1, 1, 2, 2, 3, 8)
    most, depth = site.batch(400 if fan == 1 else 3000), 1
    while sum(fan**level for level in range(depth + 2)) <= most:
        depth += 1
    wait = dice.pick("taskwait", "taskgroup", "")
    with site.defining("subtree", "above", "depth") as subtree:
        # Without a wait at each level, tasks outlive their parents and all count in one place.
        below = site.variable("c", value="new_counter()" if wait else "above")
        # Dependences bind only siblings, so every level may name the same cell.
        kinds = ["in", "inout", "mutexinoutset", "mutexinoutset"]
        clauses = [
            *Traits.choose(site, "depth").clauses,
            site.sometimes(0.4, f"depend({dice.among(kinds)}: `cell[0]`)"),
        ]
        with site.when("depth > 0"), site.construct("taskgroup") if wait == "taskgroup" else nullcontext():
            with site.count(site.variable("n"), fan), site.construct("task", *clauses):
                site.do(f"{subtree}({below}, depth - 1)")
            site.do("dawdle()")
            if wait == "taskwait" or dice.chance(0.1):
                site.directive(wait if wait == "taskwait" else "taskyield")
        site.do(f"add(above, value_of({below}) + 1)" if wait else "add(above, 1)")
    nodes = site.variable("c", value="new_counter()")
    with nullcontext() if wait else site.construct("taskgroup"):
        site.do(f"{subtree}({nodes}, {depth})")
    site.do(f"expect(LINE, value_of({nodes}), {sum(fan**level for level in range(depth + 1))})")


@PARTS.add(5)
def taskloop(site: Site) -> None:
    nest = Nest.choose(
        site, int(not site.has("taskloop_collapse")), may_compute_step=site.has("taskloop_computed_step")
    )
    dice, item = site.dice, site.variable("k")
    # A task's copy of `owner` becomes its first iteration, which tells the tasks apart.
    items, owner = site.variable("w", value=f"new_loop(LINE, {nest.trips}, 1)"), site.variable("y", value="-1")
    traits, sharing, nogroup = Traits.choose(site, barred=["mergeable"]), Sharing(site, site), dice.chance(0.25)
    if not nogroup and site.has("taskloop_reduction"):
        sharing.reduce(0.35, arrays="array_task_reduction")
    if dice.chance(0.3):
        sharing.lastprivate(item, nest.trips)
    if dice.chance(0.3):
        sharing.firstprivate()
    amount, strict = dice.pick(1, 2, 3, 7, 40, 5000), site.may("strict", 0.3)
    size, check = dice.pick(
        ("", ""),
        ("grainsize", f"expect_grainsize({items}, {amount}, {int(strict)})"),
        ("num_tasks", f"expect_num_tasks({items}, {amount})"),
    )
    if nest.trips == 0 and size == "grainsize" and not site.has("empty_grainsize"):
        size = check = ""
    clauses = [f"{size}({'strict: ' * strict}{amount})" * bool(size), nest.collapse, "nogroup" * nogroup]
    clauses += [f"private({item})", f"firstprivate({owner})", *traits.clauses, *sharing.clauses]
    with site.construct("taskloop", *clauses), nest.entered(site, item):
        with site.when(f"{owner} < 0"):
            site.do(f"{owner} = {item}")
        site.do(f"visit_for({items}, {item}, {owner})")
        sharing.use()
        with site.when(f"{item} % {nest.trips // 2 + 1} == 0"):
            site.nest(site.context.in_task(traits.is_final, times=2), 0.5)
    if nogroup:
        site.directive("taskwait")
    site.do(f"expect_all_visited({items})", *[check] * bool(check), *sharing.checks)


@PARTS.add(3, lambda site: site.has("task_reduction"))
def task_reduction(site: Site) -> None:
    reductions = [Reduction.choose(site, site, "array_task_reduction") for _ in range(site.dice.pick(1, 1, 2, 3))]
    with site.construct("taskgroup", *(reduction.clause("task_reduction") for reduction in reductions)):
        for _ in range(site.dice.between(1, 3)):
            take_part(site, reductions, depth=0, is_final=False)
    site.do(*(check for reduction in reductions for check in reduction.checks))


def take_part(site: Site, reductions: list[Reduction], depth: int, is_final: bool) -> None:
    """Writes tasks that add to some of the reductions, and may make more that do."""
    dice, done = site.dice, site.variable("n")
    reductions = [reduction for reduction in reductions if dice.chance(0.7)] or reductions[:1]
    traits, count = Traits.choose(site, barred=["mergeable"]), site.batch(200 if depth == 0 else 3)
    clauses = [*traits.clauses, *(reduction.clause("in_reduction") for reduction in reductions)]
    loop, is_taskloop = site.count(done, count), dice.chance(0.25)
    outer, inner = (
        (site.construct("taskloop", *clauses), loop) if is_taskloop else (loop, site.construct("task", *clauses))
    )
    with outer, inner:
        site.do(*(update for reduction in reductions for update in reduction.updates))
        if depth < 2 and dice.chance(0.4):
            # An inner group that reduces the same variable reduces into this task's copy.
            again = [reduction.clause("task_reduction") for reduction in reductions if dice.chance(0.5)]
            with site.construct("taskgroup", *again) if dice.chance(0.5) else nullcontext():
                take_part(site, reductions, depth + 1, is_final or traits.is_final)
        elif depth == 0:
            with site.when(f"{done} == 0"):
                site.nest(site.context.in_task(is_final or traits.is_final), 0.4)
