"""Locks and critical sections, around a count that only they protect."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager, nullcontext

from ..site import Site
from .regions import region
from .team import TEAM_PARTS, Team


@contextmanager
def holding(site: Site, team: Team, kind: str) -> Iterator[None]:
    if kind in ("critical", "named"):
        with site.construct("critical" + f"(name_{site.label})" * (kind == "named")):
            yield
        return
    lock = site.variable("l", kind)
    take, test, release = (f"omp_{verb}_{kind}(ref({lock}))" for verb in ("set", "test", "unset"))
    team.before.do(f"omp_init_{kind}(ref({lock}))")
    team.after.do(f"omp_destroy_{kind}(ref({lock}))")
    refused = f"not {test}" if kind == "lock" else f"int64({test}) == 0"
    with site.when(refused) if site.dice.chance(0.4) else nullcontext():
        site.do(take)
    if kind == "nest_lock":
        site.do(take, f"expect(LINE, int64({test}), 3)", release, release)
    yield
    site.do(release)


@TEAM_PARTS.add(4)
def exclusion(site: Site, team: Team) -> None:
    dice, rounds = site.dice, site.batch(30)
    kind, in_tasks = dice.pick("critical", "named", "lock", "nest_lock"), dice.chance(0.4)
    count, entries = team.shared(site, "x", "0"), team.shared(site, "c", "new_counter()")
    seen, done = team.private(site, "y"), team.private(site, "n")
    task = site.construct("task", "default(shared)", f"private({seen})", f"firstprivate({done})")
    with site.count(done, rounds), task if in_tasks else nullcontext(), holding(site, team, kind):
        site.do(f"{seen} = {count}", f"add({entries}, 1)", "dawdle()")
        if in_tasks and dice.chance(0.5):
            # This deadlocks unless a thread with a suspended tied task starts only that task's descendants.
            with site.construct("task"):
                site.do("dawdle()")
            site.directive(dice.pick("taskwait", "taskyield"))
        # Every unnamed critical section is the same one, so it cannot hold another.
        if kind != "critical" and site.room and dice.chance(0.3):
            with site.when(f"{done} == 0"):
                if child := site.child(site.context.times(team.size), 0.5):
                    with child.defining("held_region") as name:
                        region(child)
                    site.do(f"{name}()")
        site.do(f"{count} = {seen} + 1")
    if in_tasks:
        site.directive("taskwait")
    team.after.do(f"expect(LINE, {count}, value_of({entries}))")
