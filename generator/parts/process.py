"""Application threads and forked children, each with an initial task of its own."""

from __future__ import annotations

from dataclasses import replace

from ..site import PARTS, Context, Site
from .graphs import define_graph
from .regions import region


@PARTS.add(3, lambda site: site.room > 0 and site.context.runs == 1 and not site.context.in_target)
def application_threads(site: Site) -> None:
    """Some run beside the caller, and some start after others have ended."""
    dice, count = site.dice, site.dice.between(1, 3)
    fresh = Context(threads=site.context.threads * (count + 1), accompanied=True)
    running = []
    for number in range(count):
        with site.defining(f"thread{number}", "unused") as name:
            site.nest(fresh, share=0.4)
            site.nest(fresh, 0.5, share=0.4)
        running.append(site.variable("h", value=f"start_thread({name}, 0)"))
        if dice.chance(0.3):
            site.do(f"join_thread({running.pop(0)})")
    site.nest(replace(site.context, threads=fresh.threads, accompanied=True), 0.7)
    site.do(*(f"join_thread({thread})" for thread in running))


@PARTS.add(1, lambda site: site.has("tasks_at_thread_end") and site.context.runs < 10 and not site.context.in_target)
def tasks_at_thread_end(site: Site) -> None:
    """The end of an initial task's implicit region waits for its tasks."""
    site.context = Context(site.context.runs, site.context.threads, accompanied=True)
    name, graph = define_graph(site, may_detach=False), site.variable("g", value="new_graph(LINE)")
    site.do(f"join_thread(start_thread({name}, {graph}))", f"expect_complete({graph})")


def may_fork(site: Site) -> bool:
    context = site.context
    is_alone = context.outermost and not context.accompanied
    return site.has("fork" if is_alone else "busy_fork") and context.runs < 5 and not context.in_target


@PARTS.add(2, may_fork)
def fork(site: Site) -> None:
    """OpenMP says nothing of `fork`. monomp promises that a child can start regions, wherever it was forked."""
    with site.defining("child", "unused") as name:
        if site.context.outermost:
            site.room += 1
            site.nest(site.context)
        elif child := site.child(site.context, 0.6):
            region(child)
    site.do(f"run_in_child(LINE, {name})")
