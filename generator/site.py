"""The place in a program where a part is being written, and how parts come to hold other parts.

A part is a piece of program that checks itself, whatever runs around it or inside it. Each has a path in the tree of
parts, and dice of its own, so leaving one out changes no other. That is how a failing program is reduced.
"""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from typing import Generic, TypeVar

from .dice import Dice
from .model import Code, Procedure, Program

Path = tuple[int, ...]
Writer = TypeVar("Writer")

THREAD = "int64(omp_get_thread_num())"
SIZE = "int64(omp_get_num_threads())"
# A part that could run more often than this holds no others.
MOST_RUNS = 150


@dataclass
class Draft:
    """The program so far, and what it must do without."""

    seed: int
    lacking: Collection[str]
    omitted: Collection[Path]
    program: Program
    paths: list[Path] = field(default_factory=list)


@dataclass(frozen=True)
class Context:
    """What encloses a part."""

    # At most how many times it runs, and on how many threads at once.
    runs: int = 1
    threads: int = 1
    # Whether an initial task runs it, outside every construct.
    outermost: bool = True
    # Whether a parallel region encloses it, with no `target` between.
    in_region: bool = False
    final: bool = False
    in_target: bool = False
    # Whether other application threads may be running.
    accompanied: bool = False

    def in_task(self, final: bool = False, times: int = 1) -> Context:
        return replace(self, outermost=False, final=self.final or final, runs=self.runs * times)

    def in_team(self, size: int) -> Context:
        return replace(self, outermost=False, in_region=True, final=False, threads=self.threads * size)

    def times(self, count: int) -> Context:
        return replace(self, runs=self.runs * count)


class Catalogue(Generic[Writer]):
    """The functions that write parts of one sort, each with its weight and a test of where it is valid."""

    def __init__(self) -> None:
        self._entries: dict[str, tuple[Writer, int, Callable[[Site], bool]]] = {}

    def add(self, weight: int, where: Callable[[Site], bool] = lambda site: True) -> Callable[[Writer], Writer]:
        def register(writer: Writer) -> Writer:
            self._entries[getattr(writer, "__name__", "")] = (writer, weight, where)
            return writer

        return register

    def choose(self, site: Site) -> tuple[str, Writer]:
        names = [name for name, (_, weight, _) in sorted(self._entries.items()) for _ in range(weight)]
        while True:
            name = site.dice.among(names)
            writer, _, where = self._entries[name]
            if where(site):
                return name, writer


# Parts that any task may run. Each is a procedure.
PARTS: Catalogue[Callable[[Site], None]] = Catalogue()


class Site(Code):
    def __init__(self, draft: Draft, path: Path, room: int, context: Context, procedure: Procedure) -> None:
        super().__init__(procedure.body)
        self.draft, self.path, self.context, self.procedure = draft, path, context, procedure
        self.dice = Dice(f"{draft.seed} {path}")
        # How many more parts it may hold.
        self.room = room
        self._children = 0

    @property
    def label(self) -> str:
        return "_".join(map(str, self.path))

    def has(self, feature: str) -> bool:
        lacking = self.draft.lacking
        return feature not in lacking and (self.context.in_region or f"{feature}@outside" not in lacking)

    def may(self, feature: str, probability: float) -> bool:
        return self.dice.chance(probability) and self.has(feature)

    def sometimes(self, probability: float, text: str, feature: str = "") -> str:
        return text if self.dice.chance(probability) and self.has(feature) else ""

    def truth(self, value: bool) -> str:
        """An expression for a clause, whose value the compiler may or may not know."""
        return f"`{self.dice.pick('hide(1)', 'hide(1)', '1')} == {int(value)}`"

    def variable(self, stem: str, kind: str = "int64", value: str = "") -> str:
        name = f"{stem}{len(self.procedure.variables)}"
        self.procedure.variables[name] = kind
        if value:
            self.do(f"{name} = {value}")
        return name

    def array(self, kind: str = "object") -> str:
        """A new array, or nothing where variables have to be static."""
        return "" if self.procedure.is_static else self.variable("a", kind)

    def child(self, context: Context, share: float) -> Site | None:
        """The site of another part, here in this procedure, with a share of the room. None if it is left out."""
        room = int(self.room * share) if context.runs <= MOST_RUNS else 0
        self.room -= room
        self._children += 1
        path = (*self.path, self._children)
        if path in self.draft.omitted:
            return None
        self.draft.paths.append(path)
        child = Site(self.draft, path, room, context, self.procedure)
        child.statements = self.statements
        return child

    @contextmanager
    def defining(self, stem: str, *parameters: str) -> Iterator[str]:
        """Writes a new procedure for a while, and gives its name."""
        outer = self.procedure, self.statements
        self.procedure = Procedure(f"{stem}_{self.label}", parameters)
        self.statements = self.procedure.body
        yield self.procedure.name
        self.draft.program.procedures.append(self.procedure)
        self.procedure, self.statements = outer

    def nest(self, context: Context, probability: float = 1, share: float = 0.6) -> None:
        """Calls another part from here, by chance and if there is room."""
        if not self.dice.chance(probability) or self.room == 0 or context.runs > MOST_RUNS:
            return
        self.room -= 1
        if child := self.child(context, share):
            stem, write = PARTS.choose(child)
            with child.defining(stem) as name:
                write(child)
            self.do(f"{name}()")

    def batch(self, most: int) -> int:
        """A count of cheap things to do, up to `most` where the part runs once."""
        return self.dice.between(1, max(1, most // self.context.runs))
