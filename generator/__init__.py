"""Makes valid, self-checking OpenMP programs from seeds, and tries them on a runtime. docs/testing.md has more."""
