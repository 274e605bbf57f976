"""Names for parts of a program, under which a profile adds up their regions."""

from __future__ import annotations

import contextlib
import functools
from collections.abc import Callable

from . import _library


@functools.cache
def _routines() -> tuple[Callable[[bytes], int], Callable[[], int]]:
    library = _library.load_holding_lock()
    if not hasattr(library, "monomp_label_push"):
        raise RuntimeError("the monomp that this process runs on is too old for labels; run `monomp adopt` again")
    return library.monomp_label_push, library.monomp_label_pop


class label(contextlib.ContextDecorator):
    """A context manager, or decorator, whose thread's regions a profile counts under `name`. Labels nest."""

    def __init__(self, name: str) -> None:
        if not isinstance(name, str):
            raise TypeError(f"a label is a str, not {type(name).__name__}")
        self._name = name.replace("\0", "\\0").encode(errors="backslashreplace")

    def __enter__(self) -> None:
        _routines()[0](self._name)

    def __exit__(self, *_: object) -> None:
        _routines()[1]()
