//! Compound targets: `G@os:Debian and not ( db* or L@a,b )`.

use std::iter::Peekable;
use std::slice::Iter;

use brine_data::Value;
use brine_wire::{CallError, Result};

use super::{Matcher, Syntax};

const OPERATORS: [&str; 5] = ["and", "or", "not", "(", ")"];

pub fn is_syntax(word: &str) -> bool {
    OPERATORS.contains(&word) || engine(word).is_some()
}

pub fn parse(expression: &Value, syntax: Syntax<'_>) -> Result<Matcher> {
    let words: Vec<String> = match expression {
        Value::List(words) => words.iter().map(Value::to_string).collect(),
        text => text.to_string().split_whitespace().map(String::from).collect(),
    };
    // An id with a space in it is no expression.
    if words.len() > 1 && !words.iter().any(|word| is_syntax(word)) && !expression.is_container() {
        return Ok(Matcher::Glob(expression.to_string()));
    }
    let mut rest = words.iter().peekable();
    let parsed = either(&mut rest, syntax).and_then(|matcher| match rest.next() {
        None => Ok(matcher),
        Some(word) => Err(CallError::bad_argument(format_args!("expected 'and' or 'or' before '{word}'"))),
    });
    match parsed {
        Err(error) if syntax.depth <= 1 => Err(error.within(format_args!("the target '{}'", words.join(" ")))),
        other => other,
    }
}

type Words<'a> = Peekable<Iter<'a, String>>;

fn either(words: &mut Words<'_>, syntax: Syntax<'_>) -> Result<Matcher> {
    let mut parts = vec![both(words, syntax)?];
    while words.next_if(|word| *word == "or").is_some() {
        parts.push(both(words, syntax)?);
    }
    Ok(Matcher::Any(parts))
}

/// `a not b` means `a and not b`.
fn both(words: &mut Words<'_>, syntax: Syntax<'_>) -> Result<Matcher> {
    let mut parts = vec![term(words, syntax)?];
    while words.next_if(|word| *word == "and").is_some() || words.peek().is_some_and(|word| *word == "not") {
        parts.push(term(words, syntax)?);
    }
    Ok(Matcher::All(parts))
}

fn term(words: &mut Words<'_>, syntax: Syntax<'_>) -> Result<Matcher> {
    let refuse = |problem: &str| Err(CallError::bad_argument(problem));
    match words.next().map(String::as_str) {
        None => refuse("it ends where a target should follow"),
        Some(word @ ("and" | "or" | ")")) => refuse(&format!("expected a target before '{word}'")),
        Some("not") => Ok(Matcher::Not(Box::new(term(words, syntax.deeper()?)?))),
        Some("(") => {
            let inner = either(words, syntax.deeper()?)?;
            match words.next() {
                Some(word) if word == ")" => Ok(inner),
                Some(word) => refuse(&format!("expected 'and', 'or' or ')' before '{word}'")),
                None => refuse("a '(' is not closed"),
            }
        }
        Some(word) if word.starts_with('(') => refuse("a parenthesis needs a space on each side"),
        Some(word) => match engine(word) {
            Some((kind, "", pattern)) => syntax.parse(kind, &pattern.into()),
            Some((kind, delimiter, pattern)) => syntax.with_delimiter(delimiter).parse(kind, &pattern.into()),
            None => Ok(Matcher::Glob(word.into())),
        },
    }
}

/// The kind, the delimiter if it has its own, and the pattern of a word such as `G@os:Debian` or `I|@a|b`.
fn engine(word: &str) -> Option<(&'static str, &str, &str)> {
    let (prefix, pattern) = word.split_once('@')?;
    let (letter, delimiter) = prefix.split_at_checked(1)?;
    let kind = match (letter, delimiter.chars().count()) {
        ("G", 0 | 1) => "grain",
        ("P", 0 | 1) => "grain_pcre",
        ("I", 0 | 1) => "pillar",
        ("J", 0 | 1) => "pillar_pcre",
        ("L", 0) => "list",
        ("N", 0) => "nodegroup",
        ("S", 0) => "ipcidr",
        ("E", 0) => "pcre",
        ("R", 0) => "range",
        _ => return None,
    };
    Some((kind, delimiter, pattern))
}
