//! The names that the audit libraries and the program agree on.

/// The runtime's real file. threadpoolctl looks only at files whose names start as a peer's does.
pub const FILE_NAME: &str = "libgomp-monomp.so.0";
/// The audit library, in the unpacked directory.
pub const AUDIT_FILE: &str = "loader/monomp-audit.so";
/// The audit library that logs what is loaded, in the unpacked directory.
pub const WATCH_FILE: &str = "loader/monomp-watch.so";
/// Names the file that it appends to.
pub const WATCH_LOG_VARIABLE: &str = "_MONOMP_WATCH_LOG";
/// The directory that holds the runtime under every name, in the unpacked directory.
pub const LIBRARY_DIRECTORY: &str = "lib";
/// Stubs that stand in for a runtime that some DT_NEEDED entry names by path, in the unpacked directory.
pub const PATH_STUBS: [&str; 4] =
    ["loader/by-path-0.so", "loader/by-path-1.so", "loader/by-path-2.so", "loader/by-path-3.so"];

/// Whether the last part of `path` is a name that an OpenMP runtime goes by: `libgomp`, `libomp` or `libiomp5`,
/// then any hashes that auditwheel added, `.so` and any version numbers.
pub fn is_runtime_name(path: &[u8]) -> bool {
    let name = split_path(path).1;
    let mut extensions = name.split(|&byte| byte == b'.');
    let mut stem = extensions.next().unwrap_or(name).split(|&byte| byte == b'-');
    let made_of = |part: &[u8], class: fn(&u8) -> bool| !part.is_empty() && part.iter().all(class);
    matches!(stem.next(), Some(b"libgomp" | b"libomp" | b"libomp5" | b"libiomp5"))
        && stem.all(|part| part == b"monomp" || made_of(part, u8::is_ascii_hexdigit))
        && extensions.next() == Some(b"so")
        && extensions.all(|part| made_of(part, u8::is_ascii_digit))
}

/// The directory, with its last slash, and the file name.
pub fn split_path(path: &[u8]) -> (&[u8], &[u8]) {
    let start = path.iter().rposition(|&byte| byte == b'/').map_or(0, |slash| slash + 1);
    path.split_at_checked(start).unwrap_or_default()
}
