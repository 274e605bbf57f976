//! A recording's file. It is mapped and shared, so it is complete however the process ends.

use super::format::{BLOCK, MAGIC, Record, Tag, VERSION, Word};
use super::quoting::shown;
use crate::sys::errno::Errno;
use alloc::ffi::CString;
use core::ffi::{CStr, c_int};
use core::mem::MaybeUninit;
use core::ptr::null_mut;
use core::sync::atomic::{AtomicBool, AtomicUsize, Ordering::SeqCst};

const BLOCK_BYTES: usize = BLOCK * size_of::<Word>();
const MOST_BLOCKS_IN_CHUNK: usize = 16;

/// The file has a limit for each use, so that a full timeline leaves room for totals.
#[derive(Clone, Copy)]
pub enum Use {
    Totals,
    Timeline,
}

impl Use {
    const fn limit(self) -> usize {
        (32 << 20) / BLOCK_BYTES
    }

    /// How many blocks a thread takes at a time.
    const fn blocks(self) -> usize {
        match self {
            Self::Totals => 4,
            Self::Timeline => MOST_BLOCKS_IN_CHUNK,
        }
    }
}

const MAPPED_BYTES: usize = (Use::Totals.limit() + Use::Timeline.limit()) * BLOCK_BYTES;

pub struct Store {
    /// No descriptor is kept, since the program might close it and open another file under its number.
    path: CString,
    identity: (libc::dev_t, libc::ino_t),
    mapping: *mut Word,
    blocks_used: AtomicUsize,
    blocks_by_use: [AtomicUsize; 2],
    can_grow: AtomicBool,
}

// SAFETY: the mapping is reached only as atomic words, and each chunk of it is handed out once.
unsafe impl Sync for Store {}

struct Descriptor(c_int);

impl Descriptor {
    fn open(path: &CStr, flags: c_int) -> Result<Self, Errno> {
        // SAFETY: the path is terminated.
        match unsafe { libc::open(path.as_ptr(), flags | libc::O_RDWR | libc::O_CLOEXEC, 0o666) } {
            -1 => Err(Errno::last()),
            file => Ok(Self(file)),
        }
    }

    fn identity(&self) -> Result<(libc::dev_t, libc::ino_t), Errno> {
        let mut status = MaybeUninit::<libc::stat>::uninit();
        // SAFETY: `fstat` fills in the status when it succeeds.
        unsafe {
            match libc::fstat(self.0, status.as_mut_ptr()) {
                0 => Ok((status.assume_init().st_dev, status.assume_init().st_ino)),
                _ => Err(Errno::last()),
            }
        }
    }

    /// Claims disk space now: running out of it at a store to the mapping would raise SIGBUS.
    fn write_zeros(&self, first_block: usize, blocks: usize) -> Result<(), Errno> {
        static ZEROS: [u8; BLOCK_BYTES] = [0; BLOCK_BYTES];
        let mut limit = libc::rlimit { rlim_cur: libc::RLIM_INFINITY, rlim_max: 0 };
        // SAFETY: `getrlimit` only writes the limit.
        unsafe { libc::getrlimit(libc::RLIMIT_FSIZE, &mut limit) };
        if ((first_block + blocks) * BLOCK_BYTES) as libc::rlim_t > limit.rlim_cur {
            // The write would raise SIGXFSZ.
            return Err(Errno(libc::EFBIG));
        }
        let parts =
            [libc::iovec { iov_base: ZEROS.as_ptr().cast_mut().cast(), iov_len: BLOCK_BYTES }; MOST_BLOCKS_IN_CHUNK];
        let parts = &parts[..blocks];
        // SAFETY: each part is readable for its length.
        match unsafe { libc::pwritev(self.0, parts.as_ptr(), blocks as c_int, (first_block * BLOCK_BYTES) as _) } {
            -1 => Err(Errno::last()),
            written if written as usize == blocks * BLOCK_BYTES => Ok(()),
            _ => Err(Errno(libc::ENOSPC)),
        }
    }
}

impl Drop for Descriptor {
    fn drop(&mut self) {
        // SAFETY: the descriptor is ours.
        unsafe { libc::close(self.0) };
    }
}

impl Store {
    /// Makes a new file, never over an old one. The chunk is the rest of the file's first blocks.
    pub fn create(path: CString) -> Result<(Self, Chunk), Errno> {
        let file = Descriptor::open(&path, libc::O_CREAT | libc::O_EXCL)?;
        let blocks = Use::Totals.blocks();
        let map = || {
            file.write_zeros(0, blocks)?;
            let (identity, access) = (file.identity()?, libc::PROT_READ | libc::PROT_WRITE);
            // SAFETY: a new mapping touches no memory in use.
            match unsafe { libc::mmap(null_mut(), MAPPED_BYTES, access, libc::MAP_SHARED, file.0, 0) } {
                libc::MAP_FAILED => Err(Errno::last()),
                mapping => Ok((identity, mapping.cast())),
            }
        };
        // SAFETY: the path is terminated.
        let (identity, mapping) = map().inspect_err(|_| _ = unsafe { libc::unlink(path.as_ptr()) })?;
        let (blocks_used, blocks_by_use) = (blocks.into(), [blocks.into(), 0.into()]);
        let store = Self { path, identity, mapping, blocks_used, blocks_by_use, can_grow: true.into() };
        let (heading, free) = store.words(0, blocks).split_at(2);
        heading[0].set(MAGIC);
        heading[1].set(VERSION);
        Ok((store, Chunk { purpose: Use::Totals, whole: &[], free }))
    }

    pub fn path(&self) -> &CStr {
        &self.path
    }

    fn words(&self, first_block: usize, blocks: usize) -> &'static [Word] {
        // SAFETY: the limits on each use keep every block inside the mapping, which is never unmapped.
        unsafe { core::slice::from_raw_parts(self.mapping.add(first_block * BLOCK), blocks * BLOCK) }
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
        let written = Descriptor::open(&self.path, 0).and_then(|file| match file.identity()? == self.identity {
            true => file.write_zeros(first, blocks),
            false => Err(Errno(libc::ENOENT)),
        });
        if let Err(error) = written {
            // A file that was removed is no longer wanted.
            if self.can_grow.swap(false, SeqCst) && error.0 != libc::ENOENT {
                warn!("cannot extend the profile {}: {error}; events will be dropped", shown(self.path.to_bytes()));
            }
            return None;
        }
        Some(self.words(first, blocks))
    }

    /// Lets go of the file. Other threads may still be writing, so private memory takes its place.
    pub fn detach(&self) {
        self.can_grow.store(false, SeqCst);
        let flags = libc::MAP_FIXED | libc::MAP_PRIVATE | libc::MAP_ANONYMOUS | libc::MAP_NORESERVE;
        // SAFETY: this replaces exactly our own mapping, and no writer relies on what it reads there.
        unsafe { libc::mmap(self.mapping.cast(), MAPPED_BYTES, libc::PROT_READ | libc::PROT_WRITE, flags, -1, 0) };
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
            // SAFETY: finished spans are not touched again. The file keeps them; the process need not.
            unsafe {
                libc::madvise(self.whole.as_ptr().cast_mut().cast(), size_of_val(self.whole), libc::MADV_DONTNEED)
            };
        }
        // SAFETY: this only faults the pages in, all in one call. An old kernel refuses, and faults them one by one.
        unsafe { libc::madvise(words.as_ptr().cast_mut().cast(), size_of_val(words), libc::MADV_POPULATE_WRITE) };
        (self.whole, self.free) = (words, words);
        Some(())
    }
}
