//! Shell-style patterns as Python's `fnmatch` reads them: `*` crosses `/`, and a backslash is a plain character.

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches<'a>(mut pattern: &'a str, mut text: &'a str) -> bool {
    let mut last_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            pattern = rest;
            last_star = Some(Star { pattern, text });
            continue;
        }

        let Some((c, rest)) = split_first(text) else { return pattern.is_empty() };
        if let Some(remaining) = consume(pattern, c) {
            pattern = remaining;
            text = rest;
            continue;
        }

        // After a mismatch, the last star takes one more character and the rest is tried again.
        let Some(star) = &mut last_star else { return false };
        let Some((_, later)) = split_first(star.text) else { return false };
        star.text = later;
        pattern = star.pattern;
        text = later;
    }
}

/// What follows a `*` in the pattern, and what follows the text that it has taken so far.
struct Star<'a> {
    pattern: &'a str,
    text: &'a str,
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// The rest of the pattern, if its first element takes `c`.
fn consume(pattern: &str, c: char) -> Option<&str> {
    let (first, rest) = split_first(pattern)?;
    if first == '['
        && let Some((class, rest)) = split_class(rest)
    {
        return (class_holds(class.members, c) != class.is_negated).then_some(rest);
    }
    (first == '?' || first == c).then_some(rest)
}

struct Class<'a> {
    is_negated: bool,
    members: &'a str,
}

/// The class that a `[` opened, and what follows it. `None` if it is never closed, which makes the `[` plain.
fn split_class(pattern: &str) -> Option<(Class<'_>, &str)> {
    let body = pattern.strip_prefix('!').unwrap_or(pattern);
    // A `]` in the first place is a member.
    let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
    Some((Class { is_negated: pattern.starts_with('!'), members: &body[..end] }, &body[end + 1..]))
}

fn class_holds(mut members: &str, c: char) -> bool {
    while let Some((low, rest)) = split_first(members) {
        let (high, rest) = rest.strip_prefix('-').and_then(split_first).unwrap_or((low, rest));
        if (low..=high).contains(&c) {
            return true;
        }
        members = rest;
    }
    false
}
