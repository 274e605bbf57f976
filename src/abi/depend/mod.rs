//! Each compiler's lists of dependences, which the standard routines take too.

pub mod gnu;
pub mod llvm;
