//! Slots: arguments such as `__slot__:salt:cmd.run_all('hostname').stdout ~ .conf`, filled when the state's turn comes.

use brine_data::{Dict, Value, traverse};
use brine_wire::{Args, CallError, Result, fail, typed_word};

use crate::Host;

const PREFIX: &str = "__slot__:";

/// Replaces each slot in `args`, at any depth, with the result of its call.
pub fn fill(host: &Host, args: &mut Dict) -> Result<()> {
    for value in args.values_mut() {
        fill_value(host, value)?;
    }
    Ok(())
}

fn fill_value(host: &Host, value: &mut Value) -> Result<()> {
    match value {
        Value::Str(text) => {
            if let Some(slot) = text.strip_prefix(PREFIX) {
                *value = evaluate(host, slot).map_err(|error| error.within("slot"))?;
            }
            Ok(())
        }
        Value::List(items) => items.iter_mut().try_for_each(|item| fill_value(host, item)),
        Value::Dict(dict) => fill(host, dict),
        _ => Ok(()),
    }
}

fn evaluate(host: &Host, slot: &str) -> Result<Value> {
    let malformed = || CallError::bad_argument("expected __slot__:salt:MODULE.FUNCTION(ARGUMENTS)");
    let (function, rest) = slot.strip_prefix("salt:").and_then(|call| call.split_once('(')).ok_or_else(malformed)?;
    let (words, rest) = split_arguments(rest).ok_or_else(malformed)?;
    let (path, suffix) = match rest.split_once('~') {
        Some((path, suffix)) => (path, Some(unquote(suffix.trim()))),
        None => (rest, None),
    };

    let returned = host.without_live_output().call(function.trim(), arguments(&words))?.value;
    // The path starts with a dot, so its first part is empty.
    let Some(value) = path.trim().split('.').skip(1).try_fold(&returned, traverse::step) else {
        fail!("the result of {function} has no {}", path.trim());
    };
    match (value, suffix) {
        (value, None) => Ok(value.clone()),
        (Value::Str(text), Some(suffix)) => Ok(format!("{text}{suffix}").into()),
        (other, Some(_)) => fail!("~ appends to text, but {function} gave {}", other.kind()),
    }
}

/// The arguments up to the closing parenthesis, and what follows it.
fn split_arguments(text: &str) -> Option<(Vec<&str>, &str)> {
    let mut words = Vec::new();
    let mut start = 0;
    let mut depth = 0usize;
    let mut open_quote = None;
    for (position, c) in text.char_indices() {
        if let Some(quote) = open_quote {
            if c == quote {
                open_quote = None;
            }
            continue;
        }
        match c {
            '\'' | '"' => open_quote = Some(c),
            '(' | '[' | '{' => depth += 1,
            ',' | ')' if depth == 0 => {
                let word = text[start..position].trim();
                if !word.is_empty() {
                    words.push(word);
                }
                start = position + 1;
                if c == ')' {
                    return Some((words, &text[start..]));
                }
            }
            ')' | ']' | '}' => depth = depth.checked_sub(1)?,
            _ => {}
        }
    }
    None
}

/// A word in quotes is text. Any other is typed as on the command line.
fn arguments(words: &[&str]) -> Args {
    let value = |word: &str| if unquote(word) == word { typed_word(word) } else { unquote(word).into() };
    let is_name = |key: &str| !key.is_empty() && key.chars().all(|c| c.is_alphanumeric() || c == '_');
    let mut args = Args::default();
    for word in words {
        match word.split_once('=').filter(|(key, _)| is_name(key.trim())) {
            Some((key, word)) => {
                args.keywords.insert(key.trim(), value(word.trim()));
            }
            None => args.positional.push(value(word)),
        }
    }
    args
}

fn unquote(word: &str) -> &str {
    ['\'', '"'].iter().find_map(|quote| word.strip_prefix(*quote)?.strip_suffix(*quote)).unwrap_or(word)
}
