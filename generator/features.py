"""What programs must do without: features that a compiler lacks or gets wrong, or that its own runtime does.

Parts ask for a feature by name, with `Site.has`. `NAME@outside` is lacking only outside every parallel region.
"""

from __future__ import annotations

from .compilers import Compiler

NEVER = 1000
GNU, FORTRAN = ("gcc", "gfortran"), ("gfortran", "flang")

# The families, the first version that is known to be right, and the features.
COMPILER_LACKS: list[tuple[tuple[str, ...], int, str]] = [
    # Fortran has no unsigned variables, and its loops include their bound.
    (FORTRAN, NEVER, "c_loops"),
    # Not implemented.
    (GNU, 13, "inoutset all_memory taskwait_nowait"),
    (("clang",), 18, "scope"),
]

# These apply only with --own-runtime.
RUNTIME_LACKS: list[tuple[tuple[str, ...], int, str]] = [
    # monomp promises more than the specification does.
    ((*GNU, "clang", "flang"), NEVER, "busy_fork tasks_at_thread_end far_ahead"),
    (GNU, NEVER, "fork"),
]


def lacking(compiler: Compiler, on_own_runtime: bool) -> set[str]:
    rows = COMPILER_LACKS + RUNTIME_LACKS * on_own_runtime
    return {
        feature
        for families, since, features in rows
        if compiler.family in families and compiler.version < since
        for feature in features.split()
    }
