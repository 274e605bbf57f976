//! The affinity format in force, and the line that it gives for the calling thread.

use super::Position;
use crate::config;
use crate::dialect::Dialect;
use crate::places::cpu_list;
use crate::places::format::{self, Field, Value};
use crate::sys::{cpus, errno::Errno};
use alloc::{boxed::Box, vec::Vec};
use core::ptr::{from_ref, null_mut};
use core::sync::atomic::{AtomicPtr, Ordering::SeqCst};

/// A format that the program has set. Another thread may be reading it, so it is kept, and reused if set again.
struct Kept {
    text: Vec<u8>,
    older: *mut Kept,
}

static NEWEST: AtomicPtr<Kept> = AtomicPtr::new(null_mut());
static IN_FORCE: AtomicPtr<Kept> = AtomicPtr::new(null_mut());

fn kept(pointer: *mut Kept) -> Option<&'static Kept> {
    // SAFETY: every pointer in this module is null or to a leaked `Kept`, which no longer changes.
    unsafe { pointer.as_ref() }
}

pub fn set_format(text: &[u8]) {
    let mut all = core::iter::successors(kept(NEWEST.load(SeqCst)), |format| kept(format.older));
    let format =
        all.find(|format| format.text == text).map(|format| from_ref(format).cast_mut()).unwrap_or_else(|| {
            let new = Box::into_raw(Box::new(Kept { text: text.to_vec(), older: null_mut() }));
            let _ = NEWEST.fetch_update(SeqCst, SeqCst, |older| {
                // SAFETY: no other thread can reach `new` until this update succeeds.
                unsafe { (*new).older = older };
                Some(new)
            });
            new
        });
    IN_FORCE.store(format, SeqCst);
}

pub fn format_in_force(dialect: Dialect) -> &'static [u8] {
    let set = kept(IN_FORCE.load(SeqCst)).map(|format| &format.text);
    set.or(config::get().settings.affinity_format.as_ref()).map_or(format::default(dialect), |text| text)
}

/// The calling thread's line. An empty format stands for the one in force.
pub fn capture(format: &[u8], position: Position) -> Vec<u8> {
    let format = if format.is_empty() { format_in_force(position.dialect) } else { format };
    format::expand(format, &|field| match field {
        Field::TeamNumber => Value::Number(position.team_number.into()),
        Field::TeamCount => Value::Number(position.team_count.into()),
        Field::Level => Value::Number(position.level.into()),
        Field::ThreadNumber => Value::Number(position.number.into()),
        Field::ThreadCount => Value::Number(position.size.into()),
        Field::Ancestor => Value::Number(if position.level == 0 { -1 } else { position.ancestor.into() }),
        Field::Host => Value::Text(host_name()),
        Field::Process => Value::Number(process_id()),
        Field::NativeThread => match position.dialect {
            // SAFETY: `pthread_self` has no preconditions.
            Dialect::Gnu => Value::Address(unsafe { libc::pthread_self() } as usize),
            Dialect::Llvm => Value::Number(crate::sys::thread::id().into()),
        },
        Field::Cpus => Value::Text(cpu_list::show(&cpus::allowed(), position.dialect).into_bytes()),
    })
}

/// Prints the line where the dialect's own runtime does, through stdio, so that it keeps its turn in the output.
pub fn print(format: &[u8], position: Position) {
    unsafe extern "C" {
        static mut stdout: *mut libc::FILE;
        static mut stderr: *mut libc::FILE;
    }
    let mut line = capture(format, position);
    line.push(b'\n');
    // SAFETY: the streams are libc's own, and the pointer and length come from one vector.
    Errno::preserved(|| unsafe {
        let stream = if position.dialect == Dialect::Gnu { stderr } else { stdout };
        libc::fwrite(line.as_ptr().cast(), 1, line.len(), stream);
        libc::fflush(stream);
    });
}

fn host_name() -> Vec<u8> {
    let mut name = [0u8; 256];
    // SAFETY: the pointer and length come from one array. It is longer than any name, so the call cannot fail.
    unsafe { libc::gethostname(name.as_mut_ptr().cast(), name.len()) };
    name.into_iter().take_while(|&byte| byte != 0).collect()
}

pub(super) fn process_id() -> i64 {
    // SAFETY: `getpid` has no preconditions.
    unsafe { libc::getpid() }.into()
}
