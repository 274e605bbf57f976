"""Parallel regions, and what their threads do outside worksharing constructs."""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import replace

from ..model import Code, Directive
from ..settings import LARGEST_DEFAULT_TEAM
from ..site import PARTS, SIZE, THREAD, Site
from .data import Sharing
from .team import TEAM_PARTS, WORKSHARING, Team, fill

MOST_THREADS = 100


def choose_team(site: Site, is_combined: bool = False) -> tuple[Team, int]:
    """Also returns the number of threads that the clauses ask for, or 0."""
    dice, context = site.dice, site.context
    # Past 8 and past 64 threads a runtime's tree gains a level.
    request = dice.pick(9, 17, 70) if dice.chance(0.08) else dice.pick(0, 0, 0, 1, 2, 2, 3, 4, 6)
    if (request or LARGEST_DEFAULT_TEAM) * max(context.threads, context.runs) > MOST_THREADS:
        request = 2 if 2 * context.threads <= MOST_THREADS else 1
    clauses = [f"num_threads({request})"] * (request > 0)
    if dice.chance(0.2):
        is_active = dice.chance(0.4)
        clauses.append(f"if(parallel: {site.truth(is_active)})")
        request = request if is_active else 1
    if dice.chance(0.1):
        clauses.append(f"proc_bind({dice.pick('close', 'spread', 'master')})")
    return Team(site.reserve(), Code([]), clauses, request or LARGEST_DEFAULT_TEAM, is_combined), request


@contextmanager
def parallel(site: Site) -> Iterator[Team]:
    team, request = choose_team(site)
    plan = site.variable("t", value=f"plan_team(LINE, {request})")
    with site.under(Directive("parallel", team.clauses)):
        site.do(f"enter_team({plan})")
        yield team
    site.do(f"expect_joined({plan})")
    site.statements.extend(team.after.statements)


@PARTS.add(14)
def region(site: Site) -> None:
    # A region that runs again finds its team as the last one left it.
    rounds = site.dice.pick(1, 1, 1, 2, 3)
    site.context = site.context.times(rounds)
    with site.count(site.variable("n"), rounds), parallel(site) as team:
        sharing = Sharing(site, team.before)
        sharing.reduce(0.3, "parallel_task_reduction")
        if site.dice.chance(0.2):
            sharing.firstprivate()
        sharing.use()
        team.clauses += sharing.clauses
        team.after.do(*sharing.checks)
        fill(site, team, site.context.in_team(team.size), TEAM_PARTS, site.dice.between(1, 5))


@PARTS.add(5)
def combined(site: Site) -> None:
    team, _ = choose_team(site, is_combined=True)
    fill(site, team, site.context.in_team(team.size), WORKSHARING, 1)


@PARTS.add(2, lambda site: site.context.outermost and site.has("orphaned"))
def orphaned(site: Site) -> None:
    """Outside every region the initial thread is a team of one."""
    site.procedure.is_static = True
    team = Team(site.reserve(), Code([]), [], 1)
    fill(site, team, site.context.in_task(), TEAM_PARTS, site.dice.between(1, 4))
    site.statements.extend(team.after.statements)


@PARTS.add(1, lambda site: site.context.outermost)
def threadprivate(site: Site) -> None:
    size, value = f"num_threads({site.dice.between(1, 9)})", site.dice.between(1, 999)
    site.do(f"mine = {value}")
    with site.construct("parallel", size, "copyin(mine)"):
        site.do(f"expect(LINE, mine, {value})", f"mine = {value} + {THREAD}")
    site.do("dawdle()")
    with site.when("threads_persist() == 1"), site.construct("parallel", size):
        site.do(f"expect(LINE, mine, {value} + {THREAD})")


@TEAM_PARTS.add(4)
def on_each_thread(site: Site, team: Team) -> None:
    site.nest(site.context.times(team.size), share=1)


@TEAM_PARTS.add(1)
def new_icvs(site: Site, team: Team) -> None:
    site.do(f"change_icvs({site.dice.between(0, 999)})")


@TEAM_PARTS.add(2)
def barriers(site: Site, team: Team) -> None:
    arrived, done = team.shared(site, "c", "new_counter()"), team.private(site, "n")
    with site.count(done, site.batch(20)):
        site.do("dawdle()", f"add({arrived}, 1)")
        site.directive("barrier")
        site.do(f"expect(LINE, value_of({arrived}) // {SIZE}, {done} + 1)")


@TEAM_PARTS.add(1)
def masked(site: Site, team: Team) -> None:
    chosen = site.dice.between(0, 2)
    runs, members = team.shared(site, "c", "new_counter()"), team.shared(site, "c", "new_counter()")
    with site.when(f"{THREAD} == {chosen}"):
        site.do(f"add({members}, 1)")
    with site.construct("masked", f"filter({chosen})"):
        site.do(f"add({runs}, 1)", f"expect(LINE, {THREAD}, {chosen})")
        site.nest(site.context, 0.7)
    team.after.do(f"expect(LINE, value_of({runs}), value_of({members}))")


@TEAM_PARTS.add(4, lambda site: site.has("absent_thread"))
def late_thread(site: Site, team: Team) -> None:
    """One thread is held, by a flag or a lock, until the others are past some `nowait` constructs."""
    dice, passed = site.dice, team.shared(site, "c", "new_counter()")
    late = f"{dice.between(0, 7)} % {SIZE}"
    is_holder, others_pass = f"{SIZE} > 1 and {THREAD} == ({late} + 1) % {SIZE}", f"await_value({passed}, {SIZE} - 1)"
    lock = site.variable("l", "lock") if dice.chance(0.5) else ""
    if lock:
        taken = team.shared(site, "c", "new_counter()")
        team.before.do(f"omp_init_lock(ref({lock}))")
        team.after.do(f"omp_destroy_lock(ref({lock}))")
        with site.when(is_holder):
            site.do(f"omp_set_lock(ref({lock}))", f"add({taken}, 1)")
        with site.when(f"{SIZE} > 1 and {THREAD} == {late}"):
            site.do(f"await_value({taken}, 1)", f"omp_set_lock(ref({lock}))", f"omp_unset_lock(ref({lock}))")
    else:
        with site.when(f"{THREAD} == {late}"):
            site.do(others_pass)
    run_ahead(site, replace(team, absent=late, is_late=True))
    with site.when(f"{THREAD} != {late}"):
        site.do(f"add({passed}, 1)")
    if lock:
        with site.when(is_holder):
            site.do(others_pass, f"omp_unset_lock(ref({lock}))")


@TEAM_PARTS.add(1)
def run_ahead(site: Site, team: Team) -> None:
    """Rounds of `nowait` constructs."""
    far = site.batch(site.dice.pick(12, 80))
    rounds = far if site.dice.chance(0.6) and (site.has("far_ahead") or not team.absent) else 1
    ahead = replace(team, rounds=rounds, round=team.private(site, "n"))
    with site.count(ahead.round, rounds):
        fill(site, ahead, site.context.times(rounds), WORKSHARING, site.dice.between(1, 3))
