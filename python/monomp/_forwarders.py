"""Takes the names of the other runtimes on Windows, where an import is bound to a loaded DLL of the same name.

`monomp run` imports this file by itself, so it uses nothing else in the package.
"""

from __future__ import annotations

import contextlib
import ctypes
import functools
import os
import re
import sys
import zlib
from typing import Any

FILE_NAME = "libgomp-monomp-0.dll"
_VCOMP, _LIBOMP = "vcomp140.dll", "libomp.dll"
USUAL_NAMES = (_VCOMP, _LIBOMP, "libiomp5md.dll", "libomp140.x86_64.dll", "libgomp-1.dll")
# Under `monomp run` a process may have two copies of this module.
_DIVERTED = "diverts_to_monomp"
# delvewheel adds a hash to the name of most libraries that it bundles.
_RUNTIME_NAME = re.compile(r"(vcomp\d*d?|libiomp5md|libomp(140d?\.x86_64)?|libgomp(_64)?-1)(-[0-9a-f]{6,})?\.dll")


def loaded_handle(name: str) -> int | None:
    """The first DLL of this name that the process has."""
    find = ctypes.CDLL("kernel32.dll").GetModuleHandleW
    find.argtypes, find.restype = (ctypes.c_wchar_p,), ctypes.c_void_p
    handle: int | None = find(name)
    return handle


def claim_names(directory: str) -> None:
    """`directory` holds the library, and its forwarders under the usual names."""
    if loaded_handle(FILE_NAME) is None:
        # The variable tells monomp that no library has asked for it yet, so the settings may still change.
        os.putenv("_MONOMP_LOADED_AHEAD", "1")
        try:
            ctypes.CDLL(os.path.join(directory, FILE_NAME))
        finally:
            os.unsetenv("_MONOMP_LOADED_AHEAD")
    _claim(directory, {*USUAL_NAMES, *_bundled_names()})
    if not hasattr(ctypes.CDLL.__init__, _DIVERTED):
        _divert_paths(directory)
        _follow_added_directories(directory)


def _claim(directory: str, names: set[str]) -> None:
    for name in sorted(names):
        if loaded_handle(name) is None:
            ctypes.CDLL(_forwarder(directory, name))


def _forwarder(directory: str, name: str) -> str:
    """A loaded DLL cannot be deleted, so a forwarder with an unusual name stays in the user's folder."""
    if os.path.exists(path := os.path.join(directory, name)):
        return path
    import tempfile

    with open(os.path.join(directory, _VCOMP if name.startswith("vcomp") else _LIBOMP), "rb") as template:
        contents = template.read()
    base = os.environ.get("LOCALAPPDATA") or tempfile.gettempdir()
    folder = os.path.join(base, "monomp", f"names-{zlib.crc32(contents):08x}")
    if not os.path.exists(path := os.path.join(folder, name)):
        os.makedirs(folder, exist_ok=True)
        with tempfile.NamedTemporaryFile(dir=folder, delete=False) as draft:
            draft.write(contents)
        try:
            os.rename(draft.name, path)
        except FileExistsError:
            os.remove(draft.name)
    return path


def _bundled_names() -> set[str]:
    """The names of the runtimes that the wheels on sys.path carry."""
    names: set[str] = set()
    for top in (entry or "." for entry in sys.path if isinstance(entry, str)):
        for entry in _listing(top):
            if entry.endswith(".libs"):
                names |= _runtimes_in(os.path.join(top, entry))
    return names


def _runtimes_in(directory: str) -> set[str]:
    return set(filter(_RUNTIME_NAME.fullmatch, map(str.lower, _listing(directory))))


def _listing(directory: str) -> list[str]:
    with contextlib.suppress(OSError):
        return os.listdir(directory)
    return []


def _divert_paths(directory: str) -> None:
    """A full path loads a second DLL of the same name, and scikit-learn and others give one to ctypes."""
    original = ctypes.CDLL.__init__

    @functools.wraps(original)
    def diverted(self: ctypes.CDLL, name: Any, *options: Any, **named: Any) -> None:
        is_opening = isinstance(name, (str, os.PathLike)) and len(options) < 2 and named.get("handle") is None
        base = os.path.basename(name).lower() if is_opening else ""
        if _RUNTIME_NAME.fullmatch(base) and os.path.exists(name):
            name = base if loaded_handle(base) else _forwarder(directory, base)
        original(self, name, *options, **named)

    setattr(diverted, _DIVERTED, True)
    ctypes.CDLL.__init__ = diverted  # type: ignore[method-assign]


def _follow_added_directories(directory: str) -> None:
    """A wheel that is installed later, or put on sys.path later, adds its folder of DLLs before it loads any."""
    original = vars(os)["add_dll_directory"]

    @functools.wraps(original)
    def following(path: Any) -> Any:
        added = original(path)
        # The package must still load, on its own runtime, if no forwarder can be written.
        with contextlib.suppress(OSError):
            _claim(directory, _runtimes_in(os.fsdecode(path)))
        return added

    vars(os)["add_dll_directory"] = following
