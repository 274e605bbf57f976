"""Sibling tasks with dependences of every kind, some of them detached. The oracle checks each as it begins."""

from __future__ import annotations

from contextlib import nullcontext
from dataclasses import dataclass

from ..model import CELLS, Code
from ..site import PARTS, Site
from .data import LAST
from .tasks import Traits, barred_beside_detach
from .team import TEAM_PARTS, Team

# The oracle's numbers.
KINDS = {"in": 1, "out": 2, "inout": 2, "mutexinoutset": 3, "inoutset": 4}


@dataclass
class Graph:
    """Writes the body of a procedure that makes the tasks of `graph`, and does not wait for them."""

    site: Site
    cells: int
    # The kinds to choose from. A few of them make long sets.
    kinds: list[str]
    # The parent never waits for a task, so it or a sibling can be the one to fulfil an event.
    is_patient: bool
    may_detach: bool
    rounds: int
    round: str
    task: str

    def cell(self) -> str:
        dice = self.site.dice
        number = f"({self.round} * {dice.pick(0, 0, 1, 1, 2, 5)} + {dice.between(0, CELLS)}) % {self.cells}"
        return self.site.variable("d", value=number)

    def dependences(self, kinds: list[str], count: int, after: Code, iterator: str = "iterator") -> list[str]:
        """Tells the oracle of the next task's dependences, and returns their clauses."""
        site, dice, clauses = self.site, self.site.dice, []
        kinds = kinds if site.has("mixed_kinds") else [dice.among(kinds)]
        for _ in range(count):
            kind, first = dice.among(kinds), self.cell()
            last, clause = first, f"depend({kind}: `cell[{first}]`)"
            if site.may("all_memory", 0.04):
                kind, first, last, clause = "out", "0", str(CELLS - 1), "depend(inout: omp_all_memory)"
                # Two of these in one construct are not allowed.
                clause *= clause not in clauses
            elif site.may(iterator, 0.12) and ("inoutset" not in kinds or site.has("iterator_beside_inoutset")):
                # The range may be empty. Clang takes one that ends further back for a very long one.
                length = f"({self.round} + {dice.between(0, CELLS)}) % ({self.cells + 1} - {first})"
                last = site.variable("d", value=f"{first} + {length} - 1")
                clause = f"depend(iterator(j = {first}:`through({last})`), {kind}: `cell[j]`)"
            elif site.may("depobj", 0.12):
                holder, original = site.variable("o", "depend"), dice.pick(kind, "in", "inout")
                site.directive(f"depobj({holder})", f"depend({original}: `cell[{first}]`)")
                if original != kind:
                    site.directive(f"depobj({holder})", f"update({kind})")
                after.directive(f"depobj({holder})", "destroy")
                clause = f"depend(depobj: {holder})"
            site.do(f"depends({self.task}, {first}, {last}, {KINDS[kind]})")
            clauses.append(clause)
        return clauses

    def node(self) -> None:
        site, dice, after = self.site, self.site.dice, Code([])
        if site.may("taskwait_depend", 0.1) and not self.is_patient:
            self.taskwait(after)
        elif site.may("target_task", 0.06) and not site.context.in_target:
            self.target(after)
        else:
            self.explicit_task(after)
        site.statements.extend(after.statements)
        if dice.chance(0.05) or (dice.chance(0.03) and not self.is_patient):
            site.directive("taskyield" if self.is_patient or dice.chance(0.6) else "taskwait")

    def taskwait(self, after: Code) -> None:
        site, nowait = self.site, self.site.may("taskwait_nowait", 0.4)
        site.do(f"{self.task} = plan_task(graph, LINE, 0)")
        barred = ["mutexinoutset", *["inoutset"] * (not site.has("taskwait_inoutset"))]
        kinds = [kind for kind in self.kinds if kind not in barred] or ["in"]
        clauses = self.dependences(kinds, site.dice.between(1, 2), after)
        site.do(f"submit({self.task}, 0)")
        site.directive("taskwait", *clauses, "nowait" * nowait)
        site.do(*[f"expect_ready({self.task})"] * (not nowait))

    def target(self, after: Code) -> None:
        site = self.site
        site.do(f"{self.task} = plan_task(graph, LINE, 0)")
        clauses = self.dependences(self.kinds, site.dice.between(1, 2), after, "target_iterator")
        site.do(f"submit({self.task}, 1)")
        nowait = site.dice.chance(0.7) or self.is_patient
        with site.construct("target", *clauses, "nowait" * nowait):
            site.do(f"expect_ready({self.task})", f"end_step({self.task})")

    def explicit_task(self, after: Code) -> None:
        site, dice, task = self.site, self.site.dice, self.task
        # Who fulfils the event. Threads are too dear for a long loop.
        fulfillers = [
            "body",
            *["thread"] * 2 * (self.rounds * site.context.runs < 200 and site.has("foreign_fulfilment")),
        ]
        fulfiller = dice.among(
            fulfillers * site.has("own_event") + ["parent", "sibling", "later"] * self.is_patient or [""]
        )
        event = (
            site.variable("e", "event")
            if dice.chance(0.4 if self.is_patient else 0.15) and self.may_detach and fulfiller
            else ""
        )
        barred = barred_beside_detach(site) if event else []
        if self.is_patient or (event and not site.has("undeferred_detach")):
            barred.append("if")
        if {"mutexinoutset", "inoutset"} & set(self.kinds) and not site.has("undeferred_in_set"):
            barred.append("if")
        traits = Traits.choose(site, self.round, barred)
        site.do(f"{task} = plan_task(graph, LINE, {int(traits.is_final)})")
        clauses = [*traits.clauses, *self.dependences(self.kinds, dice.pick(0, 1, 1, 1, 2, 2, 4), after)]
        site.do(f"submit({task}, {2 if event else 1})")
        # The parent changes its array at once, so the task must have copied it by then.
        array = site.array() if dice.chance(0.15) and not traits.is_mergeable else ""
        if array:
            site.do(f"{array}[{LAST}] = {task}")
            after.do(f"{array}[{LAST}] = 0")
            clauses.append(f"firstprivate({array})")
        with site.construct("task", *clauses, f"detach({event})" * bool(event)):
            site.do(f"begin_task({task})", *[f"expect(LINE, {array}[{LAST}], {task})"] * bool(array))
            if event and fulfiller in ("body", "thread"):
                site.do(f"{'fulfil' if fulfiller == 'body' else 'fulfil_from_thread'}({task}, int64({event}))")
            if site.may("task_icvs", 0.2) and not traits.is_mergeable:
                site.do(f"change_icvs({dice.between(0, 999)})")
            with site.when(f"{self.round} == {dice.between(0, self.rounds - 1)}"):
                site.nest(site.context.in_task(traits.is_final), 0.25, share=0.4)
            site.do(f"end_step({task})")
        if event and fulfiller not in ("body", "thread"):
            with site.construct("task") if fulfiller == "sibling" else nullcontext():
                site.do(f"{'keep_event' if fulfiller == 'later' else 'fulfil'}({task}, int64({event}))")


