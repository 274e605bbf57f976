//! The affinity format: text with fields of the form `%[[[0].]width]type`.

use alloc::{format, vec::Vec};

/// Wider fields are cut to this, so that no format costs much memory.
const WIDEST: usize = 4096;

#[derive(Clone, Copy, Debug, PartialEq, Eq)]
pub enum Field {
    TeamNumber,
    TeamCount,
    Level,
    ThreadNumber,
    ThreadCount,
    Ancestor,
    Host,
    Process,
    NativeThread,
    Cpus,
}

const FIELDS: [(u8, &str, Field); 10] = [
    (b't', "team_num", Field::TeamNumber),
    (b'T', "num_teams", Field::TeamCount),
    (b'L', "nesting_level", Field::Level),
    (b'n', "thread_num", Field::ThreadNumber),
    (b'N', "num_threads", Field::ThreadCount),
    (b'a', "ancestor_tnum", Field::Ancestor),
    (b'H', "host", Field::Host),
    (b'P', "process_id", Field::Process),
    (b'i', "native_thread_id", Field::NativeThread),
    (b'A', "thread_affinity", Field::Cpus),
];

pub enum Value {
    Number(i64),
    Address(usize),
    Text(Vec<u8>),
}

/// An unknown field comes out as `undefined`.
pub fn expand(mut format: &[u8], value_of: &dyn Fn(Field) -> Value) -> Vec<u8> {
    let mut line = Vec::new();
    while let Some(&byte) = format.split_off_first() {
        if byte != b'%' || format.is_empty() || eat(&mut format, b'%') {
            line.push(byte);
            continue;
        }
        let (zeros, right) = (eat(&mut format, b'0'), eat(&mut format, b'.'));
        let mut width = 0;
        while let [digit @ b'0'..=b'9', rest @ ..] = format {
            (width, format) = ((width * 10 + usize::from(digit - b'0')).min(WIDEST), rest);
        }
        let (prefix, text, numeric) = match field(&mut format).map(value_of) {
            Some(Value::Number(number)) => {
                (if number < 0 { "-" } else { "" }, format!("{}", number.unsigned_abs()).into_bytes(), true)
            }
            Some(Value::Address(address)) => ("0x", format!("{address:x}").into_bytes(), true),
            Some(Value::Text(text)) => ("", text, false),
            None => ("", b"undefined".to_vec(), false),
        };
        let room = width.saturating_sub(prefix.len() + text.len());
        let (before, between, after) = match right {
            true if zeros && numeric => (0, room, 0),
            true => (room, 0, 0),
            false => (0, 0, room),
        };
        line.resize(line.len() + before, b' ');
        line.extend_from_slice(prefix.as_bytes());
        line.resize(line.len() + between, b'0');
        line.extend_from_slice(&text);
        line.resize(line.len() + after, b' ');
    }
    line
}

fn eat(format: &mut &[u8], byte: u8) -> bool {
    format.strip_prefix(&[byte]).map(|rest| *format = rest).is_some()
}

fn field(format: &mut &[u8]) -> Option<Field> {
    let letter = *format.split_off_first()?;
    let row = if letter == b'{' {
        let name = format.split_off(..format.iter().position(|&byte| byte == b'}').unwrap_or(format.len()))?;
        eat(format, b'}').then(|| FIELDS.iter().find(|(_, long, _)| long.as_bytes() == name))?
    } else {
        FIELDS.iter().find(|(short, ..)| *short == letter)
    };
    row.map(|&(.., field)| field)
}
