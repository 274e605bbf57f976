//! Names as they may be shown: a file name can hold any byte, and must not steer the terminal.

use std::ffi::OsStr;
use std::fmt::Write;

/// Control characters, and bytes that are not UTF-8, become escapes that a shell reads back inside `$'…'`.
pub fn shown(name: impl AsRef<OsStr>) -> String {
    escape(name.as_ref(), needs_escape)
}

/// The name for JSON, which has its own escapes for all but bytes that are not UTF-8.
pub fn unicode(name: impl AsRef<OsStr>) -> String {
    escape(name.as_ref(), |_| false)
}

/// The word as one would type it.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    let word = word.as_ref();
    let is_plain = |character: char| character.is_alphanumeric() || "/._-+=:,@%".contains(character);
    match word.to_str().filter(|text| !text.contains(needs_escape)) {
        Some(text) if !text.is_empty() && text.chars().all(is_plain) => text.to_owned(),
        Some(text) => format!("'{}'", text.replace('\'', r"'\''")),
        None => format!("$'{}'", escape(word, |character| needs_escape(character) || r"\'".contains(character))),
    }
}

/// Control characters, and the marks that break lines or reverse the direction of text.
pub fn needs_escape(character: char) -> bool {
    character.is_control() || matches!(character, '\u{2028}'..='\u{202e}' | '\u{2066}'..='\u{2069}')
}

fn escape(name: &OsStr, is_special: impl Fn(char) -> bool) -> String {
    let mut text = String::new();
    for chunk in name.as_encoded_bytes().utf8_chunks() {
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
