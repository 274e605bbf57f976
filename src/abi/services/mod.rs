//! Allocators, devices and tools.
