//! Checks on the values that end up in the system's files, and on the messages that tools give back.

use brine_wire::{CallError, Result};

use crate::source::url::redact;

/// Refuses what would end a line of a file, or a string of C. The value is not shown, as it may be a secret.
pub fn one_line(what: &str, value: &str) -> Result<()> {
    if value.contains(['\n', '\r', '\0']) {
        return Err(CallError::bad_argument(format_args!("{what} cannot hold a line break or a NUL")));
    }
    Ok(())
}

/// As [`one_line`], and refuses blank text too.
pub fn filled_line(what: &str, value: &str) -> Result<()> {
    if value.trim().is_empty() {
        return Err(CallError::bad_argument(format_args!("{what} is empty; give it a value")));
    }
    one_line(what, value)
}

/// As [`filled_line`], for a field that white space would end.
pub fn one_word(what: &str, value: &str) -> Result<()> {
    filled_line(what, value)?;
    if value.contains(char::is_whitespace) {
        return Err(CallError::bad_argument(format_args!("{what} must be one word")));
    }
    Ok(())
}

/// Trees write `''` or False for what is not set.
pub fn given(text: Option<String>) -> Option<String> {
    text.filter(|text| !matches!(text.trim(), "" | "False"))
}

/// The text with the credentials of each URL in it hidden.
pub fn without_credentials(text: &str) -> String {
    let hidden = |piece: &str| {
        let word = piece.trim_end();
        redact(word) + &piece[word.len()..]
    };
    text.split_inclusive(char::is_whitespace).map(hidden).collect()
}

/// For the error of a tool that quotes its URLs.
pub fn hide_credentials(error: CallError) -> CallError {
    let message = without_credentials(&error.message);
    error.with_message(message)
}

/// Blank text in place of a list counts as not given. An empty list is given.
pub fn given_names(names: Vec<String>) -> Option<Vec<String>> {
    let is_blank = matches!(&names[..], [only] if only.trim().is_empty());
    (!is_blank).then_some(names)
}
