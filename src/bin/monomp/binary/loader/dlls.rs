//! Where Windows searches for a DLL: in its usual order for a program, and in Python's for what Python loads.

use crate::binary::image::without_hash;
use std::collections::{BTreeMap, HashMap};
use std::ffi::{OsStr, OsString};
use std::path::{Path, PathBuf};
use std::{env, fs};

/// What lies at the top of a virtualenv, of an installation, and of an application that PyInstaller has frozen.
const PYTHON_MARKS: [&str; 3] = ["pyvenv.cfg", "python.exe", "python3.dll"];

pub struct Folder {
    path: PathBuf,
    /// The folder is another package's, which may not have been imported. A name with a hash can be nowhere else.
    only_hashed: bool,
}

/// Finds names in any case, on any host, and lists each folder once.
#[derive(Default)]
pub struct Search {
    /// Each folder's entries, by their names in lower case.
    listings: HashMap<PathBuf, BTreeMap<String, OsString>>,
}

impl Search {
    /// Where the DLLs are searched for that opening `file` brings in.
    pub fn folders(&mut self, file: &Path, is_executable: bool) -> Vec<Folder> {
        let always = |path| Folder { path, only_hashed: false };
        let mut folders = Vec::from_iter(file.parent().map(|own| always(own.into())));
        let pythons = if is_executable { None } else { self.pythons_folders(file) };
        let is_pythons = pythons.is_some();
        folders.extend(pythons.unwrap_or_else(|| Vec::from_iter(self.programs_folder(file).map(always))));
        if let Some(windows) = windows_folder() {
            folders.push(always(windows.join("System32")));
            let path = env::var_os("PATH").unwrap_or_default();
            let others = [windows].into_iter().chain(env::split_paths(&path).filter(|entry| entry.is_absolute()));
            folders.extend(others.filter(|_| !is_pythons).map(always));
        }
        folders
    }

    /// The folder of the program that is likeliest to load `file`: its own, or one just above, as for a plug-in.
    pub fn programs_folder(&mut self, file: &Path) -> Option<PathBuf> {
        let mut nearby = file.ancestors().skip(1).take(3);
        nearby.find(|folder| self.listing(folder).keys().any(|name| name.ends_with(".exe"))).map(Path::to_owned)
    }

    /// The interpreter's folder, and those that are given to `os.add_dll_directory`. Code makes that call, so they are
    /// taken to be the usual ones. `None` for a library that is not Python's.
    fn pythons_folders(&mut self, library: &Path) -> Option<Vec<Folder>> {
        let always = |path| Folder { path, only_hashed: false };
        let above = || library.ancestors().skip(1);
        let packages = above().find(|folder| {
            folder.ends_with("site-packages") || self.listing(folder).keys().any(|name| name.ends_with(".dist-info"))
        });
        let prefix = above().find(|folder| PYTHON_MARKS.iter().any(|it| self.find(folder, it).is_some()));
        packages.or(prefix)?;

        let home = prefix.map(|prefix| home_of(prefix).unwrap_or(prefix.into()));
        let mut folders = Vec::from_iter(home.map(always));
        if let Some(packages) = packages {
            for folder in above().take_while(|folder| *folder != packages) {
                folders.extend([".libs", "lib"].iter().filter_map(|name| self.find(folder, name)).map(always));
            }
            // delvewheel names its folder after the project, as `faiss_cpu.libs` for `faiss`.
            let package = library.strip_prefix(packages).ok()?.iter().next()?.to_string_lossy().to_ascii_lowercase();
            let bundles = self.listing(packages).iter().filter(|(name, _)| name.ends_with(".libs"));
            folders.extend(
                bundles.map(|(name, real)| Folder { path: packages.join(real), only_hashed: !name.contains(&package) }),
            );
        }
        // conda's Python adds this itself, and so do the wheels that use Intel's.
        folders.extend(prefix.map(|prefix| always(prefix.join("Library").join("bin"))));
        Some(folders)
    }

    /// The files of this name, in the order of the search.
    pub fn candidates(&mut self, folders: &[Folder], name: &OsStr) -> Vec<PathBuf> {
        let name = name.to_string_lossy();
        let searched = folders.iter().filter(|folder| !folder.only_hashed || has_hash(Path::new(&*name)));
        searched.filter_map(|folder| self.find(&folder.path, &name)).collect()
    }

    /// `name` is in lower case.
    fn find(&mut self, folder: &Path, name: &str) -> Option<PathBuf> {
        self.listing(folder).get(name).map(|real| folder.join(real))
    }

    fn listing(&mut self, folder: &Path) -> &BTreeMap<String, OsString> {
        self.listings.entry(folder.into()).or_insert_with(|| {
            let names = fs::read_dir(folder).into_iter().flatten().flatten().map(|entry| entry.file_name());
            names.map(|name| (name.to_string_lossy().to_ascii_lowercase(), name)).collect()
        })
    }
}

/// Where a virtualenv's real interpreter is. The one in `Scripts` only starts it.
fn home_of(virtualenv: &Path) -> Option<PathBuf> {
    let settings = fs::read_to_string(virtualenv.join("pyvenv.cfg")).ok()?;
    let mut pairs = settings.lines().filter_map(|line| line.split_once('='));
    pairs.find(|(key, _)| key.trim().eq_ignore_ascii_case("home")).map(|(_, home)| home.trim().into())
}

/// `None` on any other system.
pub fn windows_folder() -> Option<PathBuf> {
    env::var_os("SystemRoot").map(PathBuf::from).filter(|folder| folder.is_absolute())
}

pub fn is_part_of_windows(file: &Path) -> bool {
    let is_above = |windows: PathBuf| file.ancestors().any(|above| above.as_os_str().eq_ignore_ascii_case(&windows));
    windows_folder().is_some_and(|windows| is_above(windows.join("System32")))
}

/// Whether the loader maps the name to one of the system's DLLs, with no search.
pub fn is_api_set(name: &OsStr) -> bool {
    [b"api-ms-", b"ext-ms-"].iter().any(|start| name.as_encoded_bytes().starts_with(*start))
}

/// Whether a bundler has made the name unique, so that the file is only ever asked for by name.
pub fn has_hash(file: &Path) -> bool {
    file.file_stem().and_then(OsStr::to_str).is_some_and(|stem| without_hash(stem) != stem)
}

/// Where Visual C++'s installers put a runtime of this name.
pub fn usual_place(name: &OsStr) -> Option<PathBuf> {
    let name = name.to_str().filter(|name| !has_hash(Path::new(name)))?;
    (name.starts_with("vcomp") || name.starts_with("libomp140")).then(|| format!(r"C:\Windows\System32\{name}").into())
}
