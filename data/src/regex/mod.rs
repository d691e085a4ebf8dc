//! Python's `re`, on fancy-regex.

mod replacement;
mod translate;

pub use fancy_regex::Captures;
use replacement::Replacement;

/// Python has no limit. This one lets large files through, and still ends a pattern that would run for ever.
const BACKTRACK_LIMIT: usize = 100_000_000;

#[derive(Clone, Debug, thiserror::Error)]
#[error("regular expression '{pattern}': {problem}")]
pub struct Error {
    pattern: String,
    pub problem: String,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Hash)]
pub struct Flags {
    pub ignore_case: bool,
    pub multiline: bool,
    pub dot_all: bool,
    pub verbose: bool,
}

#[derive(Clone, Debug)]
pub struct Regex {
    pattern: String,
    compiled: fancy_regex::Regex,
}

impl Regex {
    pub fn new(pattern: &str) -> Result<Self, Error> {
        Self::with_flags(pattern, Flags::default())
    }

    pub fn with_flags(pattern: &str, flags: Flags) -> Result<Self, Error> {
        let translated = translate::to_fancy(pattern, flags);
        match fancy_regex::RegexBuilder::new(&translated).backtrack_limit(BACKTRACK_LIMIT).build() {
            Ok(compiled) => Ok(Self { pattern: pattern.into(), compiled }),
            Err(problem) => Err(Error { pattern: pattern.into(), problem: problem.to_string() }),
        }
    }

    /// `re.search`.
    pub fn search<'t>(&self, text: &'t str) -> Result<Option<Captures<'t, str>>, Error> {
        self.compiled.captures(text).map_err(|problem| self.error(problem))
    }

    /// `re.match`.
    pub fn match_start<'t>(&self, text: &'t str) -> Result<Option<Captures<'t, str>>, Error> {
        Ok(self.search(text)?.filter(|found| found.get(0).is_some_and(|whole| whole.start() == 0)))
    }

    /// `re.finditer`. Unlike Rust's iterators, it finds an empty match right after a longer one.
    pub fn find_all<'t>(&self, text: &'t str) -> Result<Vec<Captures<'t, str>>, Error> {
        let mut all = Vec::new();
        let mut position = 0;
        while position <= text.len() {
            let found = self.compiled.captures_from_pos(text, position).map_err(|problem| self.error(problem))?;
            let Some(whole) = found.as_ref().and_then(|found| found.get(0)) else { break };
            position = whole.end();
            if whole.range().is_empty() {
                // Step over one character, or the same empty match would be found again.
                position += text[position..].chars().next().map_or(1, char::len_utf8);
            }
            all.extend(found);
        }
        Ok(all)
    }

    /// `re.subn`: the new text and the number of replacements. A `count` of 0 replaces all.
    pub fn substitute(&self, text: &str, replacement: &str, count: usize) -> Result<(String, usize), Error> {
        let replacement = Replacement::parse(replacement, &self.compiled).map_err(|problem| self.error(problem))?;
        let mut out = String::new();
        let mut copied = 0;
        let mut made = 0;
        let limit = if count == 0 { usize::MAX } else { count };
        for found in self.find_all(text)?.iter().take(limit) {
            let Some(whole) = found.get(0) else { continue };
            out.push_str(text.get(copied..whole.start()).unwrap_or_default());
            replacement.expand(found, &mut out);
            copied = whole.end();
            made += 1;
        }
        out.push_str(&text[copied..]);
        Ok((out, made))
    }

    fn error(&self, problem: impl ToString) -> Error {
        Error { pattern: self.pattern.clone(), problem: problem.to_string() }
    }
}

/// `re.escape`.
pub fn escape(text: &str) -> String {
    const SPECIAL: &str = "()[]{}?*+-|^$\\.&~# \t\n\r\x0b\x0c";
    let mut escaped = String::new();
    for c in text.chars() {
        if SPECIAL.contains(c) {
            escaped.push('\\');
        }
        escaped.push(c);
    }
    escaped
}
