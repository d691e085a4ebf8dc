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
    ("regex_replace", replace),
    ("check_whitelist_blacklist", |mut call| {
        let [value, allowed, refused] = call.bind(["value", "whitelist?", "blacklist?"])?;
        Ok((listed(&value, &allowed)? != Some(false) && listed(&value, &refused)? != Some(true)).into())
    }),
];

fn replace(mut call: Call<'_, '_, '_>) -> Result {
    let [text, pattern, new, ignore_case, multiline] = call.bind(["txt", "rgx", "val", "ignorecase?", "multiline?"])?;
    let regex = flagged(&pattern, &ignore_case, &multiline)?;
    let text = text.str()?;
    let new = new.str()?;
    // The matches are counted first only where the result could be too large.
    if text.len().saturating_mul(new.len()) > crate::limits::TEXT {
        check_text(regex.find_all(text).map_err(fault)?.len().saturating_mul(new.len()))?;
    }
    let (replaced, _) = regex.substitute(text, new, 0).map_err(fault)?;
    Ok(replaced.into())
}

pub fn is_match(call: Call<'_, '_, '_>) -> Result {
    Ok((!groups(call, Regex::match_start)?.is_none()).into())
}

/// Compiling costs far more than matching, and templates match in loops.
pub fn compile(pattern: &str, flags: Flags) -> Result<Arc<Regex>> {
    type Cache = HashMap<(String, Flags), Arc<Regex>>;
    static CACHE: LazyLock<Mutex<Cache>> = LazyLock::new(Mutex::default);
    let key = (pattern.to_owned(), flags);
    if let Some(regex) = CACHE.lock().get(&key) {
        return Ok(regex.clone());
    }

    let regex = Arc::new(Regex::with_flags(pattern, flags).map_err(without_pattern)?);
    let mut cache = CACHE.lock();
    if cache.len() >= CACHED_PATTERNS {
        cache.clear();
    }
    cache.insert(key, regex.clone());
    Ok(regex)
}

fn flagged(pattern: &Obj, ignore_case: &Obj, multiline: &Obj) -> Result<Arc<Regex>> {
    let pattern = pattern.str()?;
    compile(pattern, Flags { ignore_case: ignore_case.truth()?, multiline: multiline.truth()?, ..Flags::default() })
}

type Search = for<'t> fn(&Regex, &'t str) -> std::result::Result<Option<Captures<'t, str>>, regex::Error>;

/// The groups of the match, or the whole of it if the pattern has none.
fn groups(mut call: Call<'_, '_, '_>, search: Search) -> Result {
    let [text, pattern, ignore_case, multiline] = call.bind(["txt", "rgx", "ignorecase?", "multiline?"])?;
    let found = search(&*flagged(&pattern, &ignore_case, &multiline)?, text.str()?).map_err(fault)?;
    let Some(found) = found else { return Ok(Obj::None) };
    let first = if found.len() > 1 { 1 } else { 0 };
    Ok(Kind::Tuple.of((first..found.len()).map(|number| found.get(number).map(|group| group.as_str()))))
}

/// Whether one of the globs or regular expressions fits the whole value; `None` if there are none.
fn listed(value: &Obj, patterns: &Obj) -> Result<Option<bool>> {
    if !patterns.truth()? {
        return Ok(None);
    }
    let value = value.str()?;
    let patterns = if patterns.as_str().is_some() { vec![patterns.clone()] } else { patterns.items()? };
    for pattern in &patterns {
        if fits(pattern.str()?, value) {
            return Ok(Some(true));
        }
    }
    Ok(Some(false))
}

/// A glob need not be a valid regular expression, so a bad one is no error.
fn fits(pattern: &str, value: &str) -> bool {
    if glob::matches(pattern, value) {
        return true;
    }
    compile(&format!(r"\A{pattern}\Z"), Flags::default()).is_ok_and(|regex| matches!(regex.search(value), Ok(Some(_))))
}

/// A pattern is often built from pillar, and one that does not parse most often from a password.
fn without_pattern(error: regex::Error) -> minijinja::Error {
    fault(format!("the regular expression is bad: {}", error.problem))
}
