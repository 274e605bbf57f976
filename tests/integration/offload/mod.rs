//! Device code, through the vendors' own libraries.
