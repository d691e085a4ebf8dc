//! Pieces of the rewritten source, which remember the user's line.

use std::fmt::{self, Display, Write};

/// Says which of the user's lines the code after it comes from. Generated code has no other line breaks.
pub fn mark(line: usize) -> String {
    format!("\n{line}\n")
}

/// An expression that a filter can follow without brackets.
pub struct Code {
    text: String,
    /// How deep minijinja recurses to compile it. See [`crate::limits::CHAIN`].
    pub height: usize,
    /// The user's line, or 0 where it has none.
    pub line: usize,
}

impl Code {
    pub fn raw(text: impl Into<String>) -> Self {
        Self { text: text.into(), height: 0, line: 0 }
    }

    /// A string literal.
    pub fn text(text: &str) -> Self {
        Self::raw(format!("\"{}\"", text.replace('\\', r"\\").replace('"', "\\\"").replace('\n', r"\n")))
    }

    pub fn list(items: impl IntoIterator<Item = Self>) -> Self {
        Self::joined("[", items, ",", "]")
    }

    pub fn joined(open: &str, items: impl IntoIterator<Item = Self>, separator: &str, close: &str) -> Self {
        let mut code = Self::raw(open);
        let mut count = 0;
        for item in items {
            if count == 0 {
                code.line = item.line;
            } else {
                code.text += separator;
            }
            code.text += &item.text;
            code.height = code.height.max(item.height);
            count += 1;
        }
        code.text += close;
        // The items of a list lie side by side, while each operator nests the ones before it.
        code.height += if separator == "," { 1 } else { count };
        code
    }

    pub fn at(mut self, line: usize) -> Self {
        self.line = line;
        self
    }

    /// Applies one of the runtime's operations.
    pub fn pipe<const N: usize>(mut self, operation: &str, arguments: [Self; N]) -> Self {
        let arguments = Self::joined("(", arguments, ",", ")");
        let _ = write!(self.text, "{}|{operation}{arguments}", mark(self.line));
        self.height = (self.height + 1).max(arguments.height);
        self
    }

    /// Applies one of the user's filters, with no arguments.
    pub fn filter(self, name: &str) -> Self {
        self.pipe("filter", [Self::text(name), Self::list([]), Self::text("")])
    }
}

impl Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&self.text)
    }
}

/// A rewritten template.
pub struct Program {
    pub source: String,
    /// Offsets in the source, and the user's line from each on.
    lines: Vec<(usize, usize)>,
}

impl Program {
    /// Takes the marks out of the code.
    pub(super) fn link(code: &str) -> Self {
        let mut program = Self { source: String::with_capacity(code.len()), lines: Vec::new() };
        // A mark stands between two line breaks, so code and marks alternate.
        for (position, piece) in code.split('\n').enumerate() {
            if position % 2 == 0 {
                program.source += piece;
            } else if let Ok(line @ 1..) = piece.parse() {
                program.lines.push((program.source.len(), line));
            }
        }
        program.lines.dedup_by_key(|(_, line)| *line);
        program
    }

    pub fn line_at(&self, offset: usize) -> usize {
        let passed = self.lines.partition_point(|(start, _)| *start <= offset);
        self.lines.get(passed.saturating_sub(1)).map_or(1, |(_, line)| *line)
    }
}
