from .compilers import Compiler
import pathlib
def lacking(c: Compiler, own: bool):
    out = set()
    exec((pathlib.Path("/tmp/w/gen/gates.py")).read_text(), {"c": c, "own": own, "out": out})
    return out
