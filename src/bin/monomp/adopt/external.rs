//! The runtimes that a file would still take from outside the directory once those inside are replaced.

use super::target::leads_to_monomp;
use crate::binary::image::Vendor;
use crate::binary::loader::{Closure, Loaded};
use crate::files::real_place;
use crate::names::is_runtime_name;
use crate::system::OsStrExt;
use crate::system::canonicalize;
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};

/// A runtime that a file asks for and that the directory does not provide.
pub struct Need<'a> {
    /// As in DT_NEEDED.
    pub name: &'a OsStr,
    /// The runtime that the loader finds today, if it finds one by this name.
    pub source: Option<&'a Path>,
    /// The index of the first file that asks.
    requester: usize,
}

pub fn needs<'a>(closure: &'a Closure, root: &Path) -> Vec<Need<'a>> {
    let is_external_peer = |file: &Loaded| {
        !is_inside(&file.path, root) && file.object.runtime.is_some_and(|runtime| runtime.vendor != Vendor::Monomp)
    };
    let mut needs: Vec<Need> = Vec::new();
    for (requester, file) in closure.files.iter().enumerate() {
        for name in &file.object.needed {
            // A match by soname does not count, because it depends on the order of loading.
            let source = match closure.files.iter().find(|provider| provider.names.contains(name)) {
                Some(provider) if provider.object.is_shared_runtime() && is_external_peer(provider) => {
                    Some(&*provider.path)
                }
                None if is_runtime_name(name.as_bytes()) => None,
                _ => continue,
            };
            if needs.iter().all(|need| need.name != name) {
                needs.push(Need { name, source, requester });
            }
        }
    }
    // A name that a soname answers today may also lead to a bundled runtime.
    needs.retain(|need| {
        let first = need.places(closure).into_iter().find(|place| place.exists() || leads_to_monomp(place));
        !first.is_some_and(|place| is_inside(&place, root))
    });
    needs
}

/// Whether adopt replaces a runtime at this path, or the one that it links to.
fn is_inside(path: &Path, root: &Path) -> bool {
    real_place(path).starts_with(root) || canonicalize(path).is_ok_and(|real| real.starts_with(root))
}

impl Need<'_> {
    pub fn is_by_path(&self) -> bool {
        self.name.as_bytes().contains(&b'/')
    }

    /// A free name inside `root` that the loader would try before it reaches any other runtime. Python's hook needs none.
    pub fn places_for_links(&self, closure: &Closure, root: &Path, is_hooked: bool) -> Vec<PathBuf> {
        let mut free = self.places(closure).into_iter().take_while(|place| !place.exists());
        Vec::from_iter(free.find(|place| !is_hooked && place.starts_with(root) && !place.is_symlink()))
    }

    /// Where the files' own search paths send the loader, in order.
    fn places(&self, closure: &Closure) -> Vec<PathBuf> {
        if self.is_by_path() {
            return Vec::new();
        }
        let requester = &closure.files[self.requester];
        let searched: Vec<PathBuf> = match &requester.object.runpath {
            Some(_) => directories(&requester.object.runpath, requester).collect(),
            None => closure.ancestry(self.requester).flat_map(|file| directories(&file.object.rpath, file)).collect(),
        };
        searched.into_iter().map(|directory| directory.join(self.name)).collect()
    }
}

/// The real directories that a search path names, except those that depend on where the program is started.
fn directories<'a>(list: &'a Option<OsString>, owner: &'a Loaded) -> impl Iterator<Item = PathBuf> {
    list.iter().flat_map(|list| list.as_bytes().split(|&byte| byte == b':')).filter_map(|entry| {
        let below_origin = entry.strip_prefix(b"$ORIGIN").or_else(|| entry.strip_prefix(b"${ORIGIN}"));
        let mut directory = if below_origin.is_some() { owner.path.parent()?.into() } else { OsString::new() };
        directory.push(OsStr::from_bytes(below_origin.unwrap_or(entry)));
        Path::new(&directory).is_absolute().then(|| canonicalize(&directory).ok())?
    })
}
