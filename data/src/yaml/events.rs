//! Walks the parser's events through one document, for both of the readers that build data from them.

use super::Error;
use super::libyaml::{Event, Parser};

/// How much the aliases of one document may copy, by weight. A few lines of aliases could otherwise fill the memory.
pub const MAX_ALIASED: usize = 2_000_000;

/// A node weighs one, and text one more for each so many bytes.
pub const BYTES_PER_WEIGHT: usize = 64;

pub struct Events<'a> {
    parser: Parser<'a>,
    /// Where the latest event starts.
    pub line: usize,
}

impl<'a> Events<'a> {
    pub fn new(text: &'a str) -> Result<Self, Error> {
        Ok(Self { parser: Parser::new(text.trim_start_matches('\u{feff}'))?, line: 1 })
    }

    pub fn next(&mut self) -> Result<Event, Error> {
        let (event, line) = self.parser.next()?;
        self.line = line;
        Ok(event)
    }

    /// The first event of the document's value, or `None` where the text holds no document.
    pub fn start_document(&mut self) -> Result<Option<Event>, Error> {
        loop {
            match self.next()? {
                Event::StreamEnd => return Ok(None),
                Event::DocumentStart | Event::Other => {}
                event => return Ok(Some(event)),
            }
        }
    }

    /// Reads on from the end of the document's value, and fails with `problem` if a second document follows.
    pub fn expect_end(&mut self, problem: &str) -> Result<(), Error> {
        loop {
            match self.next()? {
                Event::StreamEnd => return Ok(()),
                Event::Other => {}
                _ => return Err(self.error(problem)),
            }
        }
    }

    /// The first event of the next item or key, or `None` at the end of the sequence or mapping.
    pub fn next_member(&mut self) -> Result<Option<Event>, Error> {
        match self.next()? {
            Event::End => Ok(None),
            event => Ok(Some(event)),
        }
    }

    pub fn error(&self, problem: impl Into<String>) -> Error {
        Error { line: self.line, problem: problem.into() }
    }
}
