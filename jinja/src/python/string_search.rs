//! String methods that search, split and join.

use super::Table;
use super::strings::{self, is_space, split_lines};
use crate::fault::{Result, fail, fault};
use crate::object::{Kind, Obj, check_items};
use crate::runtime::Call;

pub const METHODS: Table = &[
    ("split", |call| split(call, false)),
    ("rsplit", |call| split(call, true)),
    ("strip", |call| strip(call, (true, true))),
    ("lstrip", |call| strip(call, (true, false))),
    ("rstrip", |call| strip(call, (false, true))),
    ("startswith", |call| has_affix(call, |text, prefix| text.starts_with(prefix))),
    ("endswith", |call| has_affix(call, |text, suffix| text.ends_with(suffix))),
    ("removeprefix", |call| remove_affix(call, |text, prefix| text.strip_prefix(prefix))),
    ("removesuffix", |call| remove_affix(call, |text, suffix| text.strip_suffix(suffix))),
    ("partition", |call| partition(call, false)),
    ("rpartition", |call| partition(call, true)),
    ("find", |call| Ok(find(call, false)?.map_or((-1).into(), Obj::from))),
    ("rfind", |call| Ok(find(call, true)?.map_or((-1).into(), Obj::from))),
    ("index", |call| find(call, false)?.map(Obj::from).ok_or_else(|| fault("the text is not found"))),
    ("rindex", |call| find(call, true)?.map(Obj::from).ok_or_else(|| fault("the text is not found"))),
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

fn strip(mut call: Call<'_, '_, '_>, sides: (bool, bool)) -> Result {
    let [text, chars] = call.bind(["self", "chars?"])?;
    Ok(strings::strip(text.str()?, &chars, sides)?.into())
}

fn split(mut call: Call<'_, '_, '_>, from_right: bool) -> Result {
    let [text, separator, most] = call.bind(["self", "sep?", "maxsplit?"])?;
    let (text, count) = (text.str()?, usize::try_from(most.or(-1).int()?).unwrap_or(usize::MAX).saturating_add(1));
    let mut parts: Vec<_> = match separator.optional_str()? {
        Some("") => fail!("the separator is empty"),
        Some(separator) if from_right => text.rsplitn(count, separator).collect(),
        Some(separator) => text.splitn(count, separator).collect(),
        None => split_at_spaces(text, count, from_right),
    };
    check_items(parts.len())?;
    if from_right {
        parts.reverse();
    }
    Ok(Kind::List.of(parts))
}

fn split_at_spaces(mut rest: &str, count: usize, from_right: bool) -> Vec<&str> {
    let mut parts = Vec::new();
    loop {
        rest = if from_right { rest.trim_end_matches(is_space) } else { rest.trim_start_matches(is_space) };
        let next = if from_right { rest.rsplit_once(is_space).map(|(a, b)| (b, a)) } else { rest.split_once(is_space) };
        let Some((part, others)) = next.filter(|_| parts.len() + 1 < count) else {
            parts.extend(Some(rest).filter(|rest| !rest.is_empty()));
            return parts;
        };
        parts.push(part);
        rest = others;
    }
}

fn partition(mut call: Call<'_, '_, '_>, from_right: bool) -> Result {
    let [text, separator] = call.bind(["self", "sep"])?;
    let (text, separator) = (text.str()?, separator.str()?);
    Ok(Kind::Tuple.of(match if from_right { text.rsplit_once(separator) } else { text.split_once(separator) } {
        _ if separator.is_empty() => fail!("the separator is empty"),
        Some((before, after)) => [before, separator, after],
        None if from_right => ["", "", text],
        None => [text, "", ""],
    }))
}

/// The text between two indexes, and how many characters come before it.
fn window<'a>(text: &'a Obj, start: &Obj, end: &Obj) -> Result<Option<(usize, &'a str)>> {
    let (length, text) = (text.len()?, text.str()?);
    let place = |index: i128| {
        usize::try_from(if index < 0 { (index + length as i128).max(0) } else { index }).unwrap_or(usize::MAX)
    };
    let (start, end) = (start.optional_int()?.map_or(0, place), end.optional_int()?.map_or(length, place).min(length));
    let offset = |position| text.char_indices().nth(position).map_or(text.len(), |(offset, _)| offset);
    Ok(text.get(offset(start)..offset(end)).filter(|_| start <= end).map(|text| (start, text)))
}

fn find(mut call: Call<'_, '_, '_>, from_right: bool) -> Result<Option<usize>> {
    let [text, part, start, end] = call.bind(["self", "sub", "start?", "end?"])?;
    let Some((skipped, text)) = window(&text, &start, &end)? else { return Ok(None) };
    let found = if from_right { text.rsplit_once(part.str()?) } else { text.split_once(part.str()?) };
    Ok(found.map(|(before, _)| skipped + before.chars().count()))
}

fn has_affix(mut call: Call<'_, '_, '_>, has: fn(&str, &str) -> bool) -> Result {
    let [text, affix, start, end] = call.bind(["self", "affix", "start?", "end?"])?;
    let Some((_, text)) = window(&text, &start, &end)? else { return Ok(false.into()) };
    let affixes = affix.as_seq(Kind::Tuple).map_or_else(|| vec![affix.clone()], |tuple| tuple.items());
    affixes.iter().try_fold(false, |found, affix| Ok(found || has(text, affix.str()?))).map(Obj::Bool)
}

fn remove_affix(mut call: Call<'_, '_, '_>, remove: for<'a> fn(&'a str, &str) -> Option<&'a str>) -> Result {
    let [text, affix] = call.bind(["self", "affix"])?;
    Ok(remove(text.str()?, affix.str()?).unwrap_or(text.str()?).into())
}
