//! Splits a template into text and the tokens of tags, with Jinja2's rules for delimiters and whitespace.

use std::ops::Range;

use super::literals::{number_length, string_length};
use super::tokens::Token;
use crate::Options;
use crate::python::strings::{is_space, is_word};

const PAIRED_SYMBOLS: [&str; 6] = ["//", "**", "==", "!=", ">=", "<="];
const SYMBOLS: &str = "+-/*%~[](){}><=.:|,;";

/// An offset in the source, and what is wrong there.
pub type Flaw = (usize, String);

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
    at: usize,
    tokens: Vec<(Token<'s>, Range<usize>)>,
}

pub fn lex<'s>(source: &'s str, options: &Options) -> Result<Vec<(Token<'s>, Range<usize>)>, Flaw> {
    let source = source.strip_suffix('\n').filter(|_| !options.keep_trailing_newline).unwrap_or(source);
    let kinds = [Kind::Block, Kind::Print, Kind::Comment, Kind::LineStatement, Kind::LineComment];
    let mut openers: Vec<_> = options.openers().into_iter().zip(kinds).filter(|(text, _)| !text.is_empty()).collect();
    openers.sort_by_key(|(text, _)| usize::MAX - text.len());
    let mut lexer = Lexer { source, options, openers, at: 0, tokens: Vec::new() };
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
        self.from(self.at)
    }

    fn move_to(&mut self, rest: &str) {
        self.at = self.source.len() - rest.len();
    }

    fn push(&mut self, token: Token<'s>, length: usize) {
        self.tokens.push((token, self.at..self.at + length));
        self.at += length;
    }

    fn text(&mut self, text: &'s str) {
        if !text.is_empty() {
            self.push(Token::Text(text), text.len());
        }
    }

    /// Whether only unread blanks stand between the start of a line and the offset.
    fn starts_line(&self, offset: usize) -> bool {
        let before = self.before(offset).trim_end_matches(is_blank);
        before.len() >= self.at && (before.is_empty() || before.ends_with('\n'))
    }

    fn next_opener(&self) -> Option<(usize, &'o str, Kind)> {
        self.rest().char_indices().find_map(|(distance, _)| {
            let offset = self.at + distance;
            let may_open = |kind| match kind {
                Kind::LineStatement => self.starts_line(offset),
                Kind::LineComment => self.before(offset).trim_end_matches(is_blank).len() >= self.at,
                _ => true,
            };
            let opens = |(text, kind): &&(&str, Kind)| self.from(offset).starts_with(text) && may_open(*kind);
            self.openers.iter().find(opens).map(|(text, kind)| (offset, *text, *kind))
        })
    }

    /// Takes the text up to a tag, less the whitespace that the tag strips, and moves into the tag.
    fn text_before(&mut self, start: usize, opener: &str, kind: Kind) {
        let (text, inside) = (self.source.get(self.at..start).unwrap_or_default(), self.from(start + opener.len()));
        let strips_blanks = match kind {
            Kind::Print => false,
            Kind::LineStatement | Kind::LineComment => true,
            _ => self.options.lstrip_blocks && !inside.starts_with('+') && self.starts_line(start),
        };
        self.text(match text {
            _ if inside.starts_with('-') => text.trim_end_matches(is_space),
            _ if strips_blanks => text.trim_end_matches(is_blank),
            _ => text,
        });
        self.move_to(without_sign(inside));
    }

    fn tag(&mut self, start: usize, kind: Kind) -> Result<(), Flaw> {
        match (kind, self.after_word(self.rest(), "raw")) {
            (Kind::LineComment, _) => self.at += self.rest().find('\n').unwrap_or(self.rest().len()),
            (Kind::Comment, _) => {
                let mut ends =
                    (self.at..self.source.len()).filter_map(|offset| self.after_end(self.from(offset), kind));
                let after = ends.next().ok_or((start, "this comment is never closed".into()))?;
                self.move_to(after);
            }
            (Kind::Block, Some(body)) => self.raw(body).ok_or((start, "this 'raw' has no 'endraw'".into()))?,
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
        let untrimmed = end.strip_prefix(&self.options.block.1).filter(|_| word == "raw");
        untrimmed.or_else(|| self.after_end(end, Kind::Block))
    }

    fn raw(&mut self, body: &'s str) -> Option<()> {
        self.move_to(body);
        let opener = self.options.block.0.as_str();
        let (start, after) = (self.at..self.source.len()).find_map(|offset| {
            Some((offset, self.after_word(without_sign(self.from(offset).strip_prefix(opener)?), "endraw")?))
        })?;
        self.text_before(start, opener, Kind::Block);
        self.move_to(after);
        Some(())
    }

    /// If the text starts with the end of a tag, what follows that and the whitespace that it strips.
    fn after_end(&self, text: &'s str, kind: Kind) -> Option<&'s str> {
        let closer = match kind {
            Kind::Block => &self.options.block.1,
            Kind::Print => &self.options.variable.1,
            Kind::Comment => &self.options.comment.1,
            Kind::LineStatement | Kind::LineComment => {
                let blank = text.len() - text.trim_start().len();
                return if blank == text.len() { Some("") } else { text.get(text.get(..blank)?.rfind('\n')? + 1..) };
            }
        };
        let signed = |sign| text.strip_prefix(sign)?.strip_prefix(closer);
        signed('-').map(str::trim_start).or(signed('+').filter(|_| kind != Kind::Print)).or_else(|| {
            let after = text.strip_prefix(closer)?;
            after.strip_prefix('\n').filter(|_| self.options.trim_blocks && kind != Kind::Print).or(Some(after))
        })
    }

    /// The tokens of a tag. It cannot end within brackets.
    fn code(&mut self, kind: Kind) -> Result<(), Flaw> {
        let mut open = 0usize;
        loop {
            if let Some(after) = self.after_end(self.rest(), kind).filter(|_| open == 0) {
                self.push(Token::End, 0);
                self.move_to(after);
                return Ok(());
            }
            match self.rest().chars().next() {
                None => return Ok(()),
                Some(c) if is_space(c) => self.move_to(self.rest().trim_start_matches(is_space)),
                Some(c) => {
                    open = (open + usize::from("([{".contains(c))).saturating_sub(usize::from(")]}".contains(c)));
                    let (token, length) = self.token(c).map_err(|problem| (self.at, problem))?;
                    self.push(token, length);
                }
            }
        }
    }

    fn token(&self, first: char) -> Result<(Token<'s>, usize), String> {
        let rest = self.rest();
        Ok(match first {
            '0'..='9' => (Token::Number, number_length(rest, self.before(self.at).ends_with('.'))),
            '\'' | '"' => (Token::String, string_length(rest).ok_or("a string is never closed")?),
            _ if is_word(first) => {
                let name = rest.split(|c| !is_word(c)).next().unwrap_or(rest);
                (Token::Name(name), name.len())
            }
            _ if PAIRED_SYMBOLS.iter().any(|pair| rest.starts_with(pair)) => (Token::Symbol, 2),
            _ if SYMBOLS.contains(first) => (Token::Symbol, 1),
            _ => return Err(format!("{first:?} cannot stand in a tag outside quotes")),
        })
    }
}

fn is_blank(c: char) -> bool {
    c != '\n' && is_space(c)
}

fn without_sign(inside: &str) -> &str {
    inside.strip_prefix(['-', '+']).unwrap_or(inside)
}
