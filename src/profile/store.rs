//! A recording's file. It is mapped and shared, so it is complete however the process ends.

use super::format::{BLOCK, MAGIC, Record, Tag, VERSION, Word};
use super::quoting::shown;
use crate::sys::{errno::Errno, mapped_file::MappedFile};
use alloc::ffi::CString;
use core::ffi::{CStr, c_void};
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const BLOCK_BYTES: usize = BLOCK * size_of::<Word>();

/// The file has a limit for each use, so that a full timeline, or a label for each of a million steps, leaves room for
/// totals.
#[derive(Clone, Copy)]
pub enum Use {
    Totals,
    /// Callers and constructs.
    Details,
    Timeline,
}

impl Use {
    const fn limit(self) -> usize {
        match self {
            Self::Totals | Self::Timeline => (32 << 20) / BLOCK_BYTES,
            Self::Details => (16 << 20) / BLOCK_BYTES,
        }
    }

    /// How many blocks a thread takes at a time.
    const fn blocks(self) -> usize {
        match self {
            Self::Totals | Self::Details => 4,
            Self::Timeline => 16,
        }
    }
}

const MAPPED_BYTES: usize = (Use::Totals.limit() + Use::Details.limit() + Use::Timeline.limit()) * BLOCK_BYTES;

pub struct Store {
    file: MappedFile,
    blocks_used: AtomicUsize,
    blocks_by_use: [AtomicUsize; 3],
    can_grow: AtomicBool,
}

/// # Safety
/// The file has that many blocks mapped at `start`. It never unmaps them.
unsafe fn words(start: *mut c_void, blocks: usize) -> &'static [Word] {
    // SAFETY: by the contract above.
    unsafe { core::slice::from_raw_parts(start.cast(), blocks * BLOCK) }
}

impl Store {
    /// Makes a new file, never over an old one. The chunk is the rest of the file's first blocks.
    pub fn create(path: CString) -> Result<(Self, Chunk), Errno> {
        let blocks = Use::Totals.blocks();
        let file = MappedFile::create(path, blocks * BLOCK_BYTES, MAPPED_BYTES)?;
        let (blocks_used, blocks_by_use) = (blocks.into(), [blocks.into(), 0.into(), 0.into()]);
        let store = Self { file, blocks_used, blocks_by_use, can_grow: true.into() };
        // SAFETY: the file was made with these blocks.
        let (heading, free) = unsafe { words(store.file.start, blocks) }.split_at(2);
        heading[0].set(MAGIC);
        heading[1].set(VERSION);
        Ok((store, Chunk { purpose: Use::Totals, whole: &[], free }))
    }

    pub fn path(&self) -> &CStr {
        &self.file.path
    }

    /// Zeroed words for one thread to fill, unless the file is at its limit or cannot be written.
    fn grow(&self, purpose: Use) -> Option<&'static [Word]> {
        let blocks = purpose.blocks();
        let within_limit = |used| Some(used + blocks).filter(|&total| total <= purpose.limit());
        if !self.can_grow.load(SeqCst)
            || self.blocks_by_use[purpose as usize].fetch_update(SeqCst, SeqCst, within_limit).is_err()
        {
            return None;
        }
        let first = self.blocks_used.fetch_add(blocks, SeqCst);
        let complain = |&error: &Errno| {
            // A file that was removed is no longer wanted.
            if self.can_grow.swap(false, SeqCst) && error != Errno::NOT_FOUND {
                warn!("cannot extend the profile {}: {error}; events will be dropped", shown(self.path().to_bytes()));
            }
        };
        let start = self.file.extend(first * BLOCK_BYTES, blocks * BLOCK_BYTES).inspect_err(complain).ok()?;
        // SAFETY: the limits on each use keep the new blocks within the file's capacity.
        Some(unsafe { words(start, blocks) })
    }

    /// Lets go of the file. Other threads may still be writing, so private memory takes its place.
    pub fn detach(&self) {
        self.can_grow.store(false, SeqCst);
        self.file.detach();
    }
}

/// The part of the file that one thread is filling.
pub struct Chunk {
    purpose: Use,
    whole: &'static [Word],
    free: &'static [Word],
}

impl Chunk {
    pub const fn empty(purpose: Use) -> Self {
        Self { purpose, whole: &[], free: &[] }
    }

    /// A new, zeroed record with `text` after it.
    #[inline]
    pub fn append<R: Record>(&mut self, store: &Store, thread: u32, text: &[u8]) -> Option<&'static R> {
        let length = R::WORDS + text.len().div_ceil(size_of::<Word>());
        if self.free.len() <= length {
            self.renew(store)?;
        }
        let (words, free) = self.free.split_at_checked(1 + length)?;
        self.free = free;
        words[0].set(Tag { kind: R::KIND, length, thread }.pack());
        let (record, tail) = R::split(&words[1..])?;
        for (word, bytes) in tail.iter().zip(text.chunks(size_of::<Word>())) {
            word.set(bytes.iter().rfold(0, |value, &byte| value << 8 | u64::from(byte)));
        }
        Some(record)
    }

    #[cold]
    fn renew(&mut self, store: &Store) -> Option<()> {
        let words = store.grow(self.purpose)?;
        if matches!(self.purpose, Use::Timeline) && !self.whole.is_empty() {
            // Finished spans are not touched again. The file keeps them; the process need not.
            store.file.set_resident(self.whole, false);
        }
        store.file.set_resident(words, true);
        (self.whole, self.free) = (words, words);
        Some(())
    }
}
