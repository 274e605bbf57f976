//! Finds the executables and libraries under a directory.

use super::adopted;
use super::image::{self, Object};
use crate::system::{self, FileId, canonicalize};
use anyhow::{Context, Result, anyhow};
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use std::collections::{HashMap, HashSet, VecDeque};
use std::fs;
use std::path::{Path, PathBuf};
use std::rc::Rc;
use std::time::{Duration, Instant};

/// Where `monomp restore` leaves the runtimes that it could not put back.
const SET_ASIDE: &str = ".monomp-originals";
const PROGRESS_DELAY: Duration = Duration::from_millis(1500);

/// One name of an executable or library. A file with several names is found once for each.
pub struct Found {
    pub path: PathBuf,
    pub is_symlink: bool,
    pub object: Rc<Object>,
}

/// Something that could not be examined.
pub struct Skipped {
    pub path: PathBuf,
    pub reason: anyhow::Error,
}

#[derive(Default)]
pub struct Scan {
    /// In a fixed order: the files, and then the symlinks to files, which may lead anywhere.
    pub found: Vec<Found>,
    pub skipped: Vec<Skipped>,
}

/// What to do with a symlink to a directory outside the one being scanned.
#[derive(Clone, Copy, PartialEq)]
pub enum Outside {
    Follow,
    Ignore,
}

/// Fails only if `root` itself cannot be listed. Shows a progress bar on a terminal if it takes long.
pub fn scan(root: &Path, outside: Outside) -> Result<Scan> {
    scan_with(root, outside, image::inspect)
}

/// The same, with the files that are for other systems.
pub fn scan_any(root: &Path) -> Result<Scan> {
    scan_with(root, Outside::Follow, image::inspect_any)
}

fn scan_with(root: &Path, outside: Outside, read: fn(&Path) -> Result<Option<Object>>) -> Result<Scan> {
    fs::read_dir(root)?;
    let mut progress = Progress::new();
    let mut scan = Scan::default();
    let names = scan.walk(root, outside, &mut progress);
    let mut known = HashMap::<FileId, Option<Rc<Object>>>::new();
    for (path, is_symlink) in names {
        progress.advance();
        let mut inspect = || -> Result<Option<Rc<Object>>> {
            let id = FileId::of(&path)?;
            if let Some(object) = known.get(&id) {
                return Ok(object.clone());
            }
            // A bad file is reported once, however many names it has.
            let object = known.entry(id).or_default();
            *object = read(&path)?.map(Rc::new);
            Ok(object.clone())
        };
        match inspect() {
            Ok(object) => scan.found.extend(object.map(|object| Found { path, is_symlink, object })),
            Err(reason) => scan.skipped.push(Skipped { path, reason }),
        }
    }
    Ok(scan)
}

impl Scan {
    /// Every name of a regular file, and whether it is a symlink.
    fn walk(&mut self, root: &Path, outside: Outside, progress: &mut Progress) -> Vec<(PathBuf, bool)> {
        let mut names = Vec::new();
        let mut visited = HashSet::new();
        // Linked directories wait at the back, so that each directory is known by its real name if it has one here.
        let mut pending = VecDeque::from([root.to_owned()]);
        while let Some(directory) = pending.pop_front() {
            let mut list = || -> Result<Vec<fs::DirEntry>> {
                let is_new = visited.insert(FileId::of(&directory)?);
                Ok(if is_new { fs::read_dir(&directory)?.collect::<Result<_, _>>()? } else { Vec::new() })
            };
            for entry in list().unwrap_or_else(|reason| self.skip(&directory, reason)) {
                let path = entry.path();
                match classify(&entry, &directory) {
                    // Below adopt's libraries are the runtimes that it replaced, which nothing loads.
                    Ok(Entry::Directory | Entry::File { is_symlink: true }) if directory.ends_with(adopted::STATE) => {}
                    Ok(Entry::File { .. }) if adopted::is_twin(&path) => {}
                    Ok(Entry::Directory) if !path.ends_with(SET_ASIDE) => pending.push_front(path),
                    Ok(Entry::LinkedDirectory) if outside == Outside::Follow => pending.push_back(path),
                    Ok(Entry::File { is_symlink }) => names.push((path, is_symlink)),
                    Ok(_) => {}
                    Err(reason) => self.skip(&path, reason),
                }
            }
            progress.set_total(names.len());
        }
        names.sort_by(|left, right| (left.1, left.0.as_os_str()).cmp(&(right.1, right.0.as_os_str())));
        names
    }

    fn skip<Nothing: Default>(&mut self, path: &Path, reason: anyhow::Error) -> Nothing {
        self.skipped.push(Skipped { path: path.to_owned(), reason });
        Nothing::default()
    }
}

enum Entry {
    Directory,
    LinkedDirectory,
    File { is_symlink: bool },
    Other,
}

fn classify(entry: &fs::DirEntry, directory: &Path) -> Result<Entry> {
    let is_symlink = entry.file_type()?.is_symlink();
    let kind = match is_symlink.then(|| fs::metadata(entry.path())) {
        None => entry.file_type()?,
        Some(Ok(target)) => target.file_type(),
        Some(Err(error)) if system::is_link_loop(&error) => return Err(anyhow!("a symlink loop")),
        // Environments are full of links that lead nowhere, and nothing can be loaded through one.
        Some(Err(error)) if error.kind() == std::io::ErrorKind::NotFound => return Ok(Entry::Other),
        Some(Err(error)) => return Err(error.into()),
    };
    if kind.is_dir() && is_symlink {
        let leads_back = canonicalize(directory)?.starts_with(canonicalize(entry.path())?);
        return (!leads_back).then_some(Entry::LinkedDirectory).context("a symlink loop");
    }
    Ok(match kind {
        _ if kind.is_dir() => Entry::Directory,
        _ if kind.is_file() && system::may_be_binary(&entry.file_name()) => Entry::File { is_symlink },
        _ => Entry::Other,
    })
}

/// A bar that appears only once the scan has proved slow, and only on a terminal.
struct Progress {
    bar: ProgressBar,
    show_at: Option<Instant>,
}

impl Progress {
    fn new() -> Self {
        let style = ProgressStyle::with_template("Scanning {wide_bar} {pos}/{len} files");
        let bar = ProgressBar::hidden().with_style(style.unwrap_or_else(|_| ProgressStyle::default_bar()));
        Self { bar, show_at: Some(Instant::now() + PROGRESS_DELAY) }
    }

    fn set_total(&mut self, files: usize) {
        self.show_if_slow();
        self.bar.set_length(files as u64);
    }

    fn advance(&mut self) {
        self.show_if_slow();
        self.bar.inc(1);
    }

    fn show_if_slow(&mut self) {
        if self.show_at.take_if(|time| Instant::now() >= *time).is_some() {
            self.bar.set_draw_target(ProgressDrawTarget::stderr());
        }
    }
}

impl Drop for Progress {
    fn drop(&mut self) {
        self.bar.finish_and_clear();
    }
}
