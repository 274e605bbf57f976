//! The Windows build, under Wine.
