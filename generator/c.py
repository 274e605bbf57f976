"""Writes a program in C or C++."""

from __future__ import annotations

from collections.abc import Iterator
from typing import ClassVar

from .backend import Backend, indented
from .model import CELLS, LENGTH, SIGNED, UNSIGNED, Block, Directive, If, Loop, Procedure, Program, is_loop_construct


class C(Backend):
    suffix = ".c"
    operators: ClassVar = {"Mod": "%", "NotEq": "!=", "And": "&&", "Or": "||", "Not": "!{}", "USub": "-{}"}
    operators |= {"Subscript": "{}[{}]"}
    preamble: ClassVar = ['#include "oracle.h"']
    declarations: ClassVar = {
        "array": f"word {{}}[{LENGTH}] = {{{{0}}}}",
        "object": f"word {{}}[{LENGTH}] = {{{{0}}}}",
        "lock": "omp_lock_t {}",
        "nest_lock": "omp_nest_lock_t {}",
        "event": "omp_event_handle_t {}",
        "depend": "omp_depend_t {}",
    }

    def program(self, program: Program) -> Iterator[str]:
        yield from (f"// {program.title}", "#include <omp.h>", *self.preamble, "")
        yield from (f"word cell[{CELLS}], mine;", "#pragma omp threadprivate(mine)", "")
        for procedure in program.procedures:
            yield from self.procedure(procedure)
        yield from ("int main(void) {", f"    {program.procedures[-1].name}();", "    finish();", "}")

    def procedure(self, procedure: Procedure) -> Iterator[str]:
        yield f"void {procedure.name}({', '.join(f'word {name}' for name in procedure.parameters) or 'void'}) {{"
        for name, kind in procedure.variables.items():
            yield f"    {'static ' * procedure.is_static}{self.declarations.get(kind, kind + '_t {}').format(name)};"
        yield from (*indented(self.statements(procedure.body)), "}", "")

    def block(self, block: Block) -> Iterator[str]:
        heading, body, opening = block.heading, self.statements(block.body), "{"
        if isinstance(heading, Directive):
            yield self.directive(heading)
            if is_loop_construct(heading.name) or heading.name == "atomic":
                yield from body
                return
        elif isinstance(heading, If):
            opening = f"if ({self.expression(heading.condition)}) {{"
        elif isinstance(heading, Loop):
            name, sign = heading.variable, "-" if heading.descends else "+"
            first, bound, stride = map(self.expression, (heading.first, heading.bound, heading.stride))
            step = name + 2 * sign if stride == "1" else f"{name} {sign}= {stride}"
            opening = f"for ({name} = {first}; {name} {heading.relation} {bound}; {step}) {{"
        yield from (opening, *indented(body), "}")

    def directive(self, directive: Directive) -> str:
        return " ".join(["#pragma omp", directive.name, *self.clauses(directive.clauses)])

    def simple(self, text: str, is_call: bool) -> str:
        return f"{text};"

    def call(self, name: str, arguments: list[str]) -> str:
        conversion = f"({name}_t)({{}})" if name in SIGNED + UNSIGNED else name + "({})"
        return {"ref": "&{}", "through": "{} + 1"}.get(name, conversion).format(", ".join(arguments))

    def number(self, value: int | str) -> str:
        return str(value)


class Cxx(C):
    suffix = ".cpp"
    preamble: ClassVar = [
        'extern "C" {',
        '#include "oracle.h"',
        "}",
        '#include "object.h"',
        f"#pragma omp declare reduction(+ : Object<{LENGTH}> : omp_out += omp_in)",
    ]
    declarations: ClassVar = C.declarations | {"object": f"Object<{LENGTH}> {{}}"}
