"""What writing a program has in common in every language."""

from __future__ import annotations

import ast
import re
from abc import ABC, abstractmethod
from collections.abc import Iterable, Iterator
from typing import ClassVar

from .model import Block, Directive, Program, Statement

OPERATORS = {"Add": "+", "Sub": "-", "Mult": "*", "FloorDiv": "/", "Eq": "==", "Lt": "<", "LtE": "<=", "Gt": ">"}
OPERATORS |= {"GtE": ">="}


def indented(lines: Iterable[str]) -> list[str]:
    return [f"    {line}" if line else "" for line in lines]


class Backend(ABC):
    suffix: str
    # By the name of Python's node. An operator with braces is a format.
    operators: ClassVar[dict[str, str]]

    @abstractmethod
    def program(self, program: Program) -> Iterator[str]: ...

    @abstractmethod
    def block(self, block: Block) -> Iterator[str]: ...

    @abstractmethod
    def directive(self, directive: Directive) -> str: ...

    @abstractmethod
    def simple(self, text: str, is_call: bool) -> str: ...

    @abstractmethod
    def call(self, name: str, arguments: list[str]) -> str: ...

    @abstractmethod
    def number(self, value: int | str) -> str: ...

    def source(self, program: Program) -> str:
        return "".join(line.replace("LINE", str(at)) + "\n" for at, line in enumerate(self.program(program), 1))

    def statements(self, statements: list[Statement]) -> Iterator[str]:
        for statement in statements:
            if isinstance(statement, Block):
                yield from self.block(statement) if statement.body or statement.heading else ()
            elif isinstance(statement, Directive):
                yield self.directive(statement)
            else:
                target, _, value = statement.rpartition(" = ")
                yield self.simple(" = ".join(self.expression(side) for side in (target, value) if side), not target)

    def clauses(self, clauses: Iterable[str]) -> list[str]:
        return [re.sub("`(.*?)`", lambda found: self.expression(found[1]), clause) for clause in clauses]

    def expression(self, text: str) -> str:
        return self._node(ast.parse(text, mode="eval").body)

    def _node(self, node: ast.expr) -> str:
        if isinstance(node, ast.Constant):
            return self.number(repr(node.value))
        if isinstance(node, ast.Name):
            return self.number(node.id) if node.id == "LINE" else node.id
        if isinstance(node, ast.Call):
            return self.call(self._node(node.func), [self._node(argument) for argument in node.args])
        if isinstance(node, ast.Subscript):
            return self._apply(node, [node.value, node.slice])
        if isinstance(node, ast.UnaryOp):
            return self._apply(node.op, [node.operand])
        if isinstance(node, ast.BinOp):
            return self._apply(node.op, [node.left, node.right])
        if isinstance(node, ast.Compare):
            return self._apply(node.ops[0], [node.left, *node.comparators])
        assert isinstance(node, ast.BoolOp), ast.dump(node)
        return self._apply(node.op, node.values)

    def _apply(self, operator: ast.AST, operands: list[ast.expr]) -> str:
        spelling = (OPERATORS | self.operators)[type(operator).__name__]
        compound = (ast.UnaryOp, ast.BinOp, ast.BoolOp)
        texts = [f"({self._node(one)})" if isinstance(one, compound) else self._node(one) for one in operands]
        return spelling.format(*texts) if "{" in spelling else f" {spelling} ".join(texts)
