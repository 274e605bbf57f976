"""Written by `monomp adopt`, and run when Python starts: loads monomp under the names of the other OpenMP runtimes."""

import os
import sys


def load_monomp() -> None:
    if sys.implementation.name == "cpython":
        # Importing ctypes itself would add milliseconds to every start.
        from _ctypes import dlopen
    else:
        from ctypes import CDLL as dlopen  # type: ignore[assignment]

    def is_loaded(name: str) -> bool:
        try:
            dlopen(name, os.RTLD_NOLOAD)
        except OSError:
            return False
        return True

    here = os.path.dirname(__file__)
    stubs = sorted(name for name in os.listdir(here) if name.startswith("as-"))
    # `monomp run` or the program that embeds Python got here first. Leave its choice alone: a library that binds
    # lazily could end up half on one runtime and half on another.
    if any(is_loaded(stub[len("as-") :]) for stub in stubs):
        return
    # In the global scope it also wins the calls of a runtime that is installed later.
    dlopen(os.path.join(here, "@FILE_NAME@"), os.RTLD_GLOBAL)
    for stub in stubs:
        dlopen(os.path.join(here, stub), os.RTLD_LOCAL)


try:
    load_monomp()
except (ImportError, OSError) as error:
    print(f"monomp: this environment is adopted, but its runtime cannot be loaded: {error}", file=sys.stderr)
