//! What Intel's compilers and libraries call beyond the constructs.

mod atomics;
mod collapse;
mod heap;
mod internals;
mod loop_nest;
mod offload;
mod variables;
