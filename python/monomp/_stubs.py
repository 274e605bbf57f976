"""Takes the names of the other runtimes, so that the loader never searches for them.

A stub is a library with no code, which has such a name as its soname and depends on monomp.
"""

from __future__ import annotations

import contextlib
import ctypes
import os
import re
import sys
import tempfile

from . import _library
from ._names import PEER_NAMES, PEER_STEMS

# auditwheel adds a hash to the name of each library that it bundles.
_BUNDLED_NAME = re.compile(f"({'|'.join(PEER_STEMS)})" + r"(-[0-9a-f]{6,})*\.so(\.\d+)*")
_PLACEHOLDER_LENGTH = 255


def claim_names() -> None:
    """If no stub can be loaded here, other runtimes will be mapped, but their calls still bind to monomp."""
    template = (_library.directory() / "stub-template").read_bytes()
    names = sorted({*PEER_NAMES, *_bundled_names()})
    try:
        _load_from_files(template, names)
    except OSError:
        # No temporary directory is writable, or it is mounted noexec.
        with contextlib.suppress(OSError):
            _load_from_memory(template, names)


def _bundled_names() -> set[str]:
    """The names of the runtimes that the wheels on sys.path carry."""
    names: set[str] = set()
    for top in (entry or "." for entry in sys.path if isinstance(entry, str)):
        entries = _listing(top)
        places = [entry for entry in entries if entry.endswith(".libs")]
        if any(entry.endswith(".dist-info") for entry in entries):
            places += [f"{entry}/{inner}" for entry in entries if entry.isidentifier() for inner in ("lib", ".libs")]
        for place in places:
            names.update(filter(_BUNDLED_NAME.fullmatch, _listing(os.path.join(top, place))))
    return names


def _listing(directory: str) -> list[str]:
    try:
        return os.listdir(directory)
    except OSError:
        return []


def _stub(template: bytes, soname: str, runpath: str) -> bytes:
    def field(text: str, padding: bytes = b"\0") -> bytes:
        return text.encode().ljust(_PLACEHOLDER_LENGTH, padding)

    # In a wheel, the placeholder for the search path is already $ORIGIN.
    template = template.replace(field("MONOMP_STUB_RUNPATH", b"#"), field("$ORIGIN"))
    return template.replace(field("MONOMP_STUB_SONAME", b"#"), field(soname)).replace(field("$ORIGIN"), field(runpath))


def _load_from_files(template: bytes, names: list[str]) -> None:
    with tempfile.TemporaryDirectory(prefix="monomp-") as directory:
        os.symlink(_library.directory() / _library.FILE_NAME, os.path.join(directory, _library.FILE_NAME))
        for name in names:
            # threadpoolctl would count a file that is named like a runtime.
            path = os.path.join(directory, f"as-{name}")
            with open(path, "wb") as file:
                file.write(_stub(template, name, "$ORIGIN"))
            ctypes.CDLL(path)


def _load_from_memory(template: bytes, names: list[str]) -> None:
    """The descriptors stay open: the loader remembers each path, and would take a later file there for the stub."""
    libc = ctypes.CDLL(None)
    if not hasattr(libc, "memfd_create"):
        return
    close_on_exec = 1
    directory = os.open(_library.directory(), os.O_PATH)
    for name in names:
        descriptor = libc.memfd_create(f"as-{name}".encode(), close_on_exec)
        os.write(descriptor, _stub(template, name, f"/proc/self/fd/{directory}"))
        ctypes.CDLL(f"/proc/self/fd/{descriptor}")
