"""The worksharing constructs that are not loops."""

from __future__ import annotations

from ..site import Site
from .data import Sharing
from .team import TEAM_PARTS, WORKSHARING, Team


@TEAM_PARTS.add(3)
@WORKSHARING.add(2)
def sections(site: Site, team: Team) -> None:
    count, item, sharing = site.dice.pick(1, 2, 3, 5), site.variable("k"), Sharing(site, team.before)
    items = team.items(site, count)
    if team.may_wait:
        sharing.reduce(0.3, "cancellable_" * team.is_cancellable + "sections_task_reduction")
        if site.dice.chance(0.4):
            sharing.lastprivate(item, count)
        if site.may("conditional_sections", 0.2):
            sharing.conditional_lastprivate(item, count)
    clauses = [f"private({item})", *sharing.clauses]
    with team.worksharing(site, "sections", *clauses, barrier=bool(sharing.task_reductions)) as checks:
        for number in range(count):
            with site.construct("section"):
                site.do(f"{item} = {number}", f"visit({items}, {item})")
                sharing.use()
                site.nest(site.context, 0.4)
        checks.do(f"expect_all_visited({items})", *sharing.checks)


@TEAM_PARTS.add(7)
@WORKSHARING.add(2)
def single(site: Site, team: Team) -> None:
    if team.is_combined:
        return sections(site, team)
    items = team.items(site, 1)
    copied = [team.private(site, "y") for _ in range(site.dice.pick(0, 0, 0, 1, 2) if team.may_wait else 0)]
    site.do(*(f"{name} = -1" for name in copied))
    # Outside a region nothing makes a static variable private.
    copied *= not site.procedure.is_static
    with team.worksharing(site, "single", *(f"copyprivate({name})" for name in copied), barrier=bool(copied)) as checks:
        site.do(f"visit({items}, 0)", *(f"{name} = hide({at})" for at, name in enumerate(copied)))
        site.nest(site.context, share=1)
        checks.do(f"expect_all_visited({items})", *(f"expect(LINE, {name}, {at})" for at, name in enumerate(copied)))


@TEAM_PARTS.add(1, lambda site: site.has("scope"))
def scope(site: Site, team: Team) -> None:
    sharing = Sharing(site, team.before)
    sharing.reduce(0.7, "scope_task_reduction")
    with team.worksharing(site, "scope", *sharing.clauses, barrier=bool(sharing.task_reductions)) as checks:
        site.do("dawdle()")
        sharing.use()
        checks.do(*sharing.checks)
