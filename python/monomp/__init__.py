"""One OpenMP runtime for the whole process.

Import this package before any other, and every library loaded afterwards runs its OpenMP code on monomp's one pool::

    import monomp
    import sklearn, lightgbm
"""

from __future__ import annotations

from . import _library, _takeover
from ._balance import balance
from ._cap import max_threads, set_max_threads
from ._children import include_children
from ._info import Info, Setting, info
from ._label import label
from ._pools import Pool
from ._profile import Profile, profile
from ._takeover import ImportedTooLateWarning

__all__ = [
    "ImportedTooLateWarning",
    "Info",
    "Pool",
    "Profile",
    "Setting",
    "balance",
    "include_children",
    "info",
    "label",
    "max_threads",
    "profile",
    "set_max_threads",
]

_takeover.take_over()

__version__: str = _library.version()
