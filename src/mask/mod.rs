//! Hides the secrets that this process has met, by their values, in what people read and in what is kept.
//!
//! Whatever decrypts or reads a secret notes it here. Like the log that it serves, the list is the whole process's.

mod results;
mod spellings;
mod words;

use std::borrow::Cow;
use std::sync::LazyLock;

use brine_data::Value;
use brine_wire::MASK;
use parking_lot::{RwLock, RwLockReadGuard};

use words::Words;

static SECRETS: LazyLock<RwLock<Words>> = LazyLock::new(RwLock::default);
/// What a command was given. Its operator may see these, and the history must not keep them.
static GIVEN: LazyLock<RwLock<Words>> = LazyLock::new(RwLock::default);

/// Every value within it is a secret. Its keys are not.
pub fn note(secret: &Value) {
    add(&SECRETS, secret);
}

pub fn note_bytes(secret: &[u8]) {
    note(&Value::from_bytes(secret.into()));
}

pub fn withhold_from_history(given: &Value) {
    add(&GIVEN, given);
}

/// Booleans and None say too little to hide.
pub fn texts_in(value: &Value) -> Vec<String> {
    match value {
        Value::None | Value::Bool(_) => Vec::new(),
        Value::List(items) => items.iter().flat_map(texts_in).collect(),
        Value::Dict(dict) => dict.values().flat_map(texts_in).collect(),
        Value::Bytes(bytes) => vec![String::from_utf8_lossy(bytes).into()],
        scalar => vec![scalar.to_string()],
    }
}

fn add(words: &RwLock<Words>, value: &Value) {
    for text in texts_in(value) {
        if !words.read().has(&text) {
            words.write().extend(spellings::of(&text));
        }
    }
}

/// For a line of the log, or a message.
pub fn text(text: &str) -> Cow<'_, str> {
    Masker::for_people().text(text)
}

/// No secret can be noted while one is held.
pub struct Masker(Vec<RwLockReadGuard<'static, Words>>);

impl Masker {
    pub fn for_people() -> Self {
        Self::of([&SECRETS])
    }

    pub fn for_history() -> Self {
        Self::of([&SECRETS, &GIVEN])
    }

    fn of<const N: usize>(lists: [&'static RwLock<Words>; N]) -> Self {
        Self(lists.into_iter().map(RwLock::read).filter(|words| !words.is_empty()).collect())
    }

    pub fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    /// Secrets that overlap take one mask.
    pub fn text<'a>(&self, text: &'a str) -> Cow<'a, str> {
        let mut found: Vec<_> = self.0.iter().flat_map(|words| words.find_in(text)).collect();
        if found.is_empty() {
            return text.into();
        }
        found.sort_by_key(|range| range.start);
        let mut masked = String::new();
        let mut position = 0;
        for range in found {
            if range.start >= position {
                masked += &text[position..range.start];
                masked += MASK;
            }
            position = position.max(range.end);
        }
        (masked + &text[position..]).into()
    }

    /// For a text that was cut off, maybe within a secret. It loses as much of its end as could be one.
    pub fn start_of(&self, text: &str) -> String {
        let masked = self.text(text);
        let longest = self.0.iter().map(|words| words.longest_line()).max().unwrap_or_default();
        masked[..masked.floor_char_boundary(masked.len().saturating_sub(longest))].into()
    }

    pub fn is_in(&self, value: &Value) -> bool {
        self.finds_in(value, 0)
    }

    /// A short secret does not count, as an ordinary word may be the same by chance.
    pub fn is_surely_in(&self, value: &Value) -> bool {
        self.finds_in(value, words::DISTINCT)
    }

    fn finds_in(&self, value: &Value, shortest: usize) -> bool {
        let has_one =
            |text: &String| self.0.iter().flat_map(|words| words.find_in(text)).any(|range| range.len() >= shortest);
        !self.is_empty() && texts_in(value).iter().any(has_one)
    }
}
