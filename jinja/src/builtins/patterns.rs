//! Regular expressions.

use std::collections::HashMap;
use std::sync::{Arc, LazyLock};

use brine_data::glob;
use brine_data::regex::{self, Captures, Flags, Regex};
use parking_lot::Mutex;

use crate::fault::{Result, fault};
use crate::object::{Kind, Obj, check_text};
use crate::python::Table;
use crate::runtime::Call;

const CACHED_PATTERNS: usize = 512;

pub const FILTERS: Table = &[
    ("regex_escape", |mut call| Ok(regex::escape(call.subject()?.str()?).into())),
    ("regex_search", |call| groups(call, Regex::search)),
    ("regex_match", |call| groups(call, Regex::match_start)),
    ("regex_replace", |mut call| {
        let [text, pattern, new, ignore_case, multiline] =
            call.bind(["txt", "rgx", "val", "ignorecase?", "multiline?"])?;
        let (regex, text, new) = (flagged(&pattern, &ignore_case, &multiline)?, text.str()?, new.str()?);
        if text.len().saturating_mul(new.len()) > crate::limits::TEXT {
            check_text(regex.find_all(text).map_err(fault)?.len().saturating_mul(new.len()))?;
        }
        Ok(regex.substitute(text, new, 0).map_err(fault)?.0.into())
    }),
    ("check_whitelist_blacklist", |mut call| {
        let [value, allowed, refused] = call.bind(["value", "whitelist?", "blacklist?"])?;
        Ok((listed(&value, &allowed)? != Some(false) && listed(&value, &refused)? != Some(true)).into())
    }),
];

pub fn is_match(call: Call<'_, '_, '_>) -> Result {
    Ok((!groups(call, Regex::match_start)?.is_none()).into())
}

/// Compiling costs far more than matching, and templates match in loops.
pub fn compile(pattern: &str, ignore_case: bool, multiline: bool) -> Result<Arc<Regex>> {
    type Cache = HashMap<(String, bool, bool), Arc<Regex>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let key = (pattern.to_owned(), ignore_case, multiline);
    if let Some(regex) = CACHE.lock().get(&key) {
        return Ok(regex.clone());
    }
    let regex = Arc::new(
        Regex::with_flags(pattern, Flags { ignore_case, multiline, ..Flags::default() }).map_err(without_pattern)?,
    );
    let mut cache = CACHE.lock();
    if cache.len() >= CACHED_PATTERNS {
        cache.clear();
    }
    cache.insert(key, regex.clone());
    Ok(regex)
}

fn flagged(pattern: &Obj, ignore_case: &Obj, multiline: &Obj) -> Result<Arc<Regex>> {
    compile(pattern.str()?, ignore_case.truth()?, multiline.truth()?)
}

type Search = for<'t> fn(&Regex, &'t str) -> std::result::Result<Option<Captures<'t, str>>, regex::Error>;

/// The groups of the match, or the whole of it if the pattern has none.
fn groups(mut call: Call<'_, '_, '_>, search: Search) -> Result {
    let [text, pattern, ignore_case, multiline] = call.bind(["txt", "rgx", "ignorecase?", "multiline?"])?;
    let found = search(&*flagged(&pattern, &ignore_case, &multiline)?, text.str()?).map_err(fault)?;
    let tuple = |found: Captures<'_, str>| {
        let numbers = usize::from(found.len() > 1)..found.len();
        Kind::Tuple.of(numbers.map(|number| found.get(number).map(|group| group.as_str())))
    };
    Ok(found.map(tuple).into())
}

/// Whether one of the globs or regular expressions fits the whole value; `None` if there are none.
fn listed(value: &Obj, patterns: &Obj) -> Result<Option<bool>> {
    if !patterns.truth()? {
        return Ok(None);
    }
    let value = value.str()?;
    let fits = |pattern: &str| {
        let regex = || compile(&format!(r"\A{pattern}\Z"), false, false);
        glob::matches(pattern, value) || regex().is_ok_and(|regex| matches!(regex.search(value), Ok(Some(_))))
    };
    let patterns = if patterns.as_str().is_some() { vec![patterns.clone()] } else { patterns.items()? };
    patterns.iter().try_fold(false, |found, pattern| Ok(found || fits(pattern.str()?))).map(Some)
}

/// A pattern is often built from pillar, and one that does not parse most often from a password.
fn without_pattern(error: regex::Error) -> minijinja::Error {
    fault(format!("the regular expression is bad: {}", error.problem))
}
