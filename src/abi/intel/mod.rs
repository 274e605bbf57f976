//! What only Intel's compilers and their users call.
