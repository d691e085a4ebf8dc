//! A cursor over the tokens of a template.

use std::ops::Range;

use super::lexer::{Flaw, lex};
use super::{Result, SyntaxError};
use crate::Options;

#[derive(Clone, Copy, PartialEq, Eq)]
pub enum Token<'s> {
    Text(&'s str),
    PrintStart,
    TagStart,
    End,
    Name(&'s str),
    String,
    Number,
    Symbol,
}

struct Lexeme<'s> {
    token: Token<'s>,
    span: Range<usize>,
    line: usize,
}

#[derive(Default)]
pub struct Tokens<'s> {
    source: &'s str,
    all: Vec<Lexeme<'s>>,
    position: usize,
    /// Where the latest tag started.
    tag_line: usize,
}

impl<'s> Tokens<'s> {
    /// `removed_line` was taken out of the source, and still counts in the numbers of the lines after it.
    pub fn read(source: &'s str, options: &Options, removed_line: Option<usize>) -> Result<Self> {
        let breaks: Vec<_> = source.match_indices('\n').map(|(offset, _)| offset).collect();
        let line_at = |offset: usize| {
            let passed = breaks.partition_point(|line_break| *line_break < offset);
            let follows_removed = removed_line.is_some_and(|removed| passed >= removed);
            if follows_removed { passed + 2 } else { passed + 1 }
        };
        let tokens =
            lex(source, options).map_err(|Flaw { offset, problem }| SyntaxError { line: line_at(offset), problem })?;
        let all = tokens.into_iter().map(|(token, span)| Lexeme { token, line: line_at(span.start), span }).collect();
        Ok(Self { source, all, ..Self::default() })
    }

    pub fn peek(&self) -> Option<Token<'s>> {
        self.all.get(self.position).map(|lexeme| lexeme.token)
    }

    /// A token within a tag as the user wrote it; nothing for delimiters and text.
    pub fn ahead(&self, distance: usize) -> &'s str {
        let Some(lexeme) = self.all.get(self.position + distance) else { return "" };
        match lexeme.token {
            Token::Text(_) | Token::PrintStart | Token::TagStart | Token::End => "",
            _ => self.source.get(lexeme.span.clone()).unwrap_or_default(),
        }
    }

    pub fn current(&self) -> &'s str {
        self.ahead(0)
    }

    pub fn advance(&mut self) -> &'s str {
        let text = self.current();
        let opens_tag = matches!(self.peek(), Some(Token::TagStart | Token::PrintStart));
        self.position = self.all.len().min(self.position + 1);
        if opens_tag {
            self.tag_line = self.line();
        }
        text
    }

    pub fn skip(&mut self, text: &str) -> bool {
        let found = self.current() == text;
        if found {
            self.position += 1;
        }
        found
    }

    pub fn skip_pair(&mut self, first: &str, second: &str) -> bool {
        self.ahead(1) == second && self.skip(first) && self.skip(second)
    }

    pub fn expect(&mut self, text: &str) -> Result<()> {
        if self.skip(text) { Ok(()) } else { Err(self.unexpected(&format!("'{text}'"))) }
    }

    pub fn at_end(&self) -> bool {
        self.peek() == Some(Token::End)
    }

    /// Whether the tag ends right after the bracket that opens here has closed.
    pub fn bracket_ends_tag(&self) -> bool {
        let mut open = 0;
        for distance in 0.. {
            match self.ahead(distance) {
                "" => break,
                "(" => open += 1,
                ")" => open -= 1,
                _ => {}
            }
            if open == 0 {
                return matches!(self.ahead(distance + 1), "" | ":");
            }
        }
        false
    }

    pub fn expect_end(&mut self) -> Result<()> {
        if !self.at_end() {
            return Err(self.unexpected("the end of the tag"));
        }
        self.advance();
        Ok(())
    }

    pub fn name(&mut self, wanted: &str) -> Result<&'s str> {
        if matches!(self.peek(), Some(Token::Name(_))) { Ok(self.advance()) } else { Err(self.unexpected(wanted)) }
    }

    pub fn names(&self) -> impl Iterator<Item = &'s str> {
        self.all.iter().filter_map(|lexeme| if let Token::Name(name) = lexeme.token { Some(name) } else { None })
    }

    /// The line of the token last read.
    pub fn line(&self) -> usize {
        self.all.get(self.position.saturating_sub(1)).map_or(1, |lexeme| lexeme.line)
    }

    pub fn tag_line(&self) -> usize {
        self.tag_line
    }

    pub fn position(&self) -> usize {
        self.position
    }

    /// The user's text from the token at `start` to the one last read.
    pub fn text_since(&self, start: usize) -> &'s str {
        let ends = self.all.get(start).zip(self.all.get(self.position.saturating_sub(1)));
        ends.and_then(|(first, last)| self.source.get(first.span.start..last.span.end)).unwrap_or_default()
    }

    pub fn error(&self, problem: impl Into<String>) -> SyntaxError {
        SyntaxError { line: self.line(), problem: problem.into() }
    }

    pub fn unexpected(&self, wanted: &str) -> SyntaxError {
        let Some(lexeme) = self.all.get(self.position) else {
            return SyntaxError { line: self.tag_line, problem: "this tag is never closed".into() };
        };
        let found = match (lexeme.token, self.current()) {
            (Token::String, _) => "a string".into(),
            (_, "") => "the end of the tag".into(),
            (_, text) => format!("'{text}'"),
        };
        SyntaxError { line: lexeme.line, problem: format!("expected {wanted}, found {found}") }
    }
}
