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

from . import _children, _library, _takeover, _workers

_DIRECTORY_PREFIX = "monomp-profile-"
_CHILDREN = "call monomp.include_children() before they start, or start Python with `monomp run --`"


class Profile:
    """What `profile` found. It is empty until the block has ended. A notebook shows it as `--html` does."""

    def __init__(self) -> None:
        self.text: str = ""
        """The report, as `monomp profile` prints it."""
        self.html: str = ""
        """The report, as `monomp profile --html` saves it."""
        self.data: dict[str, Any] = {key: [] for key in ("processes", "regions", "lines", "labels", "advice")}
        """The report, as `monomp profile --json` saves it."""
        self.data["dropped_events"] = 0

    @property
    def regions(self) -> list[dict[str, Any]]:
        """One entry for each parallel region, by process and then by total time."""
        return list(self.data["regions"])

    @property
    def lines(self) -> list[dict[str, Any]]:
        """Likewise for each line of Python that led to a region."""
        return list(self.data["lines"])

    @property
    def labels(self) -> list[dict[str, Any]]:
        """Likewise for each `monomp.label`."""
        return list(self.data["labels"])

    @property
    def advice(self) -> list[str]:
        return [advice["text"] for advice in self.data["advice"]]

    def __str__(self) -> str:
        return self.text

    def _repr_html_(self) -> str | None:
        return self.html.partition("<body>")[2].rpartition("</body>")[0] or None

    def _repr_pretty_(self, printer: Any, _cycle: bool) -> None:
        printer.text(self.text or "The profile is empty until its block has ended.")


@contextlib.contextmanager
def profile(
    json: str | os.PathLike[str] | None = None,
    trace: str | os.PathLike[str] | None = None,
    *,
    html: str | os.PathLike[str] | None = None,
    top: int | None = None,
    quiet: bool = False,
) -> Iterator[Profile]:
    """Profile the parallel regions that run inside the block, on every thread and in every child that runs on monomp.

    At the end the report is printed on stderr, unless `quiet`, with the `top` longest rows of each table. It is saved
    as JSON in `json` and as a page in `html`, and a timeline for Perfetto in `trace`. A file that cannot be written
    raises OSError before the block starts.
    """
    import shutil
    import tempfile

    if top is not None and (type(top) is not int or not 0 < top <= sys.maxsize):
        raise ValueError(f"top must be a positive integer, not {top!r}")
    # Without the program there would be no report, so that too is found out first.
    _library.program()
    names = {"json": json, "html": html, "trace": trace}
    paths = {kind: _writable(name) for kind, name in names.items() if name is not None}
    if len(set(paths.values())) < len(paths):
        raise ValueError("json, html and trace must name different files")
    _takeover.warn_if_late("profile", 3)
    result, owner = Profile(), os.getpid()
    directory = Path(tempfile.mkdtemp(prefix=_DIRECTORY_PREFIX)).absolute()
    # With the slash, a child that outlives the directory makes no file in its place.
    destination = (_workers.VARIABLES["trace" in paths], f"{directory}/")
    try:
        if not _start(*destination):
            warnings.warn("monomp is already taking a profile, and this block is part of it", RuntimeWarning, 3)
            yield result
            return
        try:
            with _workers.included(*destination):
                yield result
        finally:
            _workers.stop_recording()
            # A child that was forked inside the block leaves the report to its parent.
            if os.getpid() == owner:
                _report(result, directory, paths, top)
                if not quiet:
                    print(result, end="", file=sys.stderr)
    finally:
        if os.getpid() == owner:
            shutil.rmtree(directory, ignore_errors=True)


def is_own_variable(name: str, value: str) -> bool:
    """Whether `profile` set this variable, for the children of its block."""
    return name in _workers.VARIABLES and Path(value).name.startswith(_DIRECTORY_PREFIX)


def _writable(name: str | os.PathLike[str]) -> Path:
    """The path, made proof against a change of directory. The file is left as it was."""
    path = Path(name).absolute()
    existed = os.path.lexists(path)
    path.open("a").close()
    if not existed:
        # MPI's ranks all try the same name.
        path.unlink(missing_ok=True)
    return path


def _start(variable: str, directory: str) -> bool:
    """False if a profile is already being taken."""
    values = {name: os.environ.get(name, "") for name in _workers.VARIABLES}
    # A worker may have outlived the block that it was recording for.
    if any(is_own_variable(name, value) and not os.path.isdir(value) for name, value in values.items()):
        _workers.stop_recording()
    elif any(values.values()):
        return False
    error = _workers.start_recording(variable, directory)
    if error not in (0, errno.EBUSY):
        raise OSError(error, os.strerror(error), directory)
    return not error


def _sources_in_no_file() -> dict[str, str]:
    """A notebook's cells, which it keeps where tracebacks look."""
    import linecache

    entries = {name: entry for name, entry in linecache.cache.copy().items() if not os.path.exists(name)}
    return {name: "".join(entry[2]) for name, entry in entries.items() if len(entry) > 2}


def _note(result: Profile) -> str | None:
    """Why the report may lack what the user was looking for."""
    if reason := _takeover.lateness():
        return reason
    if lacking := sum(_children.any_lacks_monomp([pid]) for pid in _workers.running()):
        return f"Workers that do not run on monomp are left out ({lacking} of them). To include them, {_CHILDREN}."
    if not result.regions:
        return f"Work that is small, or not OpenMP's, opens no region. If child processes do the work, {_CHILDREN}."
    return None


def _own_file(path: Path, result: Profile) -> Path:
    """Each of MPI's ranks has its own, named as `monomp profile` would."""
    rank = next((process["rank"] for process in result.data["processes"] if process["pid"] == os.getpid()), None)
    is_shared = path.parent in (Path("/dev"), Path("/dev/fd")) or (path.exists() and not path.is_file())
    return path if rank is None or is_shared else path.with_name(f"{path.stem}.rank{rank}{path.suffix}")


def _report(result: Profile, directory: Path, paths: dict[str, Path], top: int | None) -> None:
    """A failure is only a warning: the block's work is done, or its own exception is on its way."""
    import json
    import subprocess

    saved = {kind: directory / f"report.{kind}" for kind in {"json", "html", *paths}}
    command: list[str | Path] = [_library.program(), "profile", "--read", directory, "--sources", directory / "sources"]
    command += [f"--{kind}={path}" for kind, path in saved.items()] + ([f"--top={top}"] if top else [])
    try:
        (directory / "sources").write_text(json.dumps(_sources_in_no_file(), ensure_ascii=False), "utf-8", "replace")
        finished = subprocess.run(command, capture_output=True, encoding="utf-8", errors="replace", check=False)
        result.text = finished.stdout
        if finished.stderr:
            warnings.warn(finished.stderr.strip(), RuntimeWarning, 4)
        result.data = json.loads(saved["json"].read_bytes())
        result.html = saved["html"].read_text(encoding="utf-8")
        if note := _note(result):
            import html

            result.text += f"\n{note}\n"
            result.html = result.html.replace("</body>", f"<p>{html.escape(note)}</p>\n</body>")
            saved["html"].write_text(result.html, encoding="utf-8")
        for kind, path in paths.items():
            _own_file(path, result).write_bytes(saved[kind].read_bytes())
    except OSError as error:
        warnings.warn(f"monomp could not save the profile: {error}", RuntimeWarning, 4)
