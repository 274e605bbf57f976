//! The Python lines that the calling thread is in.
//!
//! Native code has usually let go of the interpreter's lock, and waiting for it could deadlock. But a thread's own frames
//! stay as they are until it returns to them, and hold their code. So they are read directly, and nothing is written.

use super::api::{Api, Method, Object};
use super::script::Script;
use crate::hash::{fold, scatter};
use crate::sys::thread;
use alloc::{boxed::Box, vec::Vec};
use core::ffi::{c_int, c_void};
use core::sync::atomic::{AtomicBool, AtomicU32, Ordering::SeqCst};
use hashbrown::HashTable;

/// How many frames of packages may lie between a native call and the user's line.
const DEEPEST: usize = 256;
/// A program that keeps compiling code must not make the table of its files grow for ever.
const MOST_FILES: usize = 4096;
const RECENT: usize = 128;
/// What the file names of installed packages and of Python's own code have in them.
const INSTALLED: [&[u8]; 6] =
    [b"site-packages", b"dist-packages", b"/lib/python3", b"/lib64/python3", b"\\Lib\\", b"<frozen "];
/// The file name of a frame that Python 3.13 and later put under a constructor's.
const CONSTRUCTOR_SHIM: &[u8] = b"__init__";
/// The least `owner` of a frame that runs no Python code.
const OWNED_BY_INTERPRETER: u8 = 3;

/// Offsets in every object, in one with a length, in `bytes` and in `str`.
const TYPE: usize = 8;
const LENGTH: usize = 16;
const BYTES: usize = 32;
const STRING_STATE: usize = 32;

#[derive(Clone, Copy)]
enum Position {
    /// An `int` at `at`, which counts units of so many bytes.
    Index { at: usize, unit: c_int },
    /// A pointer at `at`, into the instructions that begin `code` bytes into the code object.
    Pointer { at: usize, code: usize },
}

/// Where one release keeps things, in 64-bit builds that have the global lock.
#[derive(Clone, Copy)]
struct Layout {
    /// The pointers that lead from a thread's state to its innermost frame.
    innermost: &'static [usize],
    previous: usize,
    code: usize,
    position: Position,
    owner: Option<usize>,
    first_line: usize,
    file: usize,
    function: usize,
    line_table: usize,
    /// Where the characters of a compact `str` begin, if they are ASCII and if not.
    characters: (usize, usize),
}

const V9: Layout = Layout {
    innermost: &[24],
    previous: 24,
    code: 32,
    position: Position::Index { at: 104, unit: 1 },
    owner: None,
    first_line: 40,
    file: 104,
    function: 112,
    line_table: 120,
    characters: (48, 72),
};
const V10: Layout = Layout { position: Position::Index { at: 96, unit: 2 }, ..V9 };
const V11: Layout = Layout {
    innermost: &[56, 8],
    previous: 48,
    position: Position::Pointer { at: 56, code: 184 },
    first_line: 72,
    file: 112,
    function: 128,
    line_table: 136,
    ..V10
};
const V12: Layout = Layout {
    innermost: &[56, 0],
    previous: 8,
    code: 0,
    position: Position::Pointer { at: 56, code: 192 },
    owner: Some(70),
    first_line: 68,
    characters: (40, 56),
    ..V11
};
const V13: Layout = Layout { innermost: &[72], position: Position::Pointer { at: 56, code: 200 }, ..V12 };
const V14: Layout = Layout { position: Position::Pointer { at: 56, code: 208 }, owner: Some(74), ..V13 };
static LAYOUTS: [Layout; 6] = [V9, V10, V11, V12, V13, V14];

/// Python frees the frames of daemon threads as it ends, so an exit handler waits for readers and lets no more in.
static READERS: AtomicU32 = AtomicU32::new(0);
static IS_ENDING: AtomicBool = AtomicBool::new(false);
static END: Method = Method::without_arguments(c"end", end);
static SCRIPT: Script =
    Script::new("import atexit\ndef register(_):\n    atexit.register(end)\n    return 0\n\0", Some(&END));

unsafe extern "C" fn end(_: Object, _: Object) -> Object {
    IS_ENDING.store(true, SeqCst);
    while READERS.load(SeqCst) != 0 {
        thread::yield_now();
    }
    // SAFETY: the interpreter calls this with its lock held.
    unsafe { Api::integer(0) }
}

unsafe extern "C" fn register(_: *mut c_void) -> c_int {
    // SAFETY: the interpreter makes a pending call with its lock held.
    Api::get().map(|api| unsafe { SCRIPT.call(api, c"register", 0) });
    0
}

pub fn reset_in_child() {
    READERS.store(0, SeqCst);
}

