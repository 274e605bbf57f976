"""`target` and `teams` regions, on the host."""

from __future__ import annotations

from dataclasses import replace

from ..site import PARTS, Site
from .data import Sharing
from .loops import Schedule
from .regions import choose_team
from .spaces import Nest

TEAM, TEAMS = "int64(omp_get_team_num())", "int64(omp_get_num_teams())"
MOST_TEAMS = 4


@PARTS.add(3, lambda site: not site.context.in_target)
def target(site: Site) -> None:
    dice, sharing, nowait = site.dice, Sharing(site, site), site.may("target_task", 0.4)
    value, result = site.variable("x", value="hide(7)"), site.variable("x", value="0")
    for _ in range(dice.pick(0, 1, 1, 2) if site.has("target_firstprivate_array") else 0):
        # An object with constructors cannot be copied to a device.
        sharing.firstprivate("array")
    clauses = [
        site.sometimes(0.5, f"firstprivate({value})", "target_firstprivate"),
        f"map(tofrom: {result})",
        *sharing.clauses,
        "nowait" * nowait,
    ]
    with site.construct("target", *clauses, site.sometimes(0.2, f"if({site.truth(dice.chance(0.5))})")):
        site.do(f"{result} = {value} + 1", *[f"{value} = 0"] * site.has("target_private_scalar"))
        sharing.use()
        site.nest(replace(site.context.in_task(), in_region=False, in_target=True), 0.6)
    if nowait:
        site.directive("taskwait")
    site.do(f"expect(LINE, {result}, 8)", f"expect(LINE, {value}, 7)", *sharing.checks)


def is_league_allowed(site: Site) -> bool:
    return not site.context.in_target and site.context.threads * MOST_TEAMS <= 20


@PARTS.add(4, is_league_allowed)
def league(site: Site) -> None:
    dice, nest, item = site.dice, Nest.choose(site), site.variable("k")
    in_target = dice.chance(0.4) or not site.context.outermost
    context = replace(site.context.in_team(MOST_TEAMS), in_target=True, final=site.context.final)
    items, size = (
        site.variable("w", value=f"new_loop(LINE, {nest.trips}, 1)"),
        site.variable("c", value="new_counter()"),
    )
    is_composite = dice.chance(0.5)
    has_schedules = not is_composite or site.has("composite_schedules")
    sharing, chunk = Sharing(site, site), dice.pick(0, 0, 1, 3, 50) * (has_schedules and nest.takes_static_chunks(site))
    sharing.reduce(0.4)
    if site.may("distribute_lastprivate", 0.3) and not in_target:
        sharing.lastprivate(item, nest.trips)
    clauses = [site.sometimes(0.8, f"num_teams({dice.between(1, MOST_TEAMS)})"), nest.collapse, f"private({item})"]
    clauses += [site.sometimes(0.6, f"thread_limit({dice.between(1, 4)})"), *sharing.clauses]
    clauses.append(f"dist_schedule(static{f', {chunk}' * (chunk > 0)})" * has_schedules)
    name = "target " * in_target + "teams distribute"
    if is_composite:
        team, _ = choose_team(site)
        name, context = f"{name} parallel for", context.in_team(team.size)
        clauses += [*team.clauses, Schedule.choose(site, team, nest).clause * has_schedules]
    with site.construct(name, *clauses), nest.entered(site, item):
        site.do(f"visit_for({items}, {item}, {TEAM})")
        sharing.use()
        with site.when(f"{item} == 0"):
            site.do(f"add({size}, {TEAMS})")
            # Directly inside `teams`, a task may open a region and do little else.
            site.nest(context, 0.5 * is_composite)
    site.do(f"expect_all_visited({items})", f"expect_round_robin({items}, {chunk}, value_of({size}))", *sharing.checks)
