"""What each construct costs: the cases of `monomp bench`, and some in which monomp gains least."""

from __future__ import annotations

import functools
import json
from typing import Any

from harness import (
    OURS,
    TIME_LIMIT_S,
    Command,
    Harness,
    duration,
    fastest_peer,
    median,
    output,
    ratios,
    spread,
    start,
    table,
)

HEADING = ["monomp", "Fastest peer", "Ratio"]
EDGES = {
    "lock": "Uncontended lock",
    "ordered": "Iteration of `ordered schedule(static,1)`",
    "gap": "Small region after 5 ms of serial work",
    "uneven_gap": "The same, after 3.5 to 6.5 ms",
    "idle": "CPU time for a region and 20 idle ms",
}


def bench_cells(row: dict[str, Any]) -> list[str]:
    own, ratio = row["times"][0], row["ratio"]
    return [
        duration(own["ns"]["median"]) if own["ns"] else own["status"],
        row["fastest_peer"] or "",
        spread([ratio["min"], ratio["median"], ratio["max"]]) if ratio else "",
    ]


def constructs(harness: Harness) -> None:
    saved, seconds = harness.scratch / "constructs.json", 12 * harness.seconds * harness.rounds
    chart: Command = ["--svg", harness.chart] if harness.chart else []
    peers = [path for name, path in harness.libraries.items() if name != OURS]
    command: Command = [harness.program, "bench", f"--rounds={harness.rounds}", f"--seconds={seconds}", *chart]
    output(start([*command, "--no-search", "--json", saved, "--", *peers]), seconds + TIME_LIMIT_S)

    results = json.loads(saved.read_text())
    rows: dict[tuple[str, int], list[str]] = {}
    for row in results["results"] + results["break_even"]:
        case, threads = row["case"], row["threads"]
        rows.setdefault((case, threads), [f"`{case}`", str(threads)]).extend(bench_cells(row))
    heading = [f"{abi}: {title}" if title == OURS else title for abi in ("GNU ABI", "LLVM ABI") for title in HEADING]
    table("Constructs", ["Case", "Threads", *heading], rows.values())
    if trip := results["round_trip_ns"]:
        print(f"\nA cache line's round trip takes {duration(trip['median'])}.")


def edges(harness: Harness) -> None:
    program, rows = harness.build("edges"), []
    for case, title in EDGES.items():
        measure = functools.partial(harness.run_on, command=[program, harness.seconds / 4, case])
        series = harness.interleave(harness.libraries, measure)
        own, best = series[OURS], fastest_peer(series)
        rows.append([title, duration(median(own)), best, spread(ratios(own, series[best])) if best else ""])
    table("Edge cases, built by gcc", ["Operation", *HEADING], rows)