/// # Safety
/// The object has a `T` there.
unsafe fn field<T: Copy>(object: Object, offset: usize) -> T {
    // SAFETY: by the contract above.
    unsafe { object.byte_add(offset).cast::<T>().read() }
}

fn mix(hash: u64, word: u64) -> u64 {
    scatter(hash.rotate_left(23) ^ word)
}

fn mix_bytes(hash: u64, bytes: &[u8]) -> u64 {
    let (words, rest) = bytes.as_chunks();
    let hash = words.iter().fold(hash, |hash, &word| mix(hash, u64::from_ne_bytes(word)));
    mix(hash, rest.iter().fold(0, |word, &byte| word << 8 | u64::from(byte)))
}

/// The characters of a `str`.
#[derive(Clone, Copy)]
struct Characters<'a> {
    bytes: &'a [u8],
    width: usize,
}

impl Characters<'_> {
    /// As UTF-8, with the bytes that Python could not decode put back.
    fn encode(self) -> Vec<u8> {
        let mut text = Vec::new();
        for bytes in self.bytes.chunks(self.width) {
            let number = bytes.iter().rfold(0, |number, &byte| number << 8 | u32::from(byte));
            match char::from_u32(number) {
                Some(character) => text.extend(character.encode_utf8(&mut [0; 4]).as_bytes()),
                None => text.push(number as u8),
            }
        }
        text
    }
}

/// The address and length of a file's name.
type FileKey = (usize, usize);

/// A frame of the calling thread's, at its current instruction.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    api: &'a Api,
    layout: &'a Layout,
    frame: Object,
    code: Object,
}

impl<'a> Frame<'a> {
    fn string(self, offset: usize) -> Characters<'a> {
        const COMPACT: u8 = 1 << 5;
        const ASCII: u8 = 1 << 6;
        // SAFETY: the code object has a `str` there, and the characters of a compact one follow its header.
        unsafe {
            let string: Object = field(self.code, offset);
            let state: u8 = field(string, STRING_STATE);
            if state & COMPACT == 0 {
                return Characters { bytes: b"?", width: 1 };
            }
            let start = if state & ASCII != 0 { self.layout.characters.0 } else { self.layout.characters.1 };
            let (length, width) = (field::<usize>(string, LENGTH), usize::from(state >> 2 & 7));
            Characters { bytes: core::slice::from_raw_parts(string.byte_add(start).cast(), length * width), width }
        }
    }

    fn file_key(self) -> FileKey {
        // SAFETY: the code object has a `str` there.
        unsafe {
            let name: Object = field(self.code, self.layout.file);
            (name.addr(), field(name, LENGTH))
        }
    }

    /// In bytes.
    fn instruction(self) -> c_int {
        // SAFETY: the layout is this release's.
        unsafe {
            match self.layout.position {
                Position::Index { at, unit } => field::<c_int>(self.frame, at) * unit,
                Position::Pointer { at, code } => {
                    field::<usize>(self.frame, at).wrapping_sub(self.code.addr() + code) as c_int
                }
            }
        }
    }

    pub fn file(self) -> Vec<u8> {
        self.string(self.layout.file).encode()
    }

    pub fn function(self) -> Vec<u8> {
        self.string(self.layout.function).encode()
    }

    /// It takes time in proportion to the function's length.
    pub fn line(self) -> u32 {
        // SAFETY: the call only reads the code object, which the frame holds.
        unsafe { (self.api.PyCode_Addr2Line)(self.code, self.instruction()) }.max(0) as u32
    }

    /// A hash that stands for the file, the function and the line, in code that stays loaded.
    fn address(self) -> u64 {
        // SAFETY: the layout is this release's.
        let first_line: u32 = unsafe { field(self.code, self.layout.first_line) };
        let place = u64::from(first_line) << 32 | u64::from(self.instruction() as u32);
        [self.code.addr() as u64, self.file_key().0 as u64, place].into_iter().fold(0, mix)
    }

    /// The same for any code. A notebook frees each statement's code, and the next one's takes its place.
    fn identity(self) -> u64 {
        const MOST_BYTES: usize = 32;
        let file = self.string(self.layout.file).bytes;
        // SAFETY: the layout is this release's, and the line table is `bytes`.
        let table = unsafe {
            let table: Object = field(self.code, self.layout.line_table);
            core::slice::from_raw_parts(table.byte_add(BYTES).cast::<u8>(), field(table, LENGTH))
        };
        let hash = mix_bytes(mix(self.address(), table.len() as u64), &file[file.len().saturating_sub(MOST_BYTES)..]);
        mix_bytes(hash, &table[..table.len().min(MOST_BYTES)])
    }
}

