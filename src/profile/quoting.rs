//! Names as they may be shown, for the library and the program: a name can hold any byte, and must not steer the
//! terminal.

use alloc::{format, string::String};
use core::fmt::Write;

/// Control characters, and bytes that are not UTF-8, become escapes that a shell reads back inside `$'…'`.
pub fn shown(name: &[u8]) -> String {
    escape(name, needs_escape)
}

/// The word as one would type it.
pub fn quoted(word: &[u8]) -> String {
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+=:,@%".contains(character);
    match str::from_utf8(word).ok().filter(|text| !text.contains(needs_escape)) {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.into(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", escape(word, |character| needs_escape(character) || r"\'".contains(character))),
    }
}

/// Control characters, and the marks that break lines or reverse the direction of text.
pub fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

/// Escapes the special characters, and the bytes that are not UTF-8.
pub fn escape(name: &[u8], is_special: impl Fn(char) -> bool) -> String {
    let mut text = String::new();
    for chunk in name.utf8_chunks() {
        for character in chunk.valid().chars() {
            if is_special(character) {
                let _ = write!(text, "{}", character.encode_utf8(&mut [0; 4]).as_bytes().escape_ascii());
            } else {
                text.push(character);
            }
        }
        let _ = write!(text, "{}", chunk.invalid().escape_ascii());
    }
    text
}
