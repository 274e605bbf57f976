//! Where macOS's dyld searches. Its variables are left out, since protected programs drop them.

use super::closure::{Closure, Loaded};
use std::ffi::OsStr;
use std::path::{Path, PathBuf};

const LOADER: &str = "@loader_path";
/// Where dyld looks last, for the name's last part.
const FALLBACK: &str = "/usr/local/lib";

/// Whether the name means another file to each file that asks for it.
pub fn is_relative_to_requester(name: &OsStr) -> bool {
    Path::new(name).starts_with(LOADER)
}

/// The paths to try, and the first of them that lies outside what the files bring along, as Homebrew's do.
pub fn candidates(closure: &Closure, requester: usize, name: &OsStr) -> (Vec<PathBuf>, Option<PathBuf>) {
    let name = name.to_string_lossy();
    let spellings: Vec<(String, &Loaded)> = match name.strip_prefix("@rpath/") {
        Some(rest) => {
            let lists =
                closure.ancestry(requester).filter_map(|file| Some((file.object.rpath.as_ref()?.to_str()?, file)));
            let entries = lists.flat_map(|(list, owner)| list.split(':').map(move |entry| (entry, owner)));
            entries.map(|(entry, owner)| (format!("{}/{rest}", entry.trim_end_matches('/')), owner)).collect()
        }
        None if name.contains('/') => vec![(name.into(), &closure.files[requester])],
        None => vec![(format!("{FALLBACK}/{name}"), &closure.files[requester])],
    };
    let program = closure.files.first().filter(|first| first.object.is_executable);
    let expand = |(spelling, owner): &(String, &Loaded)| match spelling.split_once('/')? {
        (LOADER, rest) => Some(owner.path.with_file_name("").join(rest)),
        ("@executable_path", rest) => Some(program?.path.with_file_name("").join(rest)),
        _ => Some(spelling.into()),
    };
    let outside = spellings.iter().find(|(spelling, _)| spelling.starts_with('/'));
    (spellings.iter().filter_map(expand).collect(), outside.map(|(spelling, _)| spelling.into()))
}
