//! Values as people write them, and a cursor for the grammars.

use alloc::string::String;
use core::fmt::{self, Display, Write};

const QUOTES: [(&str, &str); 5] = [("\"", "\""), ("'", "'"), ("\\\"", "\\\""), ("“", "”"), ("‘", "’")];

/// In lower case, without the spaces, quotes, comment or trailing comma that an env file kept.
pub fn clean(raw: &[u8]) -> String {
    let whole = String::from_utf8_lossy(raw);
    let comment = whole.match_indices('#').find(|&(at, _)| whole[..at].ends_with(char::is_whitespace));
    let text = comment.map_or(&*whole, |(at, _)| &whole[..at]).replace("\\\"", " ");
    // No grammar has a use for a quote, so each one counts as a space, as do the marks that editors hide.
    let is_noise = |c: char| c.is_whitespace() || "\"'“”‘’\u{feff}\u{200b}".contains(c);
    let text: String = text.chars().map(|c| if is_noise(c) { ' ' } else { c.to_ascii_lowercase() }).collect();
    text.trim_start().trim_end_matches([' ', ',', ';']).into()
}

/// For a value whose case and spaces count: only a line ending and one pair of quotes are dropped.
pub fn unquote(mut raw: &[u8]) -> &[u8] {
    while let [rest @ .., b'\r' | b'\n'] = raw {
        raw = rest;
    }
    let inside =
        |(open, close): &(&str, &str)| raw.trim_ascii().strip_prefix(open.as_bytes())?.strip_suffix(close.as_bytes());
    QUOTES.iter().find_map(inside).unwrap_or(raw)
}

/// A value as a message shows it: on one line, and cut short.
pub struct Excerpt<'a>(pub &'a [u8]);

impl Display for Excerpt<'_> {
    fn fmt(&self, out: &mut fmt::Formatter) -> fmt::Result {
        const LONGEST: usize = 120;
        for c in String::from_utf8_lossy(&self.0[..self.0.len().min(LONGEST)]).chars() {
            if c.is_control() { write!(out, "{}", c.escape_default()) } else { out.write_char(c) }?;
        }
        out.write_str(if self.0.len() > LONGEST { "..." } else { "" })
    }
}

pub fn joined<T: Display>(items: impl IntoIterator<Item = T>, separator: &str) -> String {
    let mut text = String::new();
    for (index, item) in items.into_iter().enumerate() {
        // Writing to a string cannot fail.
        let _ = write!(text, "{}{item}", if index == 0 { "" } else { separator });
    }
    text
}

/// Reads tokens from cleaned text. Spaces may come before any token.
pub struct Cursor<'a>(&'a str);

impl<'a> Cursor<'a> {
    /// Runs a grammar that must account for all of the text.
    pub fn whole<T>(text: &'a str, grammar: impl FnOnce(&mut Self) -> Option<T>) -> Option<T> {
        let mut cursor = Self(text);
        grammar(&mut cursor).filter(|_| cursor.at_end())
    }

    pub fn at_end(&self) -> bool {
        self.0.trim_start().is_empty()
    }

    pub fn sees(&self, token: char) -> bool {
        self.0.trim_start().starts_with(token)
    }

    pub fn eat(&mut self, token: char) -> bool {
        self.0.trim_start().strip_prefix(token).map(|rest| self.0 = rest).is_some()
    }

    pub fn expect(&mut self, token: char) -> Option<()> {
        self.eat(token).then_some(())
    }

    pub fn take_while(&mut self, wanted: fn(char) -> bool) -> &'a str {
        let text = self.0.trim_start();
        let taken;
        (taken, self.0) = text.split_at(text.find(|c| !wanted(c)).unwrap_or(text.len()));
        taken
    }

    pub fn word(&mut self) -> &'a str {
        self.take_while(|c| c.is_ascii_alphanumeric() || c == '_')
    }

    /// Digits, which saturate: every caller has a lower limit of its own.
    pub fn number(&mut self) -> Option<u64> {
        let digits = self.take_while(|c| c.is_ascii_digit());
        (!digits.is_empty()).then(|| digits.parse().unwrap_or(u64::MAX))
    }

    pub fn number_in(&mut self, low: u32, high: u32) -> Option<u32> {
        u32::try_from(self.number()?).ok().filter(|number| (low..=high).contains(number))
    }

    /// A number with an optional sign and fraction: its whole part, and its millionths.
    pub fn decimal(&mut self) -> Option<(u64, u64)> {
        self.eat('+');
        let (whole, mut digits) = (self.number()?, "");
        if let Some(rest) = self.0.strip_prefix('.') {
            (digits, self.0) = rest.split_at(rest.bytes().take_while(u8::is_ascii_digit).count());
        }
        let weights = [100_000, 10_000, 1_000, 100, 10, 1];
        Some((whole, digits.bytes().zip(weights).map(|(digit, weight)| u64::from(digit - b'0') * weight).sum()))
    }
}
