"""`monomp run` puts this on PYTHONPATH: it loads monomp under the other runtimes' names as Python starts."""

import importlib
import os
import sys


def load_monomp() -> None:
    library_directory = os.path.join(os.path.dirname(os.path.dirname(__file__)), "lib")
    try:
        importlib.import_module("_monomp_forwarders").claim_names(library_directory)
    except (ImportError, OSError) as error:
        print(f"monomp: this Python cannot be put on monomp: {error}", file=sys.stderr)


def give_way() -> None:
    """Python imports one module of this name, so the one that this hides is imported in its place."""
    here = os.path.normcase(os.path.dirname(__file__))
    sys.path[:] = [entry for entry in sys.path if os.path.normcase(entry) != here]
    own = sys.modules.pop(__name__)
    try:
        importlib.import_module(__name__)
    except ImportError as error:
        sys.modules[__name__] = own
        if error.name != __name__:
            raise


load_monomp()
give_way()
