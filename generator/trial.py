"""Building one seed's program, running it, and cutting it down when it fails."""

from __future__ import annotations

import contextlib
import hashlib
import os
import re
import shlex
import shutil
import signal
import subprocess
import tempfile
from collections.abc import Collection, Mapping, Sequence
from dataclasses import dataclass, replace
from pathlib import Path

from . import site
from .compilers import Compiler, Unusable
from .dice import Dice
from .features import lacking
from .parts import compose
from .settings import settings

ORACLE = Path(__file__).resolve().parent / "oracle"
BUILD_LIMIT_S = 300
NOT_INHERITED = ("OMP_", "GOMP_", "KMP_", "LIBOMP_", "MONOMP_", "LD_")


def execute(command: Sequence[str], directory: Path, limit: float, added: Mapping[str, str]) -> tuple[str, str, str]:
    """How the command failed, if it did, and its two streams. Whatever it started ends with it."""
    environment = {name: value for name, value in os.environ.items() if not name.startswith(NOT_INHERITED)}
    with tempfile.TemporaryFile("w+", errors="replace") as out, tempfile.TemporaryFile("w+", errors="replace") as err:
        process = subprocess.Popen(
            command, cwd=directory, env={**environment, **added}, stdout=out, stderr=err, start_new_session=True
        )
        try:
            status = process.wait(limit)
            ending = f"ended by {signal.Signals(-status).name}" if status < 0 else f"status {status}" * (status > 0)
        except subprocess.TimeoutExpired:
            ending = "still running at the time limit"
        finally:
            with contextlib.suppress(ProcessLookupError):
                os.killpg(process.pid, signal.SIGKILL)
            process.wait()
        out.seek(0)
        err.seek(0)
        return ending, out.read(), err.read()


@dataclass(frozen=True)
class Failure:
    ending: str
    details: str
    source: str
    # The run that failed, or None if the program did not build.
    run: int | None = None


@dataclass(frozen=True)
class Bench:
    """What is the same for every trial."""

    # None stands for each compiler's own runtime.
    libdir: Path | None
    # Holds the oracle's objects, and the programs if they are kept.
    builds: Path
    keeps_builds: bool
    runs: int
    limit: float

    def build_oracle(self) -> None:
        command = [*Compiler.find("gcc").command, "-O1", "-g", "-fPIC", "-r", "-o", "oracle.o"]
        ending, _, complaint = execute(
            [*command, *map(str, sorted(ORACLE.glob("*.c")))], self.builds, BUILD_LIMIT_S, {}
        )
        if ending:
            raise Unusable(f"cannot build the oracle: {complaint}")


@dataclass(frozen=True)
class Trial:
    bench: Bench
    compiler: Compiler
    seed: int
    omitted: Collection[site.Path] = ()

    def draft(self) -> site.Draft:
        return compose(self.seed, lacking(self.compiler, self.bench.libdir is None), self.omitted)

    def source(self) -> str:
        return self.compiler.backend.source(self.draft().program)

    @property
    def file_name(self) -> str:
        return "program" + self.compiler.backend.suffix

    def build_command(self) -> list[str]:
        # Optimising takes most of the time, and changes few of the calls to the runtime.
        level = Dice(f"{self.seed} optimisation").pick("-O0", "-O0", "-O0", "-O2")
        # LD_LIBRARY_PATH must beat any run path that the compiler adds.
        linking = ["-pthread", "-ldl", "-lm", "-Wl,--enable-new-dtags"]
        if self.bench.libdir and os.environ.get("MONOMP_TEST_LINK") == "monomp":
            linking.append(f"-L{self.bench.libdir}")
        files = [f"-I{ORACLE}", self.file_name, "oracle.o"]
        return [*self.compiler.command, *self.compiler.flags, level, *files, *linking, "-o", "program"]

    def environment(self, run: int) -> dict[str, str]:
        if self.bench.libdir:
            return settings(self.seed, run) | {"LD_LIBRARY_PATH": str(self.bench.libdir)}
        # The other runtimes' threads would spin for minutes in teams that are larger than the machine.
        return settings(self.seed, run) | {"OMP_WAIT_POLICY": "passive"}

    def build(self, source: str, directory: Path) -> Failure | None:
        oracle, command = self.bench.builds / "oracle.o", self.build_command()
        (directory / self.file_name).write_text(source)
        shutil.copy(oracle, directory)
        headers = [header.read_bytes() for header in sorted(ORACLE.glob("*.h"))]
        inputs = repr((source, command, self.compiler.version, headers)).encode() + oracle.read_bytes()
        cached = self.bench.builds / hashlib.sha256(inputs).hexdigest()
        if cached.exists():
            shutil.copy(cached, directory / "program")
            return None
        ending, _, complaint = execute(command, directory, BUILD_LIMIT_S, {})
        if ending:
            # flang warns of deprecated clauses, and a compiler that crashes prints its stack.
            errors = re.findall(r"^.*(?:error|Running pass|ld:|undefined).*$", complaint, re.MULTILINE)
            return Failure("did not build", "\n".join(errors) or complaint, source)
        if self.bench.keeps_builds:
            shutil.copy(directory / "program", cached.with_suffix(".partial"))
            cached.with_suffix(".partial").rename(cached)
        return None

    def attempt(self, runs: Sequence[int]) -> Failure | None:
        source, libdir = self.source(), self.bench.libdir
        with tempfile.TemporaryDirectory() as scratch:
            if failure := self.build(source, Path(scratch)):
                return failure
            for run in runs:
                ending, printed, complaint = execute(
                    ["./program"], Path(scratch), self.bench.limit, self.environment(run)
                )
                runtime = printed.strip()
                if not ending and (not runtime or (libdir and Path(runtime).parent != libdir)):
                    ending = f"ran on {runtime}" if runtime else "ended early"
                # The other runtimes warn of settings that they do not like.
                if ending or (complaint and libdir):
                    return Failure(ending or "wrote to stderr", complaint, source, run)
        return None

    def reduce(self, failure: Failure, tries: int) -> Failure:
        """Leaves out each part in turn, outermost first, and keeps it out if the program still fails in that way."""
        trial = replace(self, bench=replace(self.bench, keeps_builds=False))
        for path in sorted(self.draft().paths, key=len):
            if path in trial.draft().paths:
                smaller = replace(trial, omitted=[*trial.omitted, path])
                again = smaller.attempt([] if failure.run is None else [failure.run] * tries)
                if again and again.ending == failure.ending:
                    trial, failure = smaller, again
        return failure

    def keep(self, failure: Failure, directory: Path) -> None:
        """Leaves the program, and a script that builds it and runs it as it failed."""
        directory.mkdir(parents=True, exist_ok=True)
        (directory / self.file_name).write_text(failure.source)
        shutil.copy(self.bench.builds / "oracle.o", directory)
        variables = [f"{name}={value}" for name, value in self.environment(failure.run or 0).items()]
        lines = ["#!/bin/sh -e", "# Arguments, such as a debugger, go before the program.", 'cd "$(dirname "$0")"']
        lines += [shlex.join([*self.build_command(), "-g"]), f'exec env {shlex.join(variables)} "$@" ./program']
        (directory / "repeat").write_text("\n".join(lines) + "\n")
        (directory / "repeat").chmod(0o755)
