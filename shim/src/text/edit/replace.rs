//! Search and replace, with Python's regular expressions.

use brine_data::Value;
use brine_data::regex::{self, Flags, Regex};
use brine_macros::Params;
use brine_wire::{FromArg, Result, fail};

use super::{joined, terminated};

// These are the values in Python's `re`.
const IGNORECASE: i64 = 2;
const MULTILINE: i64 = 8;
const DOTALL: i64 = 16;
const VERBOSE: i64 = 64;

/// Python's flags: their sum, a name, or a list of names.
#[derive(Clone, Copy)]
pub struct RegexFlags(pub Flags);

impl FromArg for RegexFlags {
    fn from_arg(value: Value) -> Result<Self, String> {
        const EXPECTED: &str = "a list of IGNORECASE, MULTILINE, DOTALL and VERBOSE";
        if value.is_none() {
            return Err(EXPECTED.into());
        }
        let mut bits = 0;
        for flag in value.as_items() {
            bits |= bits_of(flag).ok_or(EXPECTED)?;
        }
        let has = |bit: i64| bits & bit != 0;
        Ok(Self(Flags {
            ignore_case: has(IGNORECASE),
            multiline: has(MULTILINE),
            dot_all: has(DOTALL),
            verbose: has(VERBOSE),
        }))
    }
}

fn bits_of(flag: &Value) -> Option<i64> {
    match flag.to_string().to_uppercase().as_str() {
        "I" | "IGNORECASE" => Some(IGNORECASE),
        "M" | "MULTILINE" => Some(MULTILINE),
        "S" | "DOTALL" => Some(DOTALL),
        "X" | "VERBOSE" => Some(VERBOSE),
        "A" | "ASCII" | "L" | "LOCALE" | "U" | "UNICODE" => Some(0),
        _ => flag.as_i64(),
    }
}

/// Whether text holds a carriage return, or an escape for one.
fn mentions_carriage_return(text: &str) -> bool {
    let text = text.to_lowercase();
    ["\r", "\\r", "\\x0d", "\\015"].iter().any(|spelling| text.contains(spelling))
}

/// A regular expression whose `^` and `$` match at each line.
pub fn multiline(pattern: &str) -> Result<Regex> {
    Ok(Regex::with_flags(pattern, Flags { multiline: true, ..Flags::default() })?)
}

#[derive(Params)]
pub struct Replace {
    pattern: String,
    #[not_null]
    repl: Value,
    #[default(0)]
    #[not_null]
    count: usize,
    #[default(8)]
    flags: RegexFlags,
    _bufsize: Option<Value>,
    #[default(false)]
    append_if_not_found: bool,
    #[default(false)]
    prepend_if_not_found: bool,
    not_found_content: Option<String>,
}

impl Replace {
    /// A file whose every line ends in CRLF is edited as if it had LF, unless the arguments speak of a CR.
    fn hides_carriage_returns(&self, text: &str) -> bool {
        let is_mentioned = mentions_carriage_return(&self.pattern)
            || mentions_carriage_return(&self.repl.to_string())
            || self.not_found_content.as_deref().is_some_and(mentions_carriage_return);
        !is_mentioned && text.contains("\r\n") && text.matches("\r\n").count() == text.matches('\n').count()
    }

    pub fn is_found(&self, text: &str) -> Result<bool> {
        let regex = Regex::with_flags(&self.pattern, self.flags.0)?;
        if self.hides_carriage_returns(text) {
            return Ok(regex.search(&text.replace("\r\n", "\n"))?.is_some());
        }
        Ok(regex.search(text)?.is_some())
    }

    pub fn apply(&self, text: &str, backslash_literal: bool) -> Result<String> {
        if self.hides_carriage_returns(text) {
            return Ok(self.apply_exactly(&text.replace("\r\n", "\n"), backslash_literal)?.replace('\n', "\r\n"));
        }
        self.apply_exactly(text, backslash_literal)
    }

    fn apply_exactly(&self, text: &str, backslash_literal: bool) -> Result<String> {
        if self.pattern.is_empty() {
            fail!("the pattern is empty, and would match between all characters");
        }
        if self.append_if_not_found && self.prepend_if_not_found {
            fail!("Only one of append_if_not_found and prepend_if_not_found is permitted");
        }

        let written = self.repl.to_string();
        let replacement = if backslash_literal { written.replace('\\', "\\\\") } else { written.clone() };
        let (new, made) = Regex::with_flags(&self.pattern, self.flags.0)?.substitute(text, &replacement, self.count)?;
        if made > 0 || !(self.append_if_not_found || self.prepend_if_not_found) {
            return Ok(new);
        }

        // The line is added once, even if the pattern does not match it.
        let addition = self.not_found_content.as_ref().unwrap_or(&written);
        let flags = Flags { multiline: true, ..self.flags.0 };
        let as_line = Regex::with_flags(&format!("^{}\\r?$", regex::escape(addition)), flags)?;
        if as_line.search(text)?.is_some() {
            Ok(new)
        } else if self.prepend_if_not_found {
            Ok(joined(&[addition], text) + text)
        } else {
            Ok(terminated(text) + &joined(&[addition], text))
        }
    }
}
