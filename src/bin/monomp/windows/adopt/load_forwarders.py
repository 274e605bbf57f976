"""Written by `monomp adopt`, and run when Python starts: loads monomp under the names of the other OpenMP runtimes."""

import importlib
import os
import sys

FILE_NAME = "@FILE_NAME@"
# LOAD_LIBRARY_SEARCH_DEFAULT_DIRS and LOAD_LIBRARY_SEARCH_DLL_LOAD_DIR.
SEARCH_BESIDE = 0x1100


def load_monomp() -> None:
    # Importing ctypes itself would add milliseconds to every start.
    load = importlib.import_module("_ctypes").LoadLibrary
    here = os.path.dirname(os.path.abspath(__file__))
    # The variable tells monomp that no library has asked for it yet, so the settings may still change.
    os.putenv("_MONOMP_LOADED_AHEAD", "1")
    try:
        # Each forwarder brings in the library, unless the process has a copy. Later imports are bound to it by name.
        for name in sorted(os.listdir(here)):
            if name.endswith(".dll") and name != FILE_NAME:
                load(os.path.join(here, name), SEARCH_BESIDE)
    finally:
        # On Windows this removes it, and Python 3.8 has no `unsetenv` there.
        os.putenv("_MONOMP_LOADED_AHEAD", "")


try:
    load_monomp()
except (ImportError, OSError) as error:
    print(f"monomp: this environment is adopted, but its runtime cannot be loaded: {error}", file=sys.stderr)
