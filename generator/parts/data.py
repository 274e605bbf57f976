"""Variables under data-sharing clauses. Each knows its clause, what a body does with it, and what must follow."""

from __future__ import annotations

from dataclasses import dataclass, field

from ..model import LENGTH, Code
from ..site import Site
from .spaces import Nest, literal

IDENTIFIERS = ("+", "max", "min", "^", "|")
LAST = LENGTH - 1


@dataclass
class Reduction:
    identifier: str
    variable: str
    # The oracle's reduction for each element that is used.
    elements: dict[str, str]

    @classmethod
    def choose(cls, site: Site, before: Code, arrays: str) -> Reduction:
        array = site.array() if site.may(arrays, 0.25) else ""
        identifier = "+" if array else site.dice.pick("+", *IDENTIFIERS)
        variable = array or site.variable("x")
        elements = {name: site.variable("r") for name in ([f"{array}[0]", f"{array}[{LAST}]"] if array else [variable])}
        for element, handle in elements.items():
            before.do(f"{handle} = new_reduction({IDENTIFIERS.index(identifier)})", f"{element} = total({handle})")
        return cls(identifier, variable, elements)

    def clause(self, name: str = "reduction", modifier: str = "") -> str:
        return f"{name}({modifier and modifier + ', '}{self.identifier}: {self.variable})"

    @property
    def updates(self) -> list[str]:
        return [f"{element} = contribute({handle}, {element})" for element, handle in self.elements.items()]

    @property
    def checks(self) -> list[str]:
        return [f"expect(LINE, {element}, total({handle}))" for element, handle in self.elements.items()]


@dataclass
class Sharing:
    """The data-sharing clauses of one construct."""

    site: Site
    # Where the variables get their first values.
    before: Code
    clauses: list[str] = field(default_factory=list)
    # For the body, under a condition or none; and for after the construct.
    uses: list[tuple[str, str]] = field(default_factory=list)
    checks: list[str] = field(default_factory=list)
    task_reductions: list[Reduction] = field(default_factory=list)

    def _scalar(self, value: int) -> str:
        name = self.site.variable("x")
        self.before.do(f"{name} = {value}")
        return name

    def reduce(self, probability: float, with_tasks: str = "", arrays: str = "") -> None:
        """`with_tasks` names the feature that allows the `task` modifier, and `arrays` any that arrays need."""
        modifier = "task" if self.site.may(with_tasks, 0.3) and with_tasks else ""
        while len(self.clauses) < 6 and self.site.dice.chance(probability):
            reduction = Reduction.choose(self.site, self.before, "array_task_reduction" if modifier else arrays)
            self.clauses.append(reduction.clause(modifier=modifier))
            self.uses += [("", update) for update in reduction.updates]
            self.checks += reduction.checks
            self.task_reductions += [reduction] * bool(modifier)

    def firstprivate(self, kind: str = "object") -> None:
        """The body marks its copy of an array, which the original must not show."""
        if array := self.site.array(kind):
            value = self.site.dice.between(1, 999)
            self.before.do(f"{array}[0] = {value}", f"{array}[{LAST}] = {value}")
            self.clauses.append(f"firstprivate({array})")
            self.uses += [("", f"expect(LINE, {array}[{LAST}], {value})"), ("", f"{array}[0] = -1")]
            self.checks.append(f"expect(LINE, {array}[0], {value})")

    def lastprivate(self, item: str, trips: int) -> None:
        name = self._scalar(-1)
        self.clauses.append(f"lastprivate({name})")
        self.uses.append(("", f"{name} = {item}"))
        self.checks += [f"expect(LINE, {name}, {trips - 1})"] * (trips > 0)

    def conditional_lastprivate(self, item: str, trips: int) -> None:
        name, period = self._scalar(-1), self.site.dice.between(2, 9)
        self.clauses.append(f"lastprivate(conditional: {name})")
        self.uses.append((f"{item} % {period} == 1", f"{name} = {item}"))
        self.checks += [f"expect(LINE, {name}, {last})" for last in range(1, trips, period)[-1:]]

    def last_loop_variable(self, nest: Nest) -> None:
        space = nest.spaces[0]
        self.clauses.append(f"lastprivate({space.loop.variable})")
        beyond = literal(space.first + space.trips * space.step)
        self.checks += [f"expect(LINE, int64({space.loop.variable}), {beyond})"] * (nest.trips > 0)

    def linear(self, item: str, trips: int) -> None:
        name = self._scalar(3)
        self.clauses.append(f"linear({name}: 2)")
        self.uses += [("", f"expect(LINE, {name}, 3 + 2 * {item})"), ("", f"{name} = {name} + 2")]
        self.checks += [f"expect(LINE, {name}, {3 + 2 * trips})"] * (trips > 0)

    def use(self) -> None:
        for condition, statement in self.uses:
            if condition:
                with self.site.when(condition):
                    self.site.do(statement)
            else:
                self.site.do(statement)
        for reduction in self.task_reductions:
            with self.site.construct("task", reduction.clause("in_reduction")):
                self.site.do(*reduction.updates)
