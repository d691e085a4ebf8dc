//! String methods that search, split and join.

use super::Table;
use super::strings::{self, Sides, is_space, split_lines};
use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj, check_items};
use crate::runtime::Call;

pub const METHODS: Table = &[
    ("split", |call| split(call, Start::Left)),
    ("rsplit", |call| split(call, Start::Right)),
    ("strip", |call| strip(call, Sides::Both)),
    ("lstrip", |call| strip(call, Sides::Left)),
    ("rstrip", |call| strip(call, Sides::Right)),
    ("startswith", |call| has_affix(call, |text, prefix| text.starts_with(prefix))),
    ("endswith", |call| has_affix(call, |text, suffix| text.ends_with(suffix))),
    ("removeprefix", |call| remove_affix(call, |text, prefix| text.strip_prefix(prefix))),
    ("removesuffix", |call| remove_affix(call, |text, suffix| text.strip_suffix(suffix))),
    ("partition", |call| partition(call, Start::Left)),
    ("rpartition", |call| partition(call, Start::Right)),
    ("find", |call| Ok(find(call, Start::Left)?.map_or((-1).into(), Obj::from))),
    ("rfind", |call| Ok(find(call, Start::Right)?.map_or((-1).into(), Obj::from))),
    ("index", |call| find(call, Start::Left)?.map(Obj::from).ok_or_else(|| fault("the text is not found"))),
    ("rindex", |call| find(call, Start::Right)?.map(Obj::from).ok_or_else(|| fault("the text is not found"))),
    ("count", |mut call| {
        let [text, part, start, end] = call.bind(["self", "sub", "start?", "end?"])?;
        let part = part.str()?;
        Ok(window(&text, &start, &end)?.map_or(0, |(_, text)| text.matches(part).count()).into())
    }),
    ("replace", |mut call| {
        let [text, old, new, count] = call.bind(["self", "old", "new", "count?"])?;
        strings::replace(text.str()?, old.str()?, new.str()?, &count)
    }),
    ("join", |mut call| {
        let [separator, parts] = call.bind(["self", "iterable"])?;
        strings::join(separator.str()?, &parts.items()?.iter().map(Obj::str).collect::<Result<Vec<_>>>()?)
    }),
    ("splitlines", |mut call| {
        let [text, keep_ends] = call.bind(["self", "keepends?"])?;
        Ok(Kind::List.of(split_lines(text.str()?, keep_ends.truth()?)))
    }),
];

/// The end of the text at which a search starts.
#[derive(Clone, Copy, PartialEq)]
enum Start {
    Left,
    Right,
}

fn strip(mut call: Call<'_, '_, '_>, sides: Sides) -> Result {
    let [text, chars] = call.bind(["self", "chars?"])?;
    Ok(strings::strip(text.str()?, &chars, sides)?.into())
}

fn split(mut call: Call<'_, '_, '_>, from: Start) -> Result {
    let [text, separator, most] = call.bind(["self", "sep?", "maxsplit?"])?;
    let text = text.str()?;
    let count = usize::try_from(most.or(-1).int()?).unwrap_or(usize::MAX).saturating_add(1);
    let mut parts: Vec<_> = match separator.optional_str()? {
        Some("") => fail!("the separator is empty"),
        Some(separator) if from == Start::Right => text.rsplitn(count, separator).collect(),
        Some(separator) => text.splitn(count, separator).collect(),
        None => split_at_spaces(text, count, from),
    };
    check_items(parts.len())?;
    if from == Start::Right {
        parts.reverse();
    }
    Ok(Kind::List.of(parts))
}

/// At most `count` parts, in the order in which they are found.
fn split_at_spaces(mut rest: &str, count: usize, from: Start) -> Vec<&str> {
    let mut parts = Vec::new();
    loop {
        rest = match from {
            Start::Left => rest.trim_start_matches(is_space),
            Start::Right => rest.trim_end_matches(is_space),
        };
        if parts.len() + 1 >= count {
            break;
        }
        let next = match from {
            Start::Left => rest.split_once(is_space),
            Start::Right => rest.rsplit_once(is_space).map(|(others, part)| (part, others)),
        };
        let Some((part, others)) = next else { break };
        parts.push(part);
        rest = others;
    }
    if !rest.is_empty() {
        parts.push(rest);
    }
    parts
}

fn split_once<'a>(text: &'a str, separator: &str, from: Start) -> Option<(&'a str, &'a str)> {
    match from {
        Start::Left => text.split_once(separator),
        Start::Right => text.rsplit_once(separator),
    }
}

fn partition(mut call: Call<'_, '_, '_>, from: Start) -> Result {
    let [text, separator] = call.bind(["self", "sep"])?;
    let text = text.str()?;
    let separator = separator.str()?;
    if separator.is_empty() {
        fail!("the separator is empty");
    }
    Ok(Kind::Tuple.of(match split_once(text, separator, from) {
        Some((before, after)) => [before, separator, after],
        None if from == Start::Right => ["", "", text],
        None => [text, "", ""],
    }))
}

/// The text between two indexes, and how many characters come before it.
fn window<'a>(text: &'a Obj, start: &Obj, end: &Obj) -> Result<Option<(usize, &'a str)>> {
    let length = text.len()?;
    let text = text.str()?;
    let place = |index: i128| {
        usize::try_from(if index < 0 { (index + length as i128).max(0) } else { index }).unwrap_or(usize::MAX)
    };
    let start = start.optional_int()?.map_or(0, place);
    let end = end.optional_int()?.map_or(length, place).min(length);
    if start > end {
        return Ok(None);
    }
    let offset = |position| text.char_indices().nth(position).map_or(text.len(), |(offset, _)| offset);
    Ok(text.get(offset(start)..offset(end)).map(|text| (start, text)))
}

fn find(mut call: Call<'_, '_, '_>, from: Start) -> Result<Option<usize>> {
    let [text, part, start, end] = call.bind(["self", "sub", "start?", "end?"])?;
    let Some((skipped, text)) = window(&text, &start, &end)? else { return Ok(None) };
    let found = split_once(text, part.str()?, from);
    Ok(found.map(|(before, _)| skipped + before.chars().count()))
}

fn has_affix(mut call: Call<'_, '_, '_>, has: fn(&str, &str) -> bool) -> Result {
    let [text, affix, start, end] = call.bind(["self", "affix", "start?", "end?"])?;
    let Some((_, text)) = window(&text, &start, &end)? else { return Ok(false.into()) };
    let affixes = affix.as_seq(Kind::Tuple).map_or_else(|| vec![affix.clone()], |tuple| tuple.items());
    for affix in &affixes {
        if has(text, affix.str()?) {
            return Ok(true.into());
        }
    }
    Ok(false.into())
}

fn remove_affix(mut call: Call<'_, '_, '_>, remove: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Result {
    let [text, affix] = call.bind(["self", "affix"])?;
    Ok(remove(text.str()?, affix.str()?).unwrap_or(text.str()?).into())
}
