//! Names, messages and JSON as they may reach a terminal.

#[path = "../../../profile/quoting.rs"]
mod quoting;

use serde::Serialize;
use std::ffi::OsStr;

/// The name for a terminal: control characters, and bytes that are not UTF-8, become escapes.
pub fn shown(name: impl AsRef<OsStr>) -> String {
    quoting::shown(name.as_ref().as_encoded_bytes())
}

/// The name for JSON, which has its own escapes for all but bytes that are not UTF-8.
pub fn unicode(name: impl AsRef<OsStr>) -> String {
    quoting::escape(name.as_ref().as_encoded_bytes(), |_| false)
}

/// The word as one would type it.
pub fn quoted(word: impl AsRef<OsStr>) -> String {
    if cfg!(windows) { quoted_for_windows(&shown(word)) } else { quoting::quoted(word.as_ref().as_encoded_bytes()) }
}

/// Double quotes mean the same to cmd.exe and PowerShell. Backslashes are doubled only before one.
fn quoted_for_windows(word: &str) -> String {
    if !word.is_empty() && word.chars().all(|it| it.is_alphanumeric() || r"/\._-+=:".contains(it)) {
        return word.into();
    }
    let doubled = |part: &str| format!("{part}{}", &part[part.trim_end_matches('\\').len()..]);
    format!("\"{}\"", word.split('"').map(doubled).collect::<Vec<_>>().join("\\\""))
}

/// The command as one would type it.
pub fn command_line(words: impl IntoIterator<Item: AsRef<OsStr>>) -> String {
    words.into_iter().map(quoted).collect::<Vec<_>>().join(" ")
}

/// An error with its causes. Each line is escaped, because other crates put names in their messages as they are.
pub fn error_chain(error: &anyhow::Error) -> String {
    format!("{error:#}").split('\n').map(shown).collect::<Vec<_>>().join("\n")
}

/// A JSON document. JSON lets the control characters above ASCII's through, but a terminal obeys them.
pub fn json(value: &impl Serialize) -> serde_json::Result<String> {
    serde_json::to_string_pretty(value).map(|document| escape_json(&document) + "\n")
}

pub fn escape_json(document: &str) -> String {
    let mut escaped = String::with_capacity(document.len());
    for character in document.chars() {
        if character != '\n' && quoting::needs_escape(character) {
            escaped += &format!("\\u{:04x}", u32::from(character));
        } else {
            escaped.push(character);
        }
    }
    escaped
}

#[cfg(test)]
mod tests {
    #[test]
    fn a_word_for_windows_keeps_its_backslashes_and_quotes() {
        let quoted = [r"C:\env", r"C:\my env\", r#"a\"b"#, ""].map(super::quoted_for_windows);
        assert_eq!(quoted, [r"C:\env", r#""C:\my env\\""#, r#""a\\\"b""#, r#""""#]);
    }
}
