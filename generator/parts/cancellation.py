"""Cancellation of each kind of construct. Every part is also valid, and does all its work, where it is turned off."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import replace

from ..site import PARTS, SIZE, THREAD, Site
from .loops import Schedule
from .regions import parallel, run_ahead
from .spaces import Nest
from .tasks import Traits, barred_beside_detach
from .team import TEAM_PARTS, Team, fill

NOT_CANCELLED = "expect(LINE, cancellation(), 0)"


def cancel(site: Site, construct: str, condition: str) -> None:
    if site.dice.chance(0.5):
        site.directive(f"cancel {construct}", f"if(`{condition}`)")
        with site.when(condition):
            site.do(NOT_CANCELLED)
    else:
        with site.when(condition):
            site.directive(f"cancel {construct}")
            site.do(NOT_CANCELLED)
        site.directive(f"cancellation point {construct}")


@TEAM_PARTS.add(2, lambda site: site.has("cancel_for"))
def cancelled_loop(site: Site, team: Team) -> None:
    nest, item = Nest.choose(site), site.variable("k")
    schedule = Schedule.choose(site, team, nest)
    items, chosen = team.items(site, nest.trips), site.dice.between(0, nest.trips)
    with team.worksharing(site, "for", schedule.clause, nest.collapse, f"private({item})", barrier=True) as checks:
        with nest.entered(site, item):
            site.do(f"visit({items}, {item})")
            cancel(site, "for", f"{item} == {chosen}")
        checks.do(*[f"expect_visited({items}, {chosen})"] * (chosen < nest.trips))
        with checks.when(f"cancellation() == 0 or {chosen} == {nest.trips}"):
            checks.do(*schedule.checks(items))


@TEAM_PARTS.add(1, lambda site: site.has("cancel_sections"))
def cancelled_sections(site: Site, team: Team) -> None:
    count = site.dice.between(1, 4)
    items, chosen = team.items(site, count), site.dice.between(0, count - 1)
    with team.worksharing(site, "sections", barrier=True) as checks:
        for number in range(count):
            with site.construct("section"):
                site.do(f"visit({items}, {number})")
                cancel(site, "sections", f"hide({number}) == {chosen}")
        checks.do(f"expect_visited({items}, {chosen})")
        with checks.when("cancellation() == 0"):
            checks.do(f"expect_all_visited({items})")


@PARTS.add(3, lambda site: site.has("cancel_parallel"))
def cancelled_region(site: Site) -> None:
    """One thread cancels the region, at once or when the others have gone on to constructs that it never meets."""
    dice, rounds = site.dice, site.dice.pick(1, 2, 3)
    site.context = site.context.times(rounds)
    with site.count(site.variable("n"), rounds), parallel(site) as team:
        context = site.context.in_team(team.size)
        fill(site, replace(team, is_cancellable=True), context, TEAM_PARTS, dice.between(0, 2))
        # The parts so far must have ended, checks and all, before anything can be cut short.
        settled, passed = (team.shared(site, "c", "new_counter()") for _ in range(2))
        site.directive("barrier")
        site.do(f"add({settled}, 1)", f"await_value({settled}, {SIZE})")
        canceller, is_late = f"{dice.between(0, 7)} % {SIZE}", dice.chance(0.5)
        with site.when(f"{THREAD} == {canceller}"):
            site.do(f"await_value({passed}, {SIZE} - 1)" if is_late else "dawdle()")
            site.directive("cancel parallel")
            site.do(NOT_CANCELLED)
        if site.has("absent_thread") and (child := site.child(context, 0)):
            run_ahead(child, replace(team, absent=canceller, is_doomed=True, is_late=is_late))
        with site.count(team.private(site, "n"), dice.pick(0, 3, 300)):
            clauses = [*Traits.choose(site).clauses, site.sometimes(0.4, "depend(inout: `cell[0]`)")]
            with site.construct("task", *clauses):
                site.do("dawdle()")
        site.do(f"add({passed}, 1)")
        site.directive("barrier")
        site.do(NOT_CANCELLED)


@PARTS.add(4, lambda site: site.has("cancel_taskgroup"))
def cancelled_taskgroup(site: Site) -> None:
    dice, count = site.dice, site.batch(site.dice.pick(5, 40, 600))
    items, chosen = site.variable("w", value=f"new_loop(LINE, {2 * count}, 1)"), dice.between(0, count - 1)
    item, outside = site.variable("k"), site.variable("c", value="new_counter()")
    # A discarded task cannot fulfil its event, and it is complete whether or not its parent does.
    fulfiller = dice.pick("", "", "body", "parent") if site.has("detach") and not site.context.final else ""
    event = site.variable("e", "event") if fulfiller and site.has(f"discarded_event_of_{fulfiller}") else ""
    kinds = ["in", "inout", "mutexinoutset"]
    barred = ["if", *barred_beside_detach(site)] * bool(event) + ["untied"] * (not site.has("untied_cancel"))
    clauses = [*Traits.choose(site, item, barred).clauses, f"detach({event})" * bool(event)]
    clauses.append(site.sometimes(0.4, f"depend({dice.among(kinds)}: `cell[{dice.between(0, 2)}]`)"))
    with site.construct("taskgroup"):
        with site.construct("task"):
            site.do("dawdle()", f"add({outside}, 1)")
        with site.construct("taskgroup"):
            with site.count(item, count):
                with site.construct("task", *clauses):
                    site.do(
                        f"visit({items}, {item})",
                        *[f"fulfil(0, int64({event}))"] * (bool(event) and fulfiller == "body"),
                    )
                    with site.construct("taskgroup") if dice.chance(0.3) else nullcontext(), site.construct("task"):
                        site.do(f"visit({items}, {count} + {item})")
                    cancel(site, "taskgroup", f"{item} == {chosen}")
                site.do(*[f"fulfil(0, int64({event}))"] * (bool(event) and fulfiller == "parent"))
            site.directive("taskwait")
            with site.construct("task"):
                site.directive("cancellation point taskgroup")
                site.do(NOT_CANCELLED)
        # The enclosing group is not cancelled.
        with site.construct("task"):
            site.do(f"add({outside}, 1)")
    site.do(f"expect_visited({items}, {chosen})", f"expect(LINE, value_of({outside}), 2)")
    with site.when("cancellation() == 0"):
        site.do(f"expect_all_visited({items})")