def define_graph(site: Site, may_detach: bool = True) -> str:
    dice, context = site.dice, site.context
    kinds = [kind for kind in KINDS if kind != "inoutset" or site.has(kind)]
    kinds = [dice.among(kinds) for _ in range(dice.pick(2, 3, 12))]
    may_detach = may_detach and site.has("detach") and not context.final
    is_patient = site.may("late_fulfilment", 0.25) and may_detach
    # The longest pass the numbers of tasks at which runtimes hold a producer back.
    rounds = max(1, dice.pick(1, 1, 2, 3, 5, 20, 20, 100, 700, 5000) // context.runs)
    with site.defining("tasks", "graph") as name:
        variables = site.variable("n"), site.variable("t")
        inherited = site.variable("y", value="icvs()")
        graph = Graph(site, dice.pick(1, 2, 3, 5, CELLS), kinds, is_patient, may_detach, rounds, *variables)
        with site.count(graph.round, rounds):
            for _ in range(dice.between(1, 7)):
                graph.node()
        site.do("fulfil_kept_events(graph)", f"expect(LINE, icvs(), {inherited})")
    return name


@PARTS.add(10)
def awaited_graph(site: Site) -> None:
    name, graph = define_graph(site), site.variable("g", value="new_graph(LINE)")
    if site.dice.chance(0.5):
        site.do(f"{name}({graph})")
        site.directive("taskwait")
    else:
        with site.construct("taskgroup"):
            site.do(f"{name}({graph})")
    site.do(f"expect_complete({graph})")


@TEAM_PARTS.add(7)
def graph_at_barrier(site: Site, team: Team) -> None:
    """Only a barrier, or the region's end, waits for these tasks."""
    in_task, is_orphaned = site.dice.chance(0.3), site.procedure.is_static
    name, graph = define_graph(site), team.shared(site, "g", "new_graph(LINE)")
    with team.worksharing(site, "single", barrier=is_orphaned) as checks:
        with site.construct("task") if in_task else nullcontext():
            site.do(f"{name}({graph})")
        checks.do(f"expect_complete({graph})")
