//! One-line messages on stderr. They allocate nothing, so they work when memory has run out.

use crate::sys::process::{self, Stream};
use crate::sys::{clock, errno::Errno};
use core::fmt::{self, Write};
use core::sync::atomic::{AtomicBool, Ordering::SeqCst};

/// Prints one line and carries on.
macro_rules! warn {
    ($($text:tt)*) => { $crate::report::warn(format_args!($($text)*)) };
}

/// Like `warn!`, but only the first time that this line of code is reached.
macro_rules! warn_once {
    ($($text:tt)*) => {{
        use core::sync::atomic::{AtomicBool, Ordering::SeqCst};
        static SAID: AtomicBool = AtomicBool::new(false);
        if !SAID.load(SeqCst) && !SAID.swap(true, SeqCst) {
            warn!($($text)*);
        }
    }};
}

/// Prints one line and ends the program with status 1.
macro_rules! fatal {
    ($($text:tt)*) => { $crate::report::fatal(format_args!($($text)*)) };
}

static WARNINGS_ON: AtomicBool = AtomicBool::new(true);

pub fn set_warnings(on: bool) {
    WARNINGS_ON.store(on, SeqCst);
}

#[cold]
pub fn warn(text: fmt::Arguments) {
    if WARNINGS_ON.load(SeqCst) {
        say(text);
    }
}

#[cold]
pub fn fatal(text: fmt::Arguments) -> ! {
    static ENDING: AtomicBool = AtomicBool::new(false);
    if ENDING.swap(true, SeqCst) {
        // A whole team may get here: let the first thread finish its line and flush the program's output.
        clock::nap(2_000_000_000);
    } else {
        say(text);
        process::flush_streams();
    }
    // Other threads still use the objects that destructors would end.
    process::exit_without_destructors(1)
}

/// An `error` directive that takes effect at run time.
pub fn directive(message: &[u8], is_fatal: bool) {
    let (text, separator) =
        (alloc::string::String::from_utf8_lossy(message), if message.is_empty() { "" } else { ": " });
    if is_fatal {
        fatal!("fatal error from an error directive{separator}{text}");
    }
    say(format_args!("warning from an error directive{separator}{text}"));
}

/// Prints one line, whether or not warnings are on.
pub fn say(text: fmt::Arguments) {
    let mut line = Line { bytes: [0; Line::CAPACITY], length: 0 };
    // `Line` never fails: it cuts what does not fit.
    let _ = write!(line, "monomp: {text}");
    line.bytes[line.length] = b'\n';
    Errno::preserved(|| Stream::Error.write(&line.bytes[..=line.length]));
}

struct Line {
    bytes: [u8; Line::CAPACITY],
    length: usize,
}

impl Line {
    const CAPACITY: usize = 1024;
}

impl Write for Line {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        let taken = text.floor_char_boundary(Self::CAPACITY - 1 - self.length);
        self.bytes[self.length..][..taken].copy_from_slice(&text.as_bytes()[..taken]);
        self.length += taken;
        Ok(())
    }
}
