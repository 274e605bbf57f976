"""Profiles of one block of code."""

from __future__ import annotations

import contextlib
import errno
import os
import sys
import warnings
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from . import _library, _takeover

_VARIABLES = ("MONOMP_PROFILE", "MONOMP_TRACE")
_DIRECTORY_PREFIX = "monomp-profile-"


class Profile:
    """What `profile` found. It is empty until the block has ended."""

    def __init__(self) -> None:
        self.text: str = ""
        """The report, as `monomp profile` prints it."""
        self.data: dict[str, Any] = {"processes": [], "regions": [], "advice": [], "dropped_events": 0}
        """The report, as `monomp profile --json` saves it."""

    @property
    def regions(self) -> list[dict[str, Any]]:
        """One entry for each parallel region, by process and then by total time."""
        return list(self.data["regions"])

    @property
    def advice(self) -> list[str]:
        return [advice["text"] for advice in self.data["advice"]]

    def __str__(self) -> str:
        return self.text


@contextlib.contextmanager
def profile(
    json: str | os.PathLike[str] | None = None, trace: str | os.PathLike[str] | None = None, *, quiet: bool = False
) -> Iterator[Profile]:
    """Profile the parallel regions that run inside the block, on every thread and in every child process.

    At the end the report is printed on stderr, unless `quiet`. It is saved as JSON in `json`, and a timeline for
    Perfetto in `trace`. A file that cannot be written raises OSError before the block starts.
    """
    import shutil
    import tempfile

    # Without the program there would be no report, so that too is found out first.
    _library.program()
    json_path, trace_path = _writable(json), _writable(trace)
    _takeover.warn_if_late("profile", 3)
    result, owner = Profile(), os.getpid()
    directory = Path(tempfile.mkdtemp(prefix=_DIRECTORY_PREFIX)).absolute()
    try:
        if not _start(directory, trace_path is not None):
            warnings.warn("monomp is already taking a profile, and this block is part of it", RuntimeWarning, 3)
            yield result
            return
        try:
            yield result
        finally:
            _stop()
            # A child that was forked inside the block leaves the report to its parent.
            if os.getpid() == owner:
                _report(result, directory, json_path, trace_path)
                if not quiet:
                    print(result, end="", file=sys.stderr)
    finally:
        if os.getpid() == owner:
            shutil.rmtree(directory, ignore_errors=True)


def is_own_variable(name: str, value: str) -> bool:
    """Whether `profile` set this variable, for the children of its block."""
    return name in _VARIABLES and os.path.basename(value).startswith(_DIRECTORY_PREFIX)


def _writable(name: str | os.PathLike[str] | None) -> Path | None:
    """The path, made proof against a change of directory. The file is left as it was."""
    if name is None:
        return None
    path = Path(name).absolute()
    existed = os.path.lexists(path)
    path.open("a").close()
    if not existed:
        path.unlink()
    return path


def _start(directory: Path, timeline: bool) -> bool:
    """False if a profile is already being taken."""
    if any(os.environ.get(name) for name in _VARIABLES):
        return False
    path = os.fsencode(directory)
    error = _library.load().monomp_profile_start(path, path if timeline else None)
    if error == errno.EBUSY:
        return False
    if error:
        raise OSError(error, os.strerror(error), str(directory))
    # For the children that call exec.
    os.environ[_VARIABLES[timeline]] = str(directory)
    return True


def _stop() -> None:
    _library.load().monomp_profile_stop()
    for name in _VARIABLES:
        os.environ.pop(name, None)


def _report(result: Profile, directory: Path, json_path: Path | None, trace_path: Path | None) -> None:
    """A failure is only a warning: the block's work is done, or its own exception is on its way."""
    import json
    import subprocess

    saved = directory / "report.json"
    command: list[str | Path] = [_library.program(), "profile", "--read", directory, "--json", saved]
    if trace_path:
        command += ["--trace", trace_path]
    try:
        finished = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        result.text = finished.stdout
        if finished.stderr:
            warnings.warn(finished.stderr.strip(), RuntimeWarning, 4)
        text = saved.read_bytes()
        result.data = json.loads(text)
        if json_path:
            json_path.write_bytes(text)
    except OSError as error:
        warnings.warn(f"monomp could not save the profile: {error}", RuntimeWarning, 4)
