"""Finds the runtime and the `monomp` program."""

from __future__ import annotations

import ctypes
import functools
import os
from pathlib import Path

from . import _system

FILE_NAME = _system.FILE_NAME
_PACKAGE = Path(__file__).resolve().parent


@functools.cache
def program() -> Path:
    """The `monomp` program that was installed with this package, or else the one on PATH."""
    import importlib.metadata
    import shutil

    # `pip install --target` records a path that it then does not use.
    candidates = [_PACKAGE.parent / "bin" / _system.PROGRAM_NAME]
    for distribution in importlib.metadata.distributions(name="monomp", path=[str(_PACKAGE.parent)]):
        candidates += [Path(file.locate()) for file in distribution.files or () if file.name == _system.PROGRAM_NAME]
    if on_path := shutil.which("monomp"):
        candidates.append(Path(on_path))
    for candidate in candidates:
        if candidate.is_file() and os.access(candidate, os.X_OK):
            return candidate.resolve()
    raise FileNotFoundError("the monomp program is neither installed with this package nor on PATH")


@functools.cache
def directory() -> Path:
    """Where the library and its stubs are: in a wheel, or for a checkout wherever the program unpacks them."""
    bundled = _PACKAGE / "_native"
    if (bundled / FILE_NAME).exists():
        return bundled
    import subprocess

    try:
        printed = subprocess.run([program(), "libdir"], check=True, stdout=subprocess.PIPE).stdout
    except (OSError, subprocess.CalledProcessError) as error:
        raise ImportError(f"{bundled / FILE_NAME} is missing, and `monomp libdir` gave no other: {error}") from error
    return Path(os.fsdecode(printed.removesuffix(b"\n")))


@functools.cache
def load() -> ctypes.CDLL:
    """The runtime. A copy that the process already has, from `monomp run` or `monomp adopt`, is preferred to ours."""
    if _system.monomp_is_in_charge():
        return _system.open_in_charge()
    for runtime in _system.runtimes():
        if runtime.is_monomp:
            return runtime.library
    return ctypes.CDLL(str(directory() / FILE_NAME))


@functools.cache
def load_holding_lock() -> ctypes.PyDLL:
    """The same library, called without letting go of the interpreter's lock."""
    return ctypes.PyDLL(FILE_NAME, handle=load()._handle)


def version() -> str:
    """The release of the runtime in use."""
    function = load()["monomp_version"]
    function.restype = ctypes.c_char_p
    text: bytes = function()
    return text.decode()
