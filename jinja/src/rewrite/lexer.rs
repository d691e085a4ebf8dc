//! Splits a template into text and the tokens of tags, with Jinja2's rules for delimiters and whitespace.

use std::cmp::Reverse;
use std::ops::Range;

use super::literals::{number_length, string_length};
use super::tokens::Token;
use crate::Options;
use crate::python::strings::{is_space, is_word};

const PAIRED_SYMBOLS: [&str; 6] = ["//", "**", "==", "!=", ">=", "<="];
const SYMBOLS: &str = "+-/*%~[](){}><=.:|,;";

/// What is wrong at an offset in the source.
pub struct Flaw {
    pub offset: usize,
    pub problem: String,
}

impl Flaw {
    fn new(offset: usize, problem: impl Into<String>) -> Self {
        Self { offset, problem: problem.into() }
    }
}

#[derive(Clone, Copy, PartialEq, Eq)]
enum Kind {
    Block,
    Print,
    Comment,
    LineStatement,
    LineComment,
}

struct Lexer<'s, 'o> {
    source: &'s str,
    options: &'o Options,
    /// The longest first.
    openers: Vec<(&'o str, Kind)>,
    /// Where the unread source starts.
    position: usize,
    tokens: Vec<(Token<'s>, Range<usize>)>,
}

pub fn lex<'s>(source: &'s str, options: &Options) -> Result<Vec<(Token<'s>, Range<usize>)>, Flaw> {
    let source = if options.keep_trailing_newline { source } else { source.strip_suffix('\n').unwrap_or(source) };
    let kinds = [Kind::Block, Kind::Print, Kind::Comment, Kind::LineStatement, Kind::LineComment];
    let mut openers: Vec<_> = options.openers().into_iter().zip(kinds).filter(|(text, _)| !text.is_empty()).collect();
    openers.sort_by_key(|(text, _)| Reverse(text.len()));

    let mut lexer = Lexer { source, options, openers, position: 0, tokens: Vec::new() };
    while let Some((start, opener, kind)) = lexer.next_opener() {
        lexer.text_before(start, opener, kind);
        lexer.tag(start, kind)?;
    }
    lexer.text(lexer.rest());
    Ok(lexer.tokens)
}

impl<'s, 'o> Lexer<'s, 'o> {
    fn from(&self, offset: usize) -> &'s str {
        self.source.get(offset..).unwrap_or_default()
    }

