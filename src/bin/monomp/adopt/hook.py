"""Written by `monomp adopt`, and run when Python starts: loads monomp under the names of the other OpenMP runtimes."""

import os
import sys


def load_monomp() -> None:
    if sys.implementation.name == "cpython":
        # Importing ctypes itself would add milliseconds to every start.
        from _ctypes import dlopen, dlsym
    else:
        from ctypes import CDLL as dlopen  # type: ignore[assignment]

        dlsym = getattr

    def is_global(symbol: str) -> bool:
        try:
            dlsym(dlopen(None), symbol)  # type: ignore[arg-type]
        except (AttributeError, OSError):
            return False
        return True

    def is_loaded(name: str) -> bool:
        try:
            dlopen(name, os.RTLD_NOLOAD)
        except OSError:
            return False
        return True

    # The process is under `monomp run`, or this has already run.
    if is_global("monomp_version"):
        return
    here = os.path.dirname(__file__)
    stubs = sorted(name for name in os.listdir(here) if name.startswith("as-"))
    # The program that embeds Python got here first. Leave its choice alone: a library that binds lazily could end up
    # half on one runtime and half on another.
    if any(is_loaded(stub[len("as-") :]) for stub in stubs):
        return
    # The variable tells monomp that no library has asked for it yet, so the settings may still change.
    os.putenv("_MONOMP_LOADED_AHEAD", "1")
    try:
        # In the global scope it also wins the calls of a runtime that is installed later.
        dlopen(os.path.join(here, "@FILE_NAME@"), os.RTLD_GLOBAL)
    finally:
        os.unsetenv("_MONOMP_LOADED_AHEAD")
    for stub in stubs:
        dlopen(os.path.join(here, stub), os.RTLD_LOCAL)


try:
    load_monomp()
except (ImportError, OSError) as error:
    print(f"monomp: this environment is adopted, but its runtime cannot be loaded: {error}", file=sys.stderr)
