"""Whole programs as Debian ships them, with libgomp, on inputs that are made here."""

from __future__ import annotations

import random
import shutil
import time
from pathlib import Path

from harness import CPUS, OURS, Figures, Harness, duration, fastest_peer, median, output, ratios, spread, start, table

AMINO_ACIDS = "ACDEFGHIKLMNPQRSTVWY"
# Each runs in the directory of the inputs, and may write files whose names start with $OUT.
COMMANDS = {
    "tesseract": "tesseract page.png $OUT",
    "kalign": f"kalign --nthreads {CPUS} -i some.fasta -o $OUT",
    "clustalo": "clustalo -i few.fasta",
    "muscle": "muscle -align fewest.fasta -output $OUT",
    "fasttreeMP": "fasttreeMP -quiet -nosupport few.fasta",
    "cd-hit": "cd-hit -T 0 -c 0.7 -i family.fasta -o $OUT",
    "par2": "par2 create -q -r20 -b500 $OUT.par2 noise.raw",
    "sox": "sox --multi-threaded -r 44100 -c 4 -b 16 -e signed noise.raw -n gain -9 rate -v 96k reverb",
    "convert": "convert page.png -resize 150% -blur 0x2 null:",
}


def write_inputs(directory: Path) -> None:
    generator = random.Random(1)
    family = [generator.choices(AMINO_ACIDS, k=300)]
    while len(family) < 1500:
        parent = generator.choice(family)
        family.append([generator.choice(AMINO_ACIDS) if generator.random() < 0.1 else acid for acid in parent])
    records = [f">{number}\n{''.join(sequence)}\n" for number, sequence in enumerate(family)]
    for name, count in {"family": len(records), "some": 500, "few": 30, "fewest": 8}.items():
        (directory / f"{name}.fasta").write_text("".join(records[:count]))
    (directory / "noise.raw").write_bytes(generator.getrandbits(8 << 20).to_bytes(1 << 20, "little"))
    if shutil.which("convert"):
        text = "\n".join(" ".join(generator.choices(str(__doc__).split(), k=12)) for _ in range(5))
        page = ["-size", "1300x500", "xc:white", "-font", "DejaVu-Sans", "-pointsize", "24"]
        output(start(["convert", *page, "-annotate", "+20+40", text, directory / "page.png"]))


def row(harness: Harness, directory: Path, name: str, copies: int) -> list[str]:
    if not shutil.which(name):
        return [f"`{name}`", str(copies), "not run: it is not installed"]

    def measure(runtime: str) -> Figures:
        began, command = time.perf_counter_ns(), ["sh", "-c", f'cd "$0" && exec {COMMANDS[name]}', str(directory)]
        for job in [harness.start_on(runtime, command, OUT=f"out{began}-{copy}") for copy in range(copies)]:
            output(job)
        return [time.perf_counter_ns() - began]

    series = harness.interleave(harness.libraries, measure)
    own, best = series[OURS], fastest_peer(series)
    over = [spread(ratios(own, series[peer])) if peer in series else "" for peer in ("libgomp", best)]
    return [f"`{name}`", str(copies), duration(median(own)), over[0], best, over[1]]


def programs(harness: Harness) -> None:
    directory = harness.scratch / "programs"
    directory.mkdir()
    write_inputs(directory)
    heading = ["Program", "Copies", "On monomp", "Over libgomp", "Fastest peer", "Ratio"]
    table("Whole programs", heading, (row(harness, directory, name, copies) for name in COMMANDS for copies in (1, 2)))
