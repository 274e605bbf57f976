"""A program, in no language: procedures made of statements and OpenMP constructs.

Expressions and assignments are written in Python's syntax, with `//` and `%` only on numbers that are not negative.
Values are 64-bit integers, and the name of an integer type converts to it. `LINE` is the line's number, `ref(x)`
passes a variable by reference, and `through(x)` ends an iterator's range so that it includes x.

Directives are spelt as in C. Inside a clause, an expression stands between backquotes.
"""

from __future__ import annotations

from collections.abc import Iterator
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass, field
from typing import Union

SIGNED = ("int8", "int16", "int32", "int64")
UNSIGNED = ("uint8", "uint16", "uint32", "uint64")
# The types "array" and "object" have this many elements, which start as 0. In Fortran both are allocatable. In C++
# an object has constructors and a destructor. The other types are "lock", "nest_lock", "event" and "depend".
LENGTH = 40
# Every program has the array `cell`, for dependences to name, and the threadprivate variable `mine`.
CELLS = 24

Statement = Union[str, "Directive", "Block"]


@dataclass
class Directive:
    name: str
    clauses: list[str]


@dataclass
class If:
    condition: str


@dataclass
class Loop:
    variable: str
    first: str
    relation: str
    bound: str
    descends: bool = False
    stride: str = "1"


@dataclass
class Block:
    """Statements under a heading, or only grouped."""

    heading: Directive | If | Loop | None = None
    body: list[Statement] = field(default_factory=list)


@dataclass
class Procedure:
    name: str
    parameters: tuple[str, ...] = ()
    variables: dict[str, str] = field(default_factory=dict)
    # Makes its variables shared in orphaned constructs. Only for a procedure that one thread runs at a time.
    is_static: bool = False
    body: list[Statement] = field(default_factory=list)


@dataclass
class Program:
    """Each procedure follows those that it calls, and the program starts in the last."""

    title: str
    procedures: list[Procedure] = field(default_factory=list)


def is_loop_construct(name: str) -> bool:
    return bool({"for", "taskloop", "distribute"} & set(name.split()))


class Code:
    """Appends to a list of statements. Empty clauses are dropped."""

    def __init__(self, statements: list[Statement]) -> None:
        self.statements = statements

    def do(self, *statements: str) -> None:
        self.statements.extend(statements)

    def directive(self, name: str, *clauses: str) -> None:
        self.statements.append(Directive(name, [clause for clause in clauses if clause]))

    @contextmanager
    def under(self, heading: Directive | If | Loop | None) -> Iterator[None]:
        outer, block = self.statements, Block(heading)
        outer.append(block)
        self.statements = block.body
        yield
        self.statements = outer

    def construct(self, name: str, *clauses: str) -> AbstractContextManager[None]:
        return self.under(Directive(name, [clause for clause in clauses if clause]))

    def when(self, condition: str) -> AbstractContextManager[None]:
        return self.under(If(condition))

    def count(self, variable: str, times: int) -> AbstractContextManager[None]:
        return self.under(Loop(variable, "0", "<=", str(times - 1)))

    def reserve(self) -> Code:
        """A place here for statements that are known only later."""
        block = Block()
        self.statements.append(block)
        return Code(block.body)
