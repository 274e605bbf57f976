"""Written by `monomp adopt`, for the .start file beside it. `monomp restore` removes both."""

import os


def run_hook() -> None:
    script = os.path.join(os.path.dirname(__file__), "@SCRIPT@")
    with open(script, "rb") as source:
        exec(source.read(), {"__file__": script})
