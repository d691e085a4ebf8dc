//! Text for a terminal. What a host sent must not be able to drive it.

use std::fmt::Write;

/// By its ANSI code.
#[derive(Clone, Copy)]
pub enum Colour {
    Plain = 39,
    Red = 31,
    Green = 32,
    Yellow = 33,
    Cyan = 36,
}

/// Writes each control character but newline and tab as an escape, such as `\x1b`.
pub fn printable(text: &str) -> String {
    escape(text, |c| !matches!(c, '\n' | '\t'), |code| format!("\\x{code:02x}"))
}

/// JSON itself leaves DEL and the C1 controls as they are.
pub fn escape_in_json(text: &str) -> String {
    if text.bytes().all(|byte| byte < 0x7f) {
        return text.into();
    }
    escape(text, |c| c >= '\x7f', |code| format!("\\u{code:04x}"))
}

fn escape(text: &str, wanted: fn(char) -> bool, spell: fn(u32) -> String) -> String {
    let mut escaped = String::with_capacity(text.len());
    for c in text.chars() {
        if c.is_control() && wanted(c) { escaped += &spell(c.into()) } else { escaped.push(c) }
    }
    escaped
}

/// Also at a lone carriage return, as progress meters print them.
pub fn split_lines(text: &str) -> impl Iterator<Item = &str> {
    text.lines().flat_map(|line| line.split('\r'))
}

/// Greedy, as Python's `textwrap`; a word longer than `width` is cut.
pub fn wrap(text: &str, width: usize) -> Vec<String> {
    let mut lines: Vec<String> = Vec::new();
    for word in text.split_whitespace() {
        for piece in Vec::from_iter(word.chars()).chunks(width.max(1)) {
            match lines.last_mut().filter(|line| line.chars().count() + 1 + piece.len() <= width) {
                Some(line) => line.extend([' '].iter().chain(piece)),
                None => lines.push(piece.iter().collect()),
            }
        }
    }
    lines
}

/// That of stderr, in columns.
pub fn terminal_width() -> usize {
    const USUAL: u16 = 80;
    let columns = rustix::termios::tcgetwinsize(std::io::stderr()).map(|size| size.ws_col);
    columns.ok().filter(|columns| *columns > 0).unwrap_or(USUAL).into()
}

pub struct Lines {
    pub text: String,
    colour: bool,
    /// Added to every line's own.
    pub margin: usize,
}

impl Lines {
    pub fn new(colour: bool) -> Self {
        Self { text: String::new(), colour, margin: 0 }
    }

    pub fn add(&mut self, indent: usize, colour: Colour, line: &str) {
        let indent = " ".repeat(self.margin + indent);
        let line = printable(line);
        let _ = if self.colour {
            writeln!(self.text, "{indent}\x1b[0;{}m{line}\x1b[0m", colour as u8)
        } else {
            writeln!(self.text, "{indent}{line}")
        };
    }
}
