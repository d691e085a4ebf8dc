//! Literals and variables, and the attributes, items and calls that follow them.

use super::literals::{number, unquote};
use super::tokens::Token;
use super::{Code, Result, Rewriter, VARIABLE_PREFIX};

/// A longer expression is named by its type in "... has no key".
const LONGEST_LABEL: usize = 80;

/// What an error calls the owner of a missing member: its source text, or nothing if that is not fit to show.
fn label(source: &str) -> Code {
    let is_fit = source.len() <= LONGEST_LABEL && !source.contains('\n') && quotes_only_keys(source);
    Code::text(if is_fit { source } else { "" })
}

/// Whether each string in it is a subscript or a lookup's key. Any other could be a password.
fn quotes_only_keys(label: &str) -> bool {
    let is_key_next = |code: &str| {
        let subscripted = code.strip_suffix('[').and_then(|before| before.chars().last());
        subscripted.is_some_and(|last| last.is_alphanumeric() || "_])".contains(last))
            || code.ends_with(".get(")
            || code == "]("
    };
    // Every other piece is code, and the last has no string after it.
    let code = Vec::from_iter(label.split(['\'', '"']).step_by(2));
    code.split_last().is_none_or(|(_, before_strings)| before_strings.iter().all(|code| is_key_next(code)))
}

impl<'s> Rewriter<'s> {
    pub(super) fn operand(&mut self) -> Result {
        self.operand_with_caller(None)
    }

    /// The last call of the operand gets the `caller`, if it ends the tag.
    pub(super) fn operand_with_caller(&mut self, caller: Option<&str>) -> Result {
        let start = self.tokens.position();
        let mut value = self.primary()?;
        loop {
            let source = self.tokens.text_since(start);
            value = match self.tokens.current() {
                "." => self.attribute(value, label(source))?,
                "[" => self.subscript(value, label(source))?,
                "(" => match caller {
                    Some(caller) if self.tokens.bracket_ends_tag() => self.call(value, Some(Code::raw(caller)))?,
                    _ => self.call(value, None)?,
                },
                _ => return Ok(value),
            };
        }
    }

    fn primary(&mut self) -> Result {
        match self.tokens.peek() {
            Some(Token::Name(_)) => self.word(),
            Some(Token::String) => self.strings(),
            Some(Token::Number) => self.number(),
            _ => self.bracketed(),
        }
    }

    fn bracketed(&mut self) -> Result {
        if self.tokens.skip_pair("(", ")") {
            Ok(self.raw("[]").pipe("tuple", []))
        } else if self.tokens.skip("(") {
            let value = self.nested(|this| this.tuple(Self::expression))?;
            self.tokens.expect(")")?;
            Ok(value)
        } else if self.tokens.skip("[") {
            let line = self.tokens.line();
            Ok(Code::list(self.separated("]", Self::expression)?).at(line).pipe("list", []))
        } else if self.tokens.skip("{") {
            self.dict()
        } else {
            Err(self.tokens.unexpected("an expression"))
        }
    }

    fn number(&mut self) -> Result {
        let digits = number(self.tokens.advance()).map_err(|problem| self.tokens.error(problem))?;
        Ok(self.raw(format!("({digits})")))
    }

    fn word(&mut self) -> Result {
        let word = self.tokens.advance();
        // `self.name()` prints a block again.
        let calls_block = [0, 2, 3].map(|distance| self.tokens.ahead(distance)) == [".", "(", ")"];
        match word {
            "true" | "True" | "false" | "False" | "none" | "None" => Ok(self.raw(word)),
            "super" if self.tokens.skip_pair("(", ")") => Ok(self.native("super()")),
            "self" if calls_block => {
                self.tokens.advance();
                let block = self.tokens.name("the name of a block")?;
                self.tokens.skip_pair("(", ")");
                Ok(self.native(&format!("self.{block}()")))
            }
            name => Ok(self.variable(name)),
        }
    }

    /// A call that minijinja makes itself, since it keeps the blocks.
    fn native(&self, call: &str) -> Code {
        self.raw(format!("{}({call})", super::mark(self.tokens.line())))
    }

    pub(super) fn variable(&mut self, name: &'s str) -> Code {
        self.names_read.push(name);
        self.raw(format!("{VARIABLE_PREFIX}{name}")).pipe("variable", [Code::text(name), Code::raw("__scope")])
    }

    fn strings(&mut self) -> Result {
        let mut text = String::new();
        while matches!(self.tokens.peek(), Some(Token::String)) {
            let literal = self.tokens.advance().replace('\n', self.newline);
            text +=
                &unquote(&literal).ok_or_else(|| self.tokens.error(r"a string has a bad \x, \u, \U or \N escape"))?;
        }
        Ok(Code::text(&text).at(self.tokens.line()))
    }

    fn dict(&mut self) -> Result {
        let line = self.tokens.line();
        let entries = self.separated("}", |this| {
            let key = this.expression()?;
            this.tokens.expect(":")?;
            Ok([key, this.expression()?])
        })?;
        Ok(Code::list(entries.into_iter().flatten()).at(line).pipe("dict", []))
    }

    fn attribute(&mut self, value: Code, label: Code) -> Result {
        self.tokens.advance();
        let value = value.at(self.tokens.line());
        if self.tokens.peek() == Some(Token::Number) {
            return Ok(value.pipe("item", [self.number()?, label]));
        }
        Ok(value.pipe("attribute", [Code::text(self.tokens.name("a name after '.'")?), label]))
    }

    fn subscript(&mut self, value: Code, label: Code) -> Result {
        self.tokens.advance();
        let value = value.at(self.tokens.line());
        let subscripted = if self.tokens.current() == ":" {
            self.slice(value, Code::raw("none"))?
        } else {
            let key = self.nested(|this| this.tuple(Self::expression))?;
            if self.tokens.current() == ":" { self.slice(value, key)? } else { value.pipe("item", [key, label]) }
        };
        self.tokens.expect("]")?;
        Ok(subscripted)
    }

    fn slice(&mut self, value: Code, start: Code) -> Result {
        let stop = self.slice_bound()?;
        let step = self.slice_bound()?;
        Ok(value.pipe("slice", [start, stop, step]))
    }

    fn slice_bound(&mut self) -> Result {
        let is_given = self.tokens.skip(":") && !matches!(self.tokens.current(), ":" | "]");
        if is_given { self.nested(Self::expression) } else { Ok(Code::raw("none")) }
    }
}
