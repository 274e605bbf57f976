//! Which vendor's behaviour an entry point promises, where the two differ.

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq)]
pub enum Dialect {
    #[default]
    Gnu,
    Llvm,
}
