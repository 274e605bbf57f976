//! The names that the launcher's libraries, the program and the tests agree on. A test copies the peers' names to
//! python/monomp/_names.py.

/// The runtime's real file. threadpoolctl looks only at files whose names start as a peer's does.
pub const FILE_NAME: &str = "libgomp-monomp.so.0";
/// The audit library, in the unpacked directory.
pub const AUDIT_FILE: &str = "loader/monomp-audit.so";
/// The library that every process under the launcher preloads, in the unpacked directory.
pub const PRELOAD_FILE: &str = "loader/monomp-preload.so";
/// The audit library that logs what is loaded, in the unpacked directory.
pub const WATCH_FILE: &str = "loader/monomp-watch.so";
/// Names the file that it appends to.
pub const WATCH_LOG_VARIABLE: &str = "_MONOMP_WATCH_LOG";
/// The directory that holds the runtime under every name, in the unpacked directory.
pub const LIBRARY_DIRECTORY: &str = "lib";
/// The runtime, in the unpacked directory.
pub const LIBRARY_PATH: &str = "lib/libgomp-monomp.so.0";
/// Stubs that stand in for a runtime that some DT_NEEDED entry names by path, in the unpacked directory.
pub const PATH_STUBS: [&str; 4] =
    ["loader/by-path-0.so", "loader/by-path-1.so", "loader/by-path-2.so", "loader/by-path-3.so"];

/// What the path of a stub for a runtime's name starts with, in the unpacked directory.
pub const STUB_PREFIX: &str = "loader/as-";
/// Holds a link to the library for each runtime's name, in the unpacked directory. musl's loader ignores sonames, so it
/// gets this in LD_LIBRARY_PATH in place of stubs.
pub const ALIAS_DIRECTORY: &str = "monomp-aliases";
/// What a runtime's file is called, before any hash, `.so` and version numbers.
pub const PEER_STEMS: [&str; 4] = ["libgomp", "libomp", "libomp5", "libiomp5"];
/// The names under which programs and linkers look for a runtime.
pub const PEER_NAMES: [&str; 6] =
    ["libgomp.so", "libgomp.so.1", "libgomp.so.1.0.0", "libomp.so", "libomp.so.5", "libiomp5.so"];
/// A path that has this before its file name is not redirected. The runtime reaches the real libgomp's devices so.
pub const VERBATIM: &str = "//./";
/// Holds the runtimes that `adopt` has replaced, in the adopted directory.
pub const ORIGINALS: &str = ".monomp/originals";
/// AddressSanitizer refuses to start behind a preloaded library, in case that has its own `malloc`. Ours have none.
pub const ASAN_OPTION: &str = "verify_asan_link_order=0";
/// How the names of AddressSanitizer's shared libraries start.
pub const ASAN_LIBRARIES: [&str; 2] = ["libasan.so", "libclang_rt.asan"];

/// Those of [`PEER_NAMES`] that no linker looks for. Each can be a plain link to the library.
pub fn loader_names() -> impl Iterator<Item = &'static str> {
    PEER_NAMES.into_iter().filter(|name| !name.ends_with(".so"))
}

/// Whether `path` is one of the files or directories that any release gives the loader to put a program on monomp.
pub fn is_launcher_file(path: &[u8]) -> bool {
    let (directory, name) = split_path(path);
    let (stubs, prefix) = split_path(STUB_PREFIX.as_bytes());
    directory.ends_with(stubs) && name.starts_with(prefix)
        || name == FILE_NAME.as_bytes()
        || [AUDIT_FILE, PRELOAD_FILE, ALIAS_DIRECTORY].iter().any(|file| path.ends_with(file.as_bytes()))
}

/// Whether a command is the loader itself, asked to list what a program needs. Bundlers copy what it lists.
pub fn lists_libraries(program: &[u8], first_argument: &[u8]) -> bool {
    let name = split_path(program).1;
    (name.starts_with(b"ld-") || name.starts_with(b"ld.so")) && first_argument == b"--list"
}

/// Whether a runtime could export this name. A file that exports any other is more than a runtime.
pub fn suits_a_runtime(symbol: impl Iterator<Item = u8> + Clone) -> bool {
    const PREFIXES: [&str; 13] = [
        "omp", "OMP", "kmp", "KMP", "GOMP_", "gomp_", "GOACC_", "acc_", "monomp_", "llvm_omp", "tgt_", "You_must",
        "atomic_",
    ];
    const LINKER_SYMBOLS: [&str; 5] = ["_init", "_fini", "_end", "_edata", "__bss_start"];
    let bare = symbol.clone().skip_while(|&byte| byte == b'_');
    LINKER_SYMBOLS.iter().any(|name| symbol.clone().eq(name.bytes()))
        || PREFIXES.iter().any(|prefix| bare.clone().take(prefix.len()).eq(prefix.bytes()))
}

/// Whether the last part of `path` is a name that an OpenMP runtime goes by: one of [`PEER_STEMS`], then any
/// hashes that auditwheel added, `.so` and any version numbers.
pub fn is_runtime_name(path: &[u8]) -> bool {
    let name = split_path(path).1;
    let mut extensions = name.split(|&byte| byte == b'.');
    let mut stem = extensions.next().unwrap_or(name).split(|&byte| byte == b'-');
    let made_of = |part: &[u8], class: fn(&u8) -> bool| !part.is_empty() && part.iter().all(class);
    stem.next().is_some_and(|first| PEER_STEMS.iter().any(|known| known.as_bytes() == first))
        && stem.all(|part| part == b"monomp" || made_of(part, u8::is_ascii_hexdigit))
        && extensions.next() == Some(b"so")
        && extensions.all(|part| made_of(part, u8::is_ascii_digit))
}

/// The directory, with its last slash, and the file name.
pub fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    let start = path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.split_at_checked(start).unwrap_or_default()
}
