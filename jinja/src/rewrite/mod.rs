//! Rewrites Salt's Jinja into the small part of minijinja's that behaves the same.
//!
//! A user's variable `x` becomes `v_x`, so that it meets neither minijinja's names nor the generated ones, which start
//! with `__`. Each operation becomes a filter of `runtime::operations`. The output has the default delimiters and no
//! bare text, since the lexer has already applied the user's whitespace settings.

mod code;
mod expression;
mod lexer;
mod literals;
mod loops;
mod macros;
mod operand;
mod tags;
mod target;
mod tokens;

pub use code::Program;
use code::{Code, mark};
use tokens::{Token, Tokens};

use crate::{Options, limits};

/// What the names of the user's variables start with.
pub const VARIABLE_PREFIX: &str = "v_";

#[derive(Debug)]
pub struct SyntaxError {
    pub line: usize,
    pub problem: String,
}

type Result<T = Code> = std::result::Result<T, SyntaxError>;

/// `header_line` is the `#jinja2:` line, which is left out.
pub fn rewrite(text: &str, options: &Options, header_line: Option<usize>) -> Result<Program> {
    let lines = text.split_inclusive('\n').enumerate();
    let text: String = lines.filter(|(number, _)| Some(*number) != header_line).map(|(_, line)| line).collect();
    let tokens = Tokens::read(&text, options, header_line)?;
    let mut rewriter = Rewriter { tokens, newline: &options.newline_sequence, ..Rewriter::default() };
    let (code, _) = rewriter.body(None)?;
    Ok(Program::link(&code))
}

#[derive(Default)]
struct Rewriter<'s> {
    tokens: Tokens<'s>,
    newline: &'s str,
    /// Open brackets or tags.
    depth: usize,
    /// The branches so far of the `if` tags that are open. minijinja nests each `elif` in the one before it.
    branches: usize,
    /// Every variable read so far, in order.
    names_read: Vec<&'s str>,
    /// How many tags so far hand all their variables to another file.
    context_uses: usize,
    loops_made: usize,
    /// The loop that `break` would leave.
    open_loop: Option<usize>,
    autoescape: bool,
}

/// A tag that has a body, and the tags that may end it.
#[derive(Clone, Copy)]
struct Opening<'a> {
    tag: &'a str,
    line: usize,
    ends: &'a [&'a str],
}

impl<'s> Rewriter<'s> {
    /// Everything up to an ending tag, and that tag's name. The rest of the tag is left to read.
    fn body(&mut self, opening: Option<Opening<'_>>) -> Result<(String, &'s str)> {
        let mut out = String::new();
        loop {
            match self.tokens.peek() {
                None => {
                    self.end_of_file(opening)?;
                    return Ok((out, ""));
                }
                Some(Token::Text(text)) => {
                    self.tokens.advance();
                    out += &self.tag("{{", &Code::text(&text.replace('\n', self.newline)).to_string(), "}}");
                }
                Some(Token::PrintStart) => {
                    self.tokens.advance();
                    let value = self.tuple(Self::expression)?;
                    self.tokens.expect_end()?;
                    let value = if self.autoescape { value.filter("escape") } else { value };
                    out += &self.print(value)?;
                }
                Some(_) => {
                    self.tokens.advance();
                    let name = self.tokens.name("the name of a tag")?;
                    if opening.is_some_and(|opening| opening.ends.contains(&name)) {
                        return Ok((out, name));
                    }
                    out += &self.nested(|this| this.statement(name, opening))?;
                }
            }
        }
    }

    /// The rest of an opening tag, the body, and the whole ending tag.
    fn closed_body(&mut self, tag: &str, end: &str) -> Result<String> {
        let (body, _) = self.open_body(tag, &[end])?;
        self.tokens.expect_end()?;
        Ok(body)
    }

    /// The rest of an opening tag and the body, with the name of the tag that ended it.
    fn open_body(&mut self, tag: &str, ends: &[&str]) -> Result<(String, &'s str)> {
        let line = self.tokens.tag_line();
        self.tokens.skip(":");
        self.tokens.expect_end()?;
        self.body(Some(Opening { tag, line, ends }))
    }

    fn end_of_file(&self, opening: Option<Opening<'_>>) -> Result<()> {
        let Some(Opening { tag, line, ends }) = opening else { return Ok(()) };
        Err(SyntaxError { line, problem: format!("this '{tag}' has no '{}'", ends.last().unwrap_or(&"end")) })
    }

    fn nested<T>(&mut self, parse: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if self.depth >= limits::NESTING {
            return Err(self.tokens.error(format!("tags and brackets nest more than {} deep", limits::NESTING)));
        }
        self.depth += 1;
        let parsed = parse(self);
        self.depth -= 1;
        parsed
    }

    fn tag(&self, open: &str, content: &str, close: &str) -> String {
        format!("{}{open} {content} {close}", mark(self.tokens.line()))
    }

    fn print(&self, value: Code) -> Result<String> {
        let line = if value.line > 0 { value.line } else { self.tokens.tag_line() };
        Ok(format!("{}{{{{ {}|printed({line}) }}}}", mark(value.line), self.finish(value)?))
    }

    fn set(&self, name: &str, value: Code) -> Result<String> {
        Ok(self.tag("{%", &format!("set {name} = {}", self.finish(value)?), "%}"))
    }

    /// Evaluates an expression and drops its value.
    fn effect(&self, value: Code) -> Result<String> {
        self.set("__", value)
    }

    /// minijinja compiles an expression recursively, so its height must be bounded.
    fn finish(&self, value: Code) -> Result<String> {
        if value.height > limits::CHAIN {
            let problem = format!("an expression applies more than {} operators in a row", limits::CHAIN);
            return Err(SyntaxError { line: value.line, problem });
        }
        Ok(value.to_string())
    }

    fn raw(&self, code: impl Into<String>) -> Code {
        Code::raw(code).at(self.tokens.line())
    }
}