/// Where Python is, on one thread.
#[derive(Clone, Copy)]
pub struct Lines<'a> {
    /// The innermost frame of the user's own code, or else the innermost of all.
    pub own: Frame<'a>,
    /// The innermost frame, if it is another one.
    pub inner: Option<Frame<'a>>,
}

impl Lines<'_> {
    /// A hash for each of the two, or 0.
    pub fn ids(self) -> [u64; 2] {
        [self.own.identity(), self.inner.map_or(0, Frame::address)]
    }
}

/// One thread's reader.
pub struct Stack {
    api: &'static Api,
    layout: &'static Layout,
    /// Whether each file is installed code, and the same for those that were met lately.
    files: HashTable<(FileKey, bool)>,
    recent: Box<[(FileKey, bool); RECENT]>,
}

impl Stack {
    /// `None` unless the process is running a release of Python whose frames are known.
    pub fn new() -> Option<Self> {
        static HAS_REGISTERED: AtomicBool = AtomicBool::new(false);
        let api = super::interpreter().filter(|api| (api.Py_IsInitialized)() != 0 && !IS_ENDING.load(SeqCst))?;
        let layout = LAYOUTS.get(api.minor_version() as usize - 9)?;
        if !HAS_REGISTERED.swap(true, SeqCst) {
            // SAFETY: any thread may add a pending call, without the lock.
            unsafe { (api.Py_AddPendingCall)(register, core::ptr::null_mut()) };
        }
        Some(Self { api, layout, files: HashTable::new(), recent: Box::new([((0, 0), false); RECENT]) })
    }

    /// Calls `read` with the calling thread's lines, if it is in Python code.
    pub fn with_lines<R>(&mut self, read: impl FnOnce(Option<Lines>) -> R) -> R {
        READERS.fetch_add(1, SeqCst);
        let is_running = !IS_ENDING.load(SeqCst) && (self.api.Py_IsInitialized)() != 0;
        let result = read(is_running.then(|| self.lines()).flatten());
        READERS.fetch_sub(1, SeqCst);
        result
    }

    fn lines(&mut self) -> Option<Lines<'static>> {
        let mut frames = frames(self.api, self.layout).take(DEEPEST);
        let innermost = frames.next()?;
        let own = self.is_installed(innermost).then(|| frames.find(|&frame| !self.is_installed(frame))).flatten();
        Some(Lines { own: own.unwrap_or(innermost), inner: own.and(Some(innermost)) })
    }

    #[inline]
    fn is_installed(&mut self, frame: Frame) -> bool {
        let key = frame.file_key();
        let slot = (scatter(key.0 as u64) >> (64 - RECENT.ilog2())) as usize;
        if self.recent[slot].0 != key {
            self.recent[slot] = (key, self.look_up(frame, key));
        }
        self.recent[slot].1
    }

    #[cold]
    fn look_up(&mut self, frame: Frame, key: FileKey) -> bool {
        let hash = |(address, _)| fold(address as u64);
        if let Some(known) = self.files.find(hash(key), |known| known.0 == key) {
            return known.1;
        }
        let name = frame.file();
        let has = |part: &&[u8]| name.windows(part.len()).any(|window| window == *part);
        let is_installed = INSTALLED.iter().any(has) || name == CONSTRUCTOR_SHIM;
        if self.files.len() == MOST_FILES {
            self.files.clear();
        }
        self.files.insert_unique(hash(key), (key, is_installed), |known| hash(known.0));
        is_installed
    }
}

/// From the innermost outwards.
fn frames<'a>(api: &'a Api, layout: &'a Layout) -> impl Iterator<Item = Frame<'a>> {
    // SAFETY: each offset is that of a pointer, in this release, and the thread's own state and frames do not change.
    let follow = |object: Object, &offset: &usize| Some(unsafe { field::<Object>(object, offset) }).filter(is_some);
    let state = Some((api.PyGILState_GetThisThreadState)()).filter(is_some);
    let innermost = state.and_then(|state| layout.innermost.iter().try_fold(state, follow));
    core::iter::successors(innermost, move |&frame| follow(frame, &layout.previous)).filter_map(move |frame| {
        // SAFETY: the layout is this release's.
        let is_python = layout.owner.is_none_or(|at| unsafe { field::<u8>(frame, at) } < OWNED_BY_INTERPRETER);
        // Python 3.14 keeps flags in the low bits.
        let code = follow(frame, &layout.code).filter(|_| is_python)?.map_addr(|address| address & !3);
        // SAFETY: any object has a word there. In a free-threaded build it is not the type, so no frame is found.
        (unsafe { field::<Object>(code, TYPE) }.addr() == api.PyCode_Type.0).then_some(Frame {
            api,
            layout,
            frame,
            code,
        })
    })
}

fn is_some(object: &Object) -> bool {
    !object.is_null()
}
