"""Generated from src/audit/names.rs by `MONOMP_TEST_UPDATE=1 cargo test --test integration python::`."""

PEER_STEMS = (
    "libgomp",
    "libomp",
    "libomp5",
    "libiomp5",
)
PEER_NAMES = (
    "libgomp.so",
    "libgomp.so.1",
    "libgomp.so.1.0.0",
    "libomp.so",
    "libomp.so.5",
    "libiomp5.so",
)
