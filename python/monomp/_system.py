"""What differs between Linux and Windows, under one set of names."""

from __future__ import annotations

import sys

if sys.platform == "win32":
    from ._windows import FILE_NAME, PROGRAM_NAME, definitions, monomp_is_in_charge, open_in_charge, runtimes
else:
    from ._mapped import FILE_NAME, PROGRAM_NAME, definitions, monomp_is_in_charge, open_in_charge, runtimes

__all__ = ["FILE_NAME", "PROGRAM_NAME", "definitions", "monomp_is_in_charge", "open_in_charge", "runtimes"]
