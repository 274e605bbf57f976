"""The parts that programs are made of. Importing a module here adds its parts to the catalogues."""

from __future__ import annotations

from collections.abc import Collection

from ..model import Procedure, Program
from ..site import Context, Draft, Path, Site
from . import cancellation, devices, exclusion, graphs, loops, process, regions, tasks, worksharing

__all__ = ["cancellation", "devices", "exclusion", "graphs", "loops", "process", "regions", "tasks", "worksharing"]

TOP_LEVEL_PARTS = 7
ROOM = 26


def compose(seed: int, lacking: Collection[str], omitted: Collection[Path] = ()) -> Draft:
    draft = Draft(seed, lacking, omitted, Program(f"Generated from seed {seed}."))
    site = Site(draft, (), ROOM, Context(), Procedure("all_parts"))
    for left in range(TOP_LEVEL_PARTS, 0, -1):
        site.nest(site.context, share=1 / left)
    draft.program.procedures.append(site.procedure)
    return draft
