"""Lists the OpenMP runtimes, and other libraries, that this process has loaded."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator
from typing import NamedTuple

FILE_NAME = "libgomp-monomp.so.0"
PROGRAM_NAME = "monomp"
# Every runtime starts regions through one of these, whatever its file is called.
_ENTRY_POINTS = ("GOMP_parallel_start", "__kmpc_fork_call")

# `monomp run` preloads this, which has monomp's own routines and no others.
LAUNCHERS_LIBRARY = "/monomp-preload.so"


class Runtime(NamedTuple):
    path: str
    library: ctypes.CDLL
    is_monomp: bool


class _LinkMap(ctypes.Structure):
    """The public head of the loader's record of one object."""

    _fields_ = (
        ("base", ctypes.c_void_p),
        ("name", ctypes.c_char_p),
        ("dynamic", ctypes.c_void_p),
        ("next", ctypes.c_void_p),
    )


class _AddressInfo(ctypes.Structure):
    """Dl_info."""

    _fields_ = (
        ("file", ctypes.c_char_p),
        ("base", ctypes.c_void_p),
        ("symbol", ctypes.c_char_p),
        ("address", ctypes.c_void_p),
    )


def runtimes() -> list[Runtime]:
    """Each loaded object that defines a runtime's entry points, in the order of loading."""
    found: dict[str, Runtime] = {}
    for name in _loaded_names():
        library = _reopen(name)
        if library is None:
            continue
        # The search covers the object's dependencies too, so ask who holds the answer.
        owner = _owner(library, _ENTRY_POINTS)
        _close(library)
        if owner is None or owner in found:
            continue
        runtime = _reopen(owner) or ctypes.CDLL(None)
        found[owner] = Runtime(os.path.realpath(owner), runtime, _owner(runtime, ("monomp_version",)) == owner)
    return list(found.values())


def definitions(symbols: list[str]) -> Iterator[tuple[str, ctypes.CDLL, str]]:
    """The file, the object and the symbol, wherever a loaded object itself defines one. It is open until the next."""
    for name in _loaded_names():
        library = _reopen(name)
        if library is None:
            continue
        try:
            for symbol in symbols:
                owner = _owner(library, (symbol,))
                if name and owner == name:
                    yield name, library, symbol
                # The program has no name in the list, and its handle searches the whole global scope.
                elif not name and owner is not None and owner not in _loaded_names():
                    yield "/proc/self/exe", library, symbol
        finally:
            _close(library)


def monomp_is_in_charge() -> bool:
    """Whether a library that is loaded now gets monomp: from the launcher, or as the global scope's first runtime."""
    scope = ctypes.CDLL(None)
    monomp = _owner(scope, ("monomp_version",))
    if monomp is not None and monomp.endswith(LAUNCHERS_LIBRARY):
        # This loads the runtime. Its name is known only to the audit library, which a parent may have removed.
        scope.monomp_version()
        return _reopen(FILE_NAME) is not None
    return monomp is not None and monomp == _owner(scope, _ENTRY_POINTS)


def open_in_charge() -> ctypes.CDLL:
    """The library, once `monomp_is_in_charge`."""
    return ctypes.CDLL(None)


def _loaded_names() -> list[str]:
    """Walks the loader's list: dl_iterate_phdr can deadlock, as it asks for the GIL under the loader's lock."""
    names = []
    # A handle is the address of the object's record, and the program's comes first.
    address = ctypes.CDLL(None)._handle
    while address:
        record = _LinkMap.from_address(address)
        names.append(os.fsdecode(record.name or b""))
        address = record.next
    return names


def _reopen(name: str) -> ctypes.CDLL | None:
    try:
        return ctypes.CDLL(name or None, os.RTLD_NOLOAD)
    except OSError:
        return None


def _close(library: ctypes.CDLL) -> None:
    """Otherwise whoever opened the object could no longer unload it."""
    ctypes.CDLL(None).dlclose(ctypes.c_void_p(library._handle))


def _owner(library: ctypes.CDLL, symbols: tuple[str, ...]) -> str | None:
    """The file that defines the first of `symbols` that `library` can see."""
    for symbol in symbols:
        try:
            function = library[symbol]
        except AttributeError:
            continue
        where = _AddressInfo()
        if ctypes.CDLL(None).dladdr(function, ctypes.byref(where)) and where.file:
            return os.fsdecode(where.file)
    return None
