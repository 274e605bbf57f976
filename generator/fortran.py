"""Writes a program in Fortran."""

from __future__ import annotations

import re
from collections.abc import Iterator
from pathlib import Path
from typing import ClassVar

from .backend import Backend, indented
from .model import CELLS, LENGTH, SIGNED, Block, Directive, If, Loop, Procedure, Program

KINDS = dict(zip(SIGNED, "1248"))
KINDS |= {"lock": "omp_lock_kind", "nest_lock": "omp_nest_lock_kind"}
KINDS |= {"event": "omp_event_handle_kind", "depend": "omp_depend_kind"}


def oracle_interface() -> Iterator[str]:
    header = (Path(__file__).parent / "oracle/oracle.h").read_text()
    for result, name, listed in re.findall(r"^(void|word) (\w+)\((.*)\);$", header, re.MULTILINE):
        parameters = re.findall(r"(word|procedure) (\w+)", listed)
        unit = "subroutine" if result == "void" else "integer(8) function"
        heading = f"{unit} {name}({', '.join(parameter for _, parameter in parameters)}) bind(c)"
        declarations = [
            f"integer(8), value :: {parameter}" if kind == "word" else f"import; procedure(body_t) :: {parameter}"
            for kind, parameter in parameters
        ]
        yield "; ".join([heading, *sorted(declarations), "end"])


class Fortran(Backend):
    suffix = ".f90"
    operators: ClassVar = {"Mod": "mod({}, {})", "NotEq": "/=", "And": ".and.", "Or": ".or.", "Not": ".not. {}"}
    operators |= {"USub": "-{}", "Subscript": "{}({})"}

    def program(self, program: Program) -> Iterator[str]:
        yield from (f"! {program.title}", "module generated", "use omp_lib", "implicit none")
        yield from (
            "abstract interface",
            "    subroutine body_t(x) bind(c); integer(8), value :: x; end",
            "end interface",
        )
        yield from ("interface", *indented(oracle_interface()), "end interface")
        yield from (f"integer(8) :: cell(0:{CELLS - 1}), mine", "!$omp threadprivate(mine)", "contains", "")
        for procedure in program.procedures:
            yield from self.procedure(procedure)
        yield from ("end module", "", "use generated", f"call {program.procedures[-1].name}()", "call finish()", "end")

    def procedure(self, procedure: Procedure) -> Iterator[str]:
        arrays = [name for name, kind in procedure.variables.items() if kind not in KINDS]
        scalars = {name: KINDS[kind] for name, kind in procedure.variables.items() if kind in KINDS}
        lines = [f"integer(8), value :: {name}" for name in procedure.parameters]
        lines += [f"integer({kind}){', save' * procedure.is_static} :: {name}" for name, kind in scalars.items()]
        lines += [f"integer(8), allocatable :: {name}(:)" for name in arrays]
        lines += [f"allocate({name}(0:{LENGTH - 1}), source=0_8)" for name in arrays]
        yield f"recursive subroutine {procedure.name}({', '.join(procedure.parameters)}) bind(c)"
        yield from (*indented([*lines, *self.statements(procedure.body)]), "end subroutine", "")

    def block(self, block: Block) -> Iterator[str]:
        heading, body = block.heading, self.statements(block.body)
        if isinstance(heading, Directive):
            # Before OpenMP 5.2 these two clauses go at the end, except on `target`.
            at_end = ("nowait", "copyprivate") if heading.name != "target" else ()
            closing = [clause for clause in heading.clauses if clause.startswith(at_end)]
            yield self.directive(Directive(heading.name, [one for one in heading.clauses if one not in closing]))
            yield from indented(body)
            if heading.name != "section":
                yield self.directive(Directive(f"end {heading.name}", closing))
        elif isinstance(heading, If):
            yield from (f"if ({self.expression(heading.condition)}) then", *indented(body), "end if")
        elif isinstance(heading, Loop):
            assert heading.relation in ("<=", ">="), "a do loop includes its bound"
            first, bound, stride = map(self.expression, (heading.first, heading.bound, heading.stride))
            yield f"do {heading.variable} = {first}, {bound}, {'-' * heading.descends}{stride}"
            yield from (*indented(body), "end do")
        else:
            yield from body

    def directive(self, directive: Directive) -> str:
        text = " ".join(["!$omp", directive.name, *self.clauses(directive.clauses)])
        return re.sub(r"\bfor\b", "do", text).replace("^:", "ieor:").replace("|:", "ior:")

    def simple(self, text: str, is_call: bool) -> str:
        return "call " * is_call + text

    def call(self, name: str, arguments: list[str]) -> str:
        if name.startswith("omp_"):
            # The routines take default integers.
            arguments = [argument.removesuffix("_8") for argument in arguments]
        conversion = f"int({{}}, {KINDS[name]})" if name in SIGNED else name + "({})"
        return {"ref": "{}", "through": "{}"}.get(name, conversion).format(", ".join(arguments))

    def number(self, value: int | str) -> str:
        return f"{value}_8"
