//! Reads what the library recorded. The file may be damaged, cut short or still growing.

use super::format::{BLOCK, Command, MAGIC, Process, Record, Site, Tag, VERSION, Word};
use crate::system::OsStringExt;
use crate::terminal::shown;
use anyhow::{Context, Result, ensure};
use std::collections::HashMap;
use std::ffi::OsString;
use std::fs::{self, File};
use std::io::Read;
use std::path::{Path, PathBuf};

/// The magic number and the version.
const HEADING: usize = 2;

pub struct Recording {
    words: Vec<Word>,
}

/// Where a site's code is.
#[derive(Clone, Default, PartialEq, Eq, Hash)]
pub struct Origin {
    pub path: PathBuf,
    pub build_id: Vec<u8>,
    pub offset: u64,
}

/// The files named, and the recordings in the directories named.
pub fn find(paths: &[PathBuf]) -> Result<Vec<PathBuf>> {
    let mut found = Vec::new();
    for path in paths {
        if !path.is_dir() {
            found.push(path.clone());
            continue;
        }
        let entries = fs::read_dir(path).with_context(|| format!("cannot read {}", shown(path)))?;
        found.extend(entries.flatten().map(|entry| entry.path()).filter(|path| is_recording(path).unwrap_or(false)));
    }
    found.sort();
    found.dedup();
    Ok(found)
}

pub fn is_recording(path: &Path) -> std::io::Result<bool> {
    let mut magic = Vec::new();
    // Opening a pipe could block.
    if fs::metadata(path)?.is_file() {
        File::open(path)?.take(8).read_to_end(&mut magic)?;
    }
    Ok(magic == MAGIC.to_le_bytes())
}

fn bytes(words: &[Word]) -> impl Iterator<Item = u8> {
    words.iter().flat_map(|word| word.get().to_le_bytes())
}

impl Recording {
    pub fn read(path: &Path) -> Result<Self> {
        let read = || {
            ensure!(is_recording(path)?, "it is not a recording from MONOMP_PROFILE or MONOMP_TRACE");
            Self::parse(&fs::read(path)?)
        };
        read().with_context(|| format!("cannot read {}", shown(path)))
    }

    fn parse(bytes: &[u8]) -> Result<Self> {
        let words = bytes.as_chunks().0.iter().map(|&word| Word(u64::from_le_bytes(word).into())).collect();
        let recording = Self { words };
        let version = recording.words.get(1).context("it is cut short")?.get();
        ensure!(version == VERSION, "its format is version {version}, and this monomp reads version {VERSION}");
        ensure!(recording.all::<Process>().next().is_some(), "it is cut short");
        Ok(recording)
    }

    /// Each record of one kind, with the thread that wrote it and the words after it.
    fn entries<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = (u32, &'a R, &'a [Word])> {
        let mut position = HEADING;
        std::iter::from_fn(move || {
            loop {
                let tag = Tag::unpack(self.words.get(position)?.get());
                let body = self.words.get(position + 1..position + 1 + tag.length)?;
                position =
                    if tag.kind == 0 { (position + 1).next_multiple_of(BLOCK) } else { position + 1 + tag.length };
                if let Some((record, rest)) = R::split(body).filter(|_| tag.kind == R::KIND) {
                    return Some((tag.thread, record, rest));
                }
            }
        })
    }

    pub fn by_thread<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = (u32, &'a R)> {
        self.entries().map(|(thread, record, _)| (thread, record))
    }

    pub fn all<'a, R: Record + 'a>(&'a self) -> impl Iterator<Item = &'a R> {
        self.entries().map(|(_, record, _)| record)
    }

    pub fn process(&self) -> &Process {
        self.all().next().expect("`parse` found one")
    }

    pub fn command(&self) -> Vec<String> {
        let Some((_, command, text)) = self.entries::<Command>().next() else { return Vec::new() };
        let text: Vec<u8> = bytes(text).take(command.length.get() as usize).collect();
        String::from_utf8_lossy(&text).split_terminator('\0').map(String::from).collect()
    }

    /// Where each site's code is, by the site's id.
    pub fn origins(&self) -> HashMap<u64, Origin> {
        let origin = |(_, site, text): (u32, &Site, &[Word])| {
            let mut text = bytes(text);
            let build_id = text.by_ref().take(site.build_id_length.get() as usize).collect();
            let path = OsString::from_vec(text.take(site.path_length.get() as usize).collect()).into();
            (site.id.get(), Origin { path, build_id, offset: site.offset.get() })
        };
        self.entries().map(origin).collect()
    }
}