    fn before(&self, offset: usize) -> &'s str {
        self.source.get(..offset).unwrap_or_default()
    }

    fn rest(&self) -> &'s str {
        self.from(self.position)
    }

    fn move_to(&mut self, rest: &str) {
        self.position = self.source.len() - rest.len();
    }

    fn push(&mut self, token: Token<'s>, length: usize) {
        self.tokens.push((token, self.position..self.position + length));
        self.position += length;
    }

    fn text(&mut self, text: &'s str) {
        if !text.is_empty() {
            self.push(Token::Text(text), text.len());
        }
    }

    /// Whether only unread blanks stand between the start of a line and the offset.
    fn starts_line(&self, offset: usize) -> bool {
        let before = self.before(offset).trim_end_matches(is_blank);
        before.len() >= self.position && (before.is_empty() || before.ends_with('\n'))
    }

    /// The offset, the delimiter and the kind of the next tag.
    fn next_opener(&self) -> Option<(usize, &'o str, Kind)> {
        for (distance, _) in self.rest().char_indices() {
            let offset = self.position + distance;
            for &(opener, kind) in &self.openers {
                if self.from(offset).starts_with(opener) && self.may_open(kind, offset) {
                    return Some((offset, opener, kind));
                }
            }
        }
        None
    }

    fn may_open(&self, kind: Kind, offset: usize) -> bool {
        match kind {
            Kind::LineStatement => self.starts_line(offset),
            Kind::LineComment => self.before(offset).trim_end_matches(is_blank).len() >= self.position,
            Kind::Block | Kind::Print | Kind::Comment => true,
        }
    }

    /// Takes the text up to a tag, less the whitespace that the tag strips, and moves into the tag.
    fn text_before(&mut self, start: usize, opener: &str, kind: Kind) {
        let text = self.source.get(self.position..start).unwrap_or_default();
        let inside = self.from(start + opener.len());
        let strips_blanks = match kind {
            Kind::Print => false,
            Kind::LineStatement | Kind::LineComment => true,
            _ => self.options.lstrip_blocks && !inside.starts_with('+') && self.starts_line(start),
        };
        let kept = if inside.starts_with('-') {
            text.trim_end_matches(is_space)
        } else if strips_blanks {
            text.trim_end_matches(is_blank)
        } else {
            text
        };
        self.text(kept);
        self.move_to(without_sign(inside));
    }

    fn tag(&mut self, start: usize, kind: Kind) -> Result<(), Flaw> {
        match (kind, self.after_word(self.rest(), "raw")) {
            (Kind::LineComment, _) => self.position += self.rest().find('\n').unwrap_or(self.rest().len()),
            (Kind::Comment, _) => {
                let mut ends =
                    (self.position..self.source.len()).filter_map(|offset| self.after_end(self.from(offset), kind));
                let after = ends.next().ok_or_else(|| Flaw::new(start, "this comment is never closed"))?;
                self.move_to(after);
            }
            (Kind::Block, Some(body)) => {
                self.raw(body).ok_or_else(|| Flaw::new(start, "this 'raw' has no 'endraw'"))?
            }
            _ => {
                self.push(if kind == Kind::Print { Token::PrintStart } else { Token::TagStart }, 0);
                self.code(kind)?;
            }
        }
        Ok(())
    }

    /// What follows a block tag that holds this word alone.
    fn after_word(&self, inside: &'s str, word: &str) -> Option<&'s str> {
        let end = inside.trim_start().strip_prefix(word)?.trim_start();
        // `trim_blocks` leaves the line break after `raw`.
        if word == "raw"
            && let Some(untrimmed) = end.strip_prefix(&self.options.block.end)
        {
            return Some(untrimmed);
        }
        self.after_end(end, Kind::Block)
    }

    /// Takes all up to `endraw` as text. `None` if there is no such tag.
    fn raw(&mut self, body: &'s str) -> Option<()> {
        self.move_to(body);
        let opener = self.options.block.start.as_str();
        for offset in self.position..self.source.len() {
            if let Some(inside) = self.from(offset).strip_prefix(opener)
                && let Some(after) = self.after_word(without_sign(inside), "endraw")
            {
                self.text_before(offset, opener, Kind::Block);
                self.move_to(after);
                return Some(());
            }
        }
        None
    }

    /// If the text starts with the end of a tag, what follows that and the whitespace that it strips.
    fn after_end(&self, text: &'s str, kind: Kind) -> Option<&'s str> {
        let closer = match kind {
            Kind::Block => &self.options.block.end,
            Kind::Print => &self.options.variable.end,
            Kind::Comment => &self.options.comment.end,
            Kind::LineStatement | Kind::LineComment => return after_line_end(text),
        };
        let after_signed = |sign| text.strip_prefix(sign)?.strip_prefix(closer);
        if let Some(after) = after_signed('-') {
            return Some(after.trim_start());
        }
        if kind == Kind::Print {
            return text.strip_prefix(closer);
        }

        // A `+` turns `trim_blocks` off for this tag.
        if let Some(after) = after_signed('+') {
            return Some(after);
        }
        let after = text.strip_prefix(closer)?;
        if self.options.trim_blocks { Some(after.strip_prefix('\n').unwrap_or(after)) } else { Some(after) }
    }

    /// The tokens of a tag. It cannot end within brackets.
    fn code(&mut self, kind: Kind) -> Result<(), Flaw> {
        let mut open_brackets = 0usize;
        loop {
            if open_brackets == 0
                && let Some(after) = self.after_end(self.rest(), kind)
            {
                self.push(Token::End, 0);
                self.move_to(after);
                return Ok(());
            }
            match self.rest().chars().next() {
                None => return Ok(()),
                Some(c) if is_space(c) => self.move_to(self.rest().trim_start_matches(is_space)),
                Some(c) => {
                    match c {
                        '(' | '[' | '{' => open_brackets += 1,
                        ')' | ']' | '}' => open_brackets = open_brackets.saturating_sub(1),
                        _ => {}
                    }
                    let (token, length) = self.token(c).map_err(|problem| Flaw::new(self.position, problem))?;
                    self.push(token, length);
                }
            }
        }
    }

    /// The token that starts with this character, and its length.
    fn token(&self, first: char) -> Result<(Token<'s>, usize), String> {
        let rest = self.rest();
        if first.is_ascii_digit() {
            Ok((Token::Number, number_length(rest, self.before(self.position).ends_with('.'))))
        } else if matches!(first, '\'' | '"') {
            Ok((Token::String, string_length(rest).ok_or("a string is never closed")?))
        } else if is_word(first) {
            let name = rest.split(|c| !is_word(c)).next().unwrap_or(rest);
            Ok((Token::Name(name), name.len()))
        } else if PAIRED_SYMBOLS.iter().any(|pair| rest.starts_with(pair)) {
            Ok((Token::Symbol, 2))
        } else if SYMBOLS.contains(first) {
            Ok((Token::Symbol, 1))
        } else {
            Err(format!("{first:?} cannot stand in a tag outside quotes"))
        }
    }
}

/// If only whitespace is left of the line, what follows it and any empty lines.
fn after_line_end(text: &str) -> Option<&str> {
    let whitespace = text.len() - text.trim_start().len();
    if whitespace == text.len() {
        return Some("");
    }
    let last_break = text.get(..whitespace)?.rfind('\n')?;
    text.get(last_break + 1..)
}

fn is_blank(c: char) -> bool {
    c != '\n' && is_space(c)
}

fn without_sign(inside: &str) -> &str {
    inside.strip_prefix(['-', '+']).unwrap_or(inside)
}
