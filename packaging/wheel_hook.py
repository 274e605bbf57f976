"""Builds the program with cargo, and puts it and its library in the wheel. Hatchling runs this.

For another platform, MONOMP_WHEEL_PROGRAM names a program that is already built, and MONOMP_WHEEL_PLATFORM gives the
wheel's tag. If that program cannot run here, MONOMP_WHEEL_LIBDIR gives what its `libdir` prints.
"""

from __future__ import annotations

import json
import os
import shutil
import subprocess
import sysconfig
import tempfile
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

LIBRARY = "libgomp-monomp.so.0"
PLACEHOLDER_LENGTH = 255


class NativeFiles(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        program = Path(os.environ.get("MONOMP_WHEEL_PROGRAM") or build_program(Path(self.root)))
        platform = os.environ.get("MONOMP_WHEEL_PLATFORM") or sysconfig.get_platform()
        build_data["shared_scripts"][str(program)] = program.name
        build_data["pure_python"] = False
        # No extension module, so one wheel serves every Python. auditwheel narrows the platform to a manylinux.
        build_data["tag"] = "py3-none-" + platform.replace("-", "_").replace(".", "_")

        self.cache = tempfile.TemporaryDirectory()
        if version == "editable":
            # The package in the checkout asks the program for its library.
            return
        libdir = Path(os.environ.get("MONOMP_WHEEL_LIBDIR") or self.unpack(program))
        for file in libdir.glob("*.dll") if platform.startswith("win") else self.elf_files(libdir):
            build_data["force_include"][str(file)] = f"monomp/_native/{file.name}"

    def unpack(self, program: Path) -> str:
        environment = {**os.environ, "XDG_CACHE_HOME": self.cache.name, "LOCALAPPDATA": self.cache.name}
        return os.fsdecode(subprocess.check_output([program, "libdir"], env=environment)).rstrip("\n")

    def elf_files(self, libdir: Path) -> list[Path]:
        # auditwheel wants every ELF file to find what it needs, so the template must look beside itself.
        template = Path(self.cache.name, "stub-template")
        placeholder = b"MONOMP_STUB_RUNPATH".ljust(PLACEHOLDER_LENGTH, b"#")
        beside = b"$ORIGIN".ljust(PLACEHOLDER_LENGTH, b"\0")
        template.write_bytes((libdir / template.name).read_bytes().replace(placeholder, beside))
        return [libdir / LIBRARY, template]

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self.cache.cleanup()


def build_program(root: Path) -> Path:
    cargo = os.environ.get("CARGO") or shutil.which("cargo")
    if cargo is None:
        raise SystemExit(
            "Building monomp from source needs Rust's cargo, which is not on PATH. A built wheel does not."
        )
    command = [cargo, "build", "--release", "--locked", "--bin", "monomp", "--message-format=json-render-diagnostics"]
    messages = map(json.loads, subprocess.check_output(command, cwd=root, text=True).splitlines())
    return next(Path(message["executable"]) for message in messages if message.get("executable"))
