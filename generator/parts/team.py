"""A team whose region is being written, and the catalogue of parts that all of its threads run together."""

from __future__ import annotations

from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager
from dataclasses import dataclass

from ..model import Code
from ..site import Catalogue, Context, Site


@dataclass
class Team:
    # Before and after the region. Variables that are set before it are shared.
    before: Code
    after: Code
    # The region's clauses, which parts add to, and the most threads that it has.
    clauses: list[str]
    size: int
    # The region is one combined construct, which its only part writes.
    is_combined: bool = False
    # A thread that takes no part for now, or "". The others must not wait for it.
    absent: str = ""
    # It is sure to stay away until they have all gone past.
    is_late: bool = False
    # The region has a `cancel parallel` construct further on.
    is_cancellable: bool = False
    # The region may have been cancelled, so work may be left undone.
    is_doomed: bool = False
    # The parts are inside a loop of this many rounds, with this variable.
    rounds: int = 1
    round: str = ""

    @property
    def may_wait(self) -> bool:
        """Whether a part may use a barrier, or a clause that could need one."""
        return not self.absent and self.rounds == 1

    def shared(self, site: Site, stem: str, value: str) -> str:
        name = site.variable(stem)
        self.before.do(f"{name} = {value}")
        return name

    def private(self, site: Site, stem: str) -> str:
        name = site.variable(stem)
        self.clauses.append(f"private({name})")
        return name

    def items(self, site: Site, count: int) -> str:
        """An expression for the oracle's loop of this round."""
        name = self.shared(site, "w", f"new_loop(LINE, {count}, {self.rounds})")
        return f"in_round({name}, {self.round})" if self.round else name

    @contextmanager
    def worksharing(self, site: Site, name: str, *clauses: str, barrier: bool = False) -> Iterator[Code]:
        """Writes a construct, with `nowait` unless it needs its `barrier`, and then the checks that it is given."""
        nowait = not barrier and (site.dice.chance(0.4) or not self.may_wait)
        checks = Code([])
        if self.is_combined:
            name, clauses, nowait = f"parallel {name}", (*self.clauses, *clauses), False
        with site.construct(name, *clauses, "nowait" * nowait):
            yield checks
        self.check(self.after if nowait else site, checks)

    def check(self, code: Code, checks: Code) -> None:
        with ExitStack() as blocks:
            if self.is_doomed:
                blocks.enter_context(code.when("cancellation() == 0"))
            if self.round and code is self.after:
                blocks.enter_context(code.count(self.round, self.rounds))
            code.statements.extend(checks.statements)


TEAM_PARTS: Catalogue[Callable[[Site, Team], None]] = Catalogue()
# Those that also suit a team with a thread absent, or many rounds.
WORKSHARING: Catalogue[Callable[[Site, Team], None]] = Catalogue()


def fill(
    site: Site, team: Team, context: Context, catalogue: Catalogue[Callable[[Site, Team], None]], count: int
) -> None:
    for left in range(count, 0, -1):
        if child := site.child(context, 1 / left):
            catalogue.choose(child)[1](child, team)
