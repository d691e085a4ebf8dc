//! Operators, filters and tests, with Jinja2's precedence.

use super::tokens::Token;
use super::{Code, Result, Rewriter};

/// From the loosest to the tightest. All associate to the left, `**` too.
const ARITHMETIC: [&[&str]; 4] = [&["+", "-"], &["~"], &["*", "/", "//", "%"], &["**"]];

impl<'s> Rewriter<'s> {
    /// One item, or several with commas and no brackets.
    pub(super) fn tuple(&mut self, item: fn(&mut Self) -> Result) -> Result {
        let first = item(self)?;
        if self.tokens.current() != "," {
            return Ok(first);
        }
        let mut items = vec![first];
        while self.tokens.skip(",") && !matches!(self.tokens.current(), "" | ")" | "recursive") {
            items.push(item(self)?);
        }
        Ok(Code::list(items).pipe("tuple", []))
    }

    pub(super) fn expression(&mut self) -> Result {
        let mut value = self.alternatives()?;
        while self.tokens.skip("if") {
            let condition = self.alternatives()?.pipe("truth", []);
            let otherwise =
                if self.tokens.skip("else") { self.nested(Self::expression)? } else { self.raw("0").pipe("blank", []) };
            let choice = Code::joined("", [condition, otherwise], " else ", "");
            value = Code::joined("(", [value, choice], " if ", ")");
            value.height += 10; // Each bracket costs minijinja's parser a level.
        }
        Ok(value)
    }

    /// An expression without `if`.
    pub(super) fn alternatives(&mut self) -> Result {
        self.short_circuit("or", |this| this.short_circuit("and", Self::negation))
    }

    fn short_circuit(&mut self, word: &str, operand: fn(&mut Self) -> Result) -> Result {
        let mut tested = Vec::new();
        let mut last = operand(self)?;
        while self.tokens.skip(word) {
            tested.push(std::mem::replace(&mut last, operand(self)?).pipe("testable", []));
        }
        if tested.is_empty() {
            return Ok(last);
        }
        Ok(Code::joined("(", tested.into_iter().chain([last]), &format!(" {word} "), ")"))
    }

    fn negation(&mut self) -> Result {
        if self.tokens.skip("not") { Ok(self.nested(Self::negation)?.pipe("negate", [])) } else { self.comparison() }
    }

    fn comparison(&mut self) -> Result {
        let first = self.arithmetic(0)?;
        let mut rest = Vec::new();
        while let Some(operator) = self.comparison_operator() {
            rest.extend([Code::text(operator), self.arithmetic(0)?]);
        }
        Ok(if rest.is_empty() { first } else { first.pipe("compare", [Code::list(rest)]) })
    }

