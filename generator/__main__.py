"""Makes a self-checking OpenMP program from each seed, builds it with each compiler, and runs it under seeded settings.

A program that fails is kept, with a script that repeats it. The exit status is 1 if any failed, and 2 if none could be
tried. MONOMP_TEST_GCC, _GXX, _GFORTRAN, _CLANG, _CLANGXX and _FLANG each replace a compiler with a command line, and
MONOMP_TEST_LINK=monomp links against the library directory. docs/testing.md has more.
"""

from __future__ import annotations

import argparse
import os
import re
import shlex
import sys
import tempfile
from collections import Counter
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

from .compilers import KNOWN, Compiler, Unusable
from .trial import Bench, Failure, Trial


def seeds(text: str) -> range:
    first, _, last = text.partition("-")
    return range(int(first), int(last or first) + 1)


def positive(text: str) -> int:
    if int(text) < 1:
        raise ValueError(text)
    return int(text)


def parse() -> argparse.Namespace:
    parser = argparse.ArgumentParser("scripts/generate", description=__doc__)
    add, runtime = parser.add_argument, parser.add_mutually_exclusive_group(required=True).add_argument
    add("compilers", nargs="*", metavar="COMPILER", help=f"{', '.join(KNOWN)}; default: all but flang")
    add("--seeds", type=seeds, default="1-1000", metavar="FIRST[-LAST]", help="default: %(default)s")
    runtime("--lib-dir", type=Path, metavar="DIR", help="holds the runtime to test; default: the release build's")
    runtime("--own-runtime", action="store_true", help="test the generator itself, on each compiler's own runtime")
    runtime("--print", action="store_true", help="print the programs, and build nothing")
    add("--runs", type=positive, default=4, metavar="N", help="settings to run each under; default: %(default)s")
    add("--limit", type=positive, default=60, metavar="SECONDS", help="for each run; default: %(default)s")
    add("--jobs", type=positive, default=1, metavar="N", help="programs at a time; default: %(default)s")
    add("--reduce", type=positive, metavar="TRIES", help="cut failing programs down, with this many runs for each step")
    add(
        "--keep",
        type=Path,
        default="target/failed-programs",
        metavar="DIR",
        help="where failures go; default: %(default)s",
    )
    add("--cache", type=Path, metavar="DIR", help="keep the built programs here, to try them on another build")
    options = parser.parse_args()
    if unknown := set(options.compilers) - set(KNOWN):
        parser.error(f"no compiler is named {', '.join(sorted(unknown))}")
    if not options.seeds:
        parser.error("--seeds names no seed")
    if options.lib_dir and not (options.lib_dir / "libgomp.so.1").exists():
        parser.error(f"{options.lib_dir} has no libgomp.so.1")
    return options


def report(trial: Trial, failure: Failure, options: argparse.Namespace) -> str:
    compiler = trial.compiler
    directory = options.keep / f"{compiler.name}-{compiler.version}-{trial.seed}"
    trial.keep(failure, directory)
    lines, source = failure.details.splitlines()[:8], failure.source.splitlines()
    lines += [source[int(at) - 1].strip() for at in re.findall(r"^line ([1-9]\d*):", failure.details, re.MULTILINE)[:1]]
    variables = [
        f"{name}={shlex.quote(os.environ[name])}"
        for name in (KNOWN[compiler.name][1], "MONOMP_TEST_LINK")
        if name in os.environ
    ]
    runtime = ["--lib-dir", str(trial.bench.libdir)] if trial.bench.libdir else ["--own-runtime"]
    again = ["scripts/generate", compiler.name, "--seeds", str(trial.seed), "--runs", str(options.runs), *runtime]
    lines.append(f"repeat it: {shlex.quote(str(directory / 'repeat'))}")
    lines += [f"cut it down: {' '.join([*variables, shlex.join(again)])} --reduce 5"] * (not options.reduce)
    return "\n    ".join([f"{compiler.name} {compiler.version}, seed {trial.seed}: {failure.ending}", *lines])


def main(options: argparse.Namespace, builds: Path) -> int:
    compilers = [Compiler.find(name) for name in options.compilers or [name for name in KNOWN if name != "flang"]]
    libdir = options.lib_dir and options.lib_dir.resolve()
    bench = Bench(libdir, builds, bool(options.cache), options.runs, options.limit)
    trials = [Trial(bench, compiler, seed) for seed in options.seeds for compiler in compilers]
    if options.print:
        print(*(trial.source() for trial in trials), sep="", end="")
        return 0
    bench.build_oracle()

    def passes(trial: Trial) -> bool:
        if failure := trial.attempt(range(options.runs)):
            print(
                report(trial, trial.reduce(failure, options.reduce) if options.reduce else failure, options), flush=True
            )
        return not failure

    pool = ThreadPoolExecutor(options.jobs)
    try:
        passed = Counter(trial.compiler for trial, has_passed in zip(trials, pool.map(passes, trials)) if has_passed)
    finally:
        pool.shutdown(cancel_futures=True)
    for compiler in compilers:
        print(f"{compiler.name} {compiler.version}: {passed[compiler]} of {len(options.seeds)} programs passed")
    return int(sum(passed.values()) < len(trials))


if __name__ == "__main__":
    arguments = parse()
    try:
        with tempfile.TemporaryDirectory() as scratch:
            (arguments.cache or Path(scratch)).mkdir(parents=True, exist_ok=True)
            sys.exit(main(arguments, (arguments.cache or Path(scratch)).resolve()))
    except (Unusable, OSError) as error:
        print(f"scripts/generate: {error}", file=sys.stderr)
        sys.exit(2)
