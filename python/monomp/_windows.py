"""Lists the OpenMP runtimes, and other DLLs, that this process has loaded on Windows."""

from __future__ import annotations

import ctypes
import os
from collections.abc import Iterator

from . import _forwarders
from ._mapped import Runtime

FILE_NAME = _forwarders.FILE_NAME
PROGRAM_NAME = "monomp.exe"
# Every runtime starts regions through one of these, whatever its file is called.
_ENTRY_POINTS = ("GOMP_parallel_start", "__kmpc_fork_call", "_vcomp_fork")
_MOST_MODULES = 1 << 14
_LONGEST_PATH = 1 << 15
# GET_MODULE_HANDLE_EX_FLAG_FROM_ADDRESS and GET_MODULE_HANDLE_EX_FLAG_UNCHANGED_REFCOUNT.
_BY_ADDRESS = 6
_THIS_PROCESS = ctypes.c_void_p(-1)

_kernel = ctypes.CDLL("kernel32.dll")


def runtimes() -> list[Runtime]:
    """Each loaded DLL that has the code of a runtime's entry points, in the order of loading."""
    found = {path: library for path, library, _ in definitions(list(_ENTRY_POINTS))}
    return [Runtime(path, library, hasattr(library, "monomp_version")) for path, library in found.items()]


def definitions(symbols: list[str]) -> Iterator[tuple[str, ctypes.CDLL, str]]:
    """The file, the DLL and the symbol, wherever a loaded DLL defines one itself, and does not forward it."""
    handles, size = (ctypes.c_void_p * _MOST_MODULES)(), ctypes.c_uint()
    _kernel.K32EnumProcessModules(_THIS_PROCESS, handles, ctypes.sizeof(handles), ctypes.byref(size))
    path = ctypes.create_unicode_buffer(_LONGEST_PATH)
    for handle in handles[: size.value // ctypes.sizeof(ctypes.c_void_p)]:
        if _kernel.GetModuleFileNameW(ctypes.c_void_p(handle), path, len(path)):
            library = ctypes.CDLL(path.value, handle=handle)
            for symbol in symbols:
                if _owner(library, symbol) == handle:
                    yield os.path.realpath(path.value), library, symbol


def monomp_is_in_charge() -> bool:
    """Whether each of the usual runtimes' names that is taken leads to monomp, and one at least is taken."""
    handles = [_forwarders.loaded_handle(name) for name in _forwarders.USUAL_NAMES]
    taken = [ctypes.CDLL("runtime", handle=handle) for handle in handles if handle]
    return bool(taken) and all(hasattr(library, "monomp_version") for library in taken)


def open_in_charge() -> ctypes.CDLL:
    return ctypes.CDLL(FILE_NAME)


def _owner(library: ctypes.CDLL, symbol: str) -> int | None:
    function, owner = getattr(library, symbol, None), ctypes.c_void_p()
    if function is not None:
        _kernel.GetModuleHandleExW(_BY_ADDRESS, function, ctypes.byref(owner))
    return owner.value
