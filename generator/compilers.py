"""Finding a compiler, and what it is."""

from __future__ import annotations

import os
import shlex
import shutil
import subprocess
from dataclasses import dataclass

from .backend import Backend
from .c import C, Cxx
from .fortran import Fortran

# Each compiler's language, and the variable that replaces it with a command line, as for the other tests.
KNOWN: dict[str, tuple[Backend, str]] = {
    "gcc": (C(), "MONOMP_TEST_GCC"),
    "g++": (Cxx(), "MONOMP_TEST_GXX"),
    "gfortran": (Fortran(), "MONOMP_TEST_GFORTRAN"),
    "clang": (C(), "MONOMP_TEST_CLANG"),
    "clang++": (Cxx(), "MONOMP_TEST_CLANGXX"),
    "flang": (Fortran(), "MONOMP_TEST_FLANG"),
}


class Unusable(Exception):
    pass


@dataclass(frozen=True)
class Compiler:
    name: str
    command: tuple[str, ...]
    # gcc (with g++), gfortran, clang (with clang++) or flang, and the major version.
    family: str
    version: int

    @classmethod
    def find(cls, name: str) -> Compiler:
        versioned = (f"{name}-{version}" for version in range(49, 8, -1))
        installed = next(filter(shutil.which, [name, *versioned]), name)
        command = shlex.split(os.environ.get(KNOWN[name][1], "")) or [installed]
        try:
            version = int(subprocess.check_output([*command, "-dumpversion"], text=True).split(".")[0])
        except (OSError, ValueError, subprocess.CalledProcessError) as error:
            raise Unusable(f"cannot use {shlex.join(command)}: {error}") from None
        return cls(name, tuple(command), {"g++": "gcc", "clang++": "clang"}.get(name, name), version)

    @property
    def backend(self) -> Backend:
        return KNOWN[self.name][0]

    @property
    def is_gnu(self) -> bool:
        return self.family in ("gcc", "gfortran")

    @property
    def flags(self) -> list[str]:
        flags = {
            "gcc": ["-foffload=disable"],
            "gfortran": ["-foffload=disable", "-ffree-line-length-none"],
            "clang": ["-fopenmp-version=51"],
            "flang": ["-fopenmp-version=52"],
        }
        return ["-fopenmp", "-w", *flags[self.family]]