    fn comparison_operator(&mut self) -> Option<&'s str> {
        if matches!(self.tokens.current(), "==" | "!=" | "<" | "<=" | ">" | ">=" | "in") {
            return Some(self.tokens.advance());
        }
        self.tokens.skip_pair("not", "in").then_some("not in")
    }

    fn arithmetic(&mut self, level: usize) -> Result {
        let Some(operators) = ARITHMETIC.get(level) else {
            let signed = self.signed()?;
            return self.filters_and_tests(signed);
        };
        let mut value = self.arithmetic(level + 1)?;
        while operators.contains(&self.tokens.current()) {
            let operator = self.tokens.advance();
            let line = self.tokens.line();
            value = value.at(line).pipe("binary", [Code::text(operator), self.arithmetic(level + 1)?]);
        }
        Ok(value)
    }

    fn signed(&mut self) -> Result {
        if !matches!(self.tokens.current(), "-" | "+") {
            return self.operand();
        }
        let sign = self.tokens.advance();
        Ok(self.nested(Self::signed)?.pipe("sign", [Code::text(sign)]))
    }

    fn filters_and_tests(&mut self, mut value: Code) -> Result {
        loop {
            value = match self.tokens.current() {
                "|" => self.filters(value)?,
                "is" => self.test(value)?,
                "(" => self.call(value, None)?,
                _ => return Ok(value),
            };
        }
    }

    pub(super) fn filters(&mut self, mut value: Code) -> Result {
        while self.tokens.skip("|") {
            value = self.filter(value)?;
        }
        Ok(value)
    }

    pub(super) fn filter(&mut self, value: Code) -> Result {
        let name = self.dotted_name("the name of a filter")?;
        let line = self.tokens.line();
        let [values, shape] = self.optional_arguments()?;
        Ok(value.at(line).pipe("filter", [name, values, shape]))
    }

    fn test(&mut self, value: Code) -> Result {
        self.tokens.advance();
        let negated = self.tokens.skip("not");
        let name = self.dotted_name("the name of a test")?;
        let line = self.tokens.line();
        // A test takes one argument without brackets, as in `x is divisibleby 3`.
        let bare_argument = match self.tokens.peek() {
            Some(Token::Name(word)) => !matches!(word, "else" | "or" | "and" | "if" | "is"),
            Some(Token::String | Token::Number) => true,
            _ => matches!(self.tokens.current(), "[" | "{"),
        };
        let [values, shape] =
            if bare_argument { [Code::list([self.operand()?]), Code::text("")] } else { self.optional_arguments()? };
        let tested = value.at(line).pipe("test", [name, values, shape]);
        Ok(if negated { tested.pipe("negate", []) } else { tested })
    }

    fn dotted_name(&mut self, wanted: &str) -> Result {
        let mut name = self.tokens.name(wanted)?.to_owned();
        while self.tokens.skip(".") {
            name = format!("{name}.{}", self.tokens.name(wanted)?);
        }
        Ok(Code::text(&name))
    }

    fn optional_arguments(&mut self) -> Result<[Code; 2]> {
        if self.tokens.current() == "(" { self.arguments(None) } else { Ok([Code::list([]), Code::text("")]) }
    }

    pub(super) fn call(&mut self, callee: Code, caller: Option<Code>) -> Result {
        let line = self.tokens.line();
        Ok(callee.at(line).pipe("call", self.arguments(caller)?))
    }

    /// The values, and for each its keyword, `*`, `**` or nothing, with commas between.
    fn arguments(&mut self, caller: Option<Code>) -> Result<[Code; 2]> {
        self.tokens.expect("(")?;
        let mut shape = Vec::new();
        let mut values = self.separated(")", |this| {
            let keyword = this.argument_keyword();
            if keyword.is_empty() && shape.iter().any(|earlier: &&str| !earlier.is_empty()) {
                return Err(this.tokens.unexpected("a keyword argument, as others come before it"));
            }
            shape.push(keyword);
            this.expression()
        })?;
        if let Some(caller) = caller {
            shape.push("caller");
            values.push(caller);
        }
        Ok([Code::list(values), Code::text(&shape.join(","))])
    }

    /// Reads what stands before an argument's value: `name=`, `*`, `**` or nothing.
    fn argument_keyword(&mut self) -> &'s str {
        if matches!(self.tokens.current(), "*" | "**") {
            return self.tokens.advance();
        }
        match self.tokens.peek() {
            Some(Token::Name(name)) if self.tokens.skip_pair(name, "=") => name,
            _ => "",
        }
    }

    /// Items with commas between them, up to and with the closing bracket.
    pub(super) fn separated<T>(&mut self, close: &str, mut item: impl FnMut(&mut Self) -> Result<T>) -> Result<Vec<T>> {
        let mut items = Vec::new();
        while !self.tokens.skip(close) {
            items.push(self.nested(&mut item)?);
            if !self.tokens.skip(",") && self.tokens.current() != close {
                return Err(self.tokens.unexpected(&format!("',' or '{close}'")));
            }
        }
        Ok(items)
    }
}
