//! The affinity format in force, and the line that it gives for the calling thread.

use super::Position;
use crate::config;
use crate::dialect::Dialect;
use crate::places::cpu_list;
use crate::places::format::{self, Field, Value};
use crate::sync::AtomicRef;
use crate::sys::process::{self, Stream};
use crate::sys::{cpus, thread};
use alloc::vec::Vec;

/// A format that the program has set. Another thread may be reading it, so it is kept, and reused if set again.
struct Kept {
    text: Vec<u8>,
    newer: AtomicRef<Kept>,
}

static OLDEST: AtomicRef<Kept> = AtomicRef::new();
static IN_FORCE: AtomicRef<Kept> = AtomicRef::new();

pub fn set_format(text: &[u8]) {
    let make = || Kept { text: text.to_vec(), newer: AtomicRef::new() };
    let mut format = OLDEST.get_or_make(make);
    while format.text != text {
        format = format.newer.get_or_make(make);
    }
    IN_FORCE.set(format);
}

pub fn format_in_force(dialect: Dialect) -> &'static [u8] {
    let set = IN_FORCE.get().map(|format| &format.text);
    set.or(config::get().settings.affinity_format.as_ref()).map_or(dialect.default_affinity_format(), |text| text)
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
        Field::Host => Value::Text(process::host_name()),
        Field::Process => Value::Number(process::id().into()),
        Field::NativeThread if position.dialect.names_threads_by_handle() => Value::Address(thread::own_handle() as _),
        Field::NativeThread => Value::Number(thread::id().into()),
        Field::Cpus => Value::Text(cpu_list::show(&cpus::allowed(), position.dialect).into_bytes()),
    })
}

/// Prints the line where the dialect's own runtime does.
pub fn print(format: &[u8], position: Position) {
    let stream = if position.dialect.displays_affinity_on_stderr() { Stream::Error } else { Stream::Output };
    stream.print(&[&capture(format, position)[..], b"\n"].concat());
}
