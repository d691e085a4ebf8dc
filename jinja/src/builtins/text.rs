//! Filters on plain text.

use crate::fault::{Result, fail};
use crate::object::{Kind, Obj, check_text};
use crate::python::strings::{self, Sides, capitalize, convert, is_space, is_word, split_lines};
use crate::python::{Table, printf};
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("string", |mut call| match call.subject()? {
        markup @ Obj::Markup(_) => Ok(markup),
        other => Ok(other.text()?.into()),
    }),
    ("lower", |call| convert(call, str::to_lowercase)),
    ("upper", |call| convert(call, str::to_uppercase)),
    ("capitalize", |call| convert(call, capitalize)),
    ("title", |call| convert(call, |text| strings::capitalize_after(text, |c| is_space(c) || "-({[<".contains(c)))),
    ("trim", |mut call| {
        let [text, chars] = call.bind(["value", "chars?"])?;
        Ok(strings::strip(&text.text()?, &chars, Sides::Both)?.into())
    }),
    ("center", |mut call| {
        let [text, width] = call.bind(["value", "width?"])?;
        strings::center(Call::new(call.state, vec![text.text()?.into(), width.or(80)]))
    }),
    ("replace", |mut call| {
        let [text, old, new, count] = call.bind(["s", "old", "new", "count?"])?;
        strings::replace(&text.text()?, &old.text()?, &new.text()?, &count)
    }),
    ("format", format),
    ("indent", indent),
    ("truncate", truncate),
    ("wordcount", |mut call| {
        Ok(call.subject()?.text()?.split(|c| !is_word(c)).filter(|w| !w.is_empty()).count().into())
    }),
    ("skip", |mut call| call.subject().map(|_| "".into())),
    ("quote", |mut call| {
        let text = call.subject()?;
        Ok(shell_quote(if text.truth()? { text.str()? } else { "" }).into())
    }),
    ("contains_whitespace", |mut call| Ok(call.subject()?.str()?.contains(is_space).into())),
    ("to_snake_case", |call| convert(call, snake_case)),
    ("to_camelcase", camel_case),
    ("to_bytes", strings::encode),
    ("path_join", path_join),
];

fn format(mut call: Call<'_, '_, '_>) -> Result {
    let [text] = call.take(["value"])?;
    let by_name = call.positional.is_empty() && !call.keywords.is_empty();
    let values = if by_name { Obj::dict(call.keywords)? } else { Kind::Tuple.of(call.rest()?) };
    Ok(printf(&text.text()?, &values)?.into())
}

fn camel_case(mut call: Call<'_, '_, '_>) -> Result {
    let [text, upper] = call.bind(["snake_input", "uppercamel?"])?;
    let upper = upper.truth()?;
    let mut out = String::new();
    for (position, word) in text.str()?.split('_').enumerate() {
        if upper || position > 0 {
            out += &capitalize(word);
        } else {
            out += word;
        }
    }
    Ok(out.into())
}

fn indent(mut call: Call<'_, '_, '_>) -> Result {
    let [text, width, first, blank] = call.bind(["s", "width?", "first?", "blank?"])?;
    let margin = match width.as_str() {
        Some(text) => text.into(),
        None => " ".repeat(width.or(4).size()?),
    };
    let first = first.truth()?;
    let blank = blank.truth()?;
    let mut out = String::new();
    for (number, line) in split_lines(&format!("{}\n", text.str()?), false).into_iter().enumerate() {
        let indented = if number == 0 { first } else { blank || !line.is_empty() };
        if number > 0 {
            out.push('\n');
        }
        if indented {
            out += &margin;
        }
        out += line;
        check_text(out.len())?;
    }
    Ok(if matches!(text, Obj::Markup(_)) { Obj::Markup(out.into()) } else { out.into() })
}

fn truncate(mut call: Call<'_, '_, '_>) -> Result {
    let [text, length, cut_words, end, leeway] = call.bind(["s", "length?", "killwords?", "end?", "leeway?"])?;
    let length = length.or(255).size()?;
    let end = end.or("...");
    let Some(room) = length.checked_sub(end.len()?) else { fail!("the length is less than that of the ending") };
    let text_length = text.len()?;
    let leeway = if leeway.is_none() { 5 } else { leeway.size()? };
    if text_length <= length + leeway {
        return Ok(text);
    }
    let kept: String = text.str()?.chars().take(room).collect();
    let whole_words = kept.rsplit_once(' ').map_or(kept.as_str(), |(before, _)| before);
    let kept = if cut_words.truth()? { &kept } else { whole_words };
    Ok([kept, end.str()?].concat().into())
}

fn shell_quote(text: &str) -> String {
    let safe = !text.is_empty() && text.chars().all(|c| c.is_ascii_alphanumeric() || "_@%+=:,./-".contains(c));
    if safe { text.into() } else { format!("'{}'", text.replace('\'', r#"'"'"'"#)) }
}

/// A capital starts a word if it follows a small letter or comes before one.
fn snake_case(text: &str) -> String {
    let mut out = String::new();
    let mut previous = None::<char>;
    let mut chars = text.chars().peekable();
    while let Some(c) = chars.next() {
        let beside_small =
            |previous: char| previous.is_lowercase() || chars.peek().is_some_and(|next| next.is_lowercase());
        if c.is_uppercase() && previous.is_some_and(beside_small) {
            out.push('_');
        }
        out.extend(c.to_lowercase());
        previous = Some(c);
    }
    out
}

/// A later part stays below the first even if it starts with a slash.
fn path_join(mut call: Call<'_, '_, '_>) -> Result {
    call.keyword("use_posixpath");
    let parts = call.rest()?.iter().map(|part| part.str().map(normal_path)).collect::<Result<Vec<_>>>()?;
    Ok(normal_path(&parts.join("/")).into())
}

fn normal_path(path: &str) -> String {
    let absolute = path.starts_with('/');
    let mut parts = Vec::new();
    for part in path.split('/') {
        match part {
            "" | "." => {}
            ".." => {
                let went_up = parts.pop_if(|last| *last != "..").is_some();
                // There is nothing above the root, but a relative path may start by going up.
                if !went_up && !absolute {
                    parts.push(part);
                }
            }
            name => parts.push(name),
        }
    }

    let path = parts.join("/");
    if absolute {
        format!("/{path}")
    } else if path.is_empty() {
        ".".into()
    } else {
        path
    }
}
