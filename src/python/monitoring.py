"""Runs inside the library, in Python 3.12 or later: has each thread pass a safe point, through `sys.monitoring`.

Only the code that each thread is in is watched, and only until that thread moves on. A tool id is held for no longer,
and is one that Python has not set aside for debuggers, coverage, profilers or optimisers.
"""

from __future__ import annotations

import _thread
import sys

TYPE_CHECKING = False
if TYPE_CHECKING:
    from types import CodeType, FrameType
    from typing import Any

    def safe_point() -> int:
        """The library supplies this. It gives 0 in a callback from a library that uses OpenMP."""


monitoring: Any = sys.monitoring  # type: ignore[attr-defined, unused-ignore]
NAME = "monomp"
SPARE_TOOLS = (4, 3)
EVENTS = [getattr(monitoring.events, name) for name in ("LINE", "JUMP", "CALL", "PY_RETURN", "PY_YIELD")]
# An exception may take a thread out of its innermost frames unseen, so those further out are watched too.
FRAMES_WATCHED = 3

# For each thread that has yet to pass: the depth of its stack when it was asked, and the code that is watched for it.
awaited: dict[int, tuple[int, list[CodeType]]] = {}
watched: dict[int, CodeType] = {}
# Free-threaded builds need it. It is never waited for: a forked child may have inherited it from another thread.
changing = _thread.RLock()


def stack(frame: FrameType | None) -> list[CodeType]:
    codes = []
    while frame:
        codes.append(frame.f_code)
        frame = frame.f_back
    return codes


def request(_: int) -> int:
    frames = sys._current_frames()
    del frames[_thread.get_ident()]
    for thread in set(awaited) - set(frames):
        awaited.pop(thread, None)
    for thread, frame in frames.items():
        codes = stack(frame)
        awaited[thread] = (len(codes), codes[:FRAMES_WATCHED])
    watch()
    return 0


def moved_on(*_: object) -> None:
    thread = _thread.get_ident()
    entry = awaited.get(thread)
    if entry and len(codes := stack(sys._getframe(1))) <= entry[0]:
        if safe_point() or len(codes) == 1:
            awaited.pop(thread, None)
        else:
            awaited[thread] = (len(codes) - 1, codes[1:][:FRAMES_WATCHED])
        watch()


def watch() -> None:
    """Brings the events into line with `awaited`. A thread that finds another at it leaves the work to that one."""
    seen = None
    while seen != awaited and changing.acquire(blocking=False):
        try:
            seen = awaited.copy()
            watch_only({id(code): code for _, codes in seen.values() for code in codes})
        finally:
            changing.release()


def watch_only(wanted: dict[int, CodeType]) -> None:
    names = {monitoring.get_tool(tool): tool for tool in reversed(SPARE_TOOLS)}
    tool = names.get(NAME, names.get(None))
    if tool is None:
        return
    if NAME not in names:
        monitoring.use_tool_id(tool, NAME)
        for event in EVENTS:
            monitoring.register_callback(tool, event, moved_on)
    for key in set(watched) - set(wanted):
        monitoring.set_local_events(tool, watched.pop(key), 0)
    for key in set(wanted) - set(watched):
        watched[key] = wanted[key]
        monitoring.set_local_events(tool, wanted[key], sum(EVENTS))
    if not watched:
        for event in EVENTS:
            monitoring.register_callback(tool, event, None)
        monitoring.free_tool_id(tool)
