//! Knows the thread pools that are not OpenMP's by their exports.

use super::contents::{Contents, FORKS, Symbol};
use serde::Serialize;

#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Serialize)]
#[serde(rename_all = "lowercase")]
pub enum OtherPool {
    /// OpenBLAS built on pthreads. Its other builds use OpenMP's threads, or none.
    OpenBlas,
    Pthreadpool,
}

pub fn list(contents: &Contents) -> Vec<OtherPool> {
    if !contents.imports_threads() {
        return Vec::new();
    }
    // Builds add a prefix or a suffix, as in NumPy's `scipy_openblas_set_num_threads64_`.
    let exports_decorated = |name: &str| {
        let holds_name = |symbol: &Symbol| symbol.name.windows(name.len()).any(|part| part == name.as_bytes());
        contents.symbols.iter().any(|symbol| symbol.is_defined && holds_name(symbol))
    };
    let forks = || FORKS.iter().any(|name| contents.imports(name));
    // The regions may be those of other code in the file. Only the pthreads build has `exec_blas_async`.
    let has_openblas =
        exports_decorated("openblas_set_num_threads") && (!forks() || exports_decorated("exec_blas_async"));
    let pools = [(OtherPool::OpenBlas, has_openblas), (OtherPool::Pthreadpool, contents.exports("pthreadpool_create"))];
    pools.into_iter().filter_map(|(pool, is_there)| is_there.then_some(pool)).collect()
}
