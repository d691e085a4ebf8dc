//! Shell-style patterns as Python's `fnmatch` reads them: `*` crosses `/`, and a backslash is a plain character.

pub fn is_pattern(text: &str) -> bool {
    text.contains(['*', '?', '['])
}

pub fn matches(pattern: &str, text: &str) -> bool {
    let (mut pattern, mut text) = (pattern, text);
    let mut last_star = None;
    loop {
        if let Some(rest) = pattern.strip_prefix('*') {
            (pattern, last_star) = (rest, Some((rest, text)));
            continue;
        }
        let Some((c, rest)) = split_first(text) else { return pattern.is_empty() };
        if let Some(remaining) = consume(pattern, c) {
            (pattern, text) = (remaining, rest);
            continue;
        }
        let Some((after_star, Some((_, later)))) = last_star.map(|(after, from)| (after, split_first(from))) else {
            return false;
        };
        (pattern, text, last_star) = (after_star, later, Some((after_star, later)));
    }
}

fn split_first(text: &str) -> Option<(char, &str)> {
    let mut chars = text.chars();
    Some((chars.next()?, chars.as_str()))
}

/// The rest of the pattern, if its first element takes `c`.
fn consume(pattern: &str, c: char) -> Option<&str> {
    let (first, rest) = split_first(pattern)?;
    if first == '['
        && let Some((negated, members, rest)) = split_class(rest)
    {
        return (class_holds(members, c) != negated).then_some(rest);
    }
    (first == '?' || first == c).then_some(rest)
}

fn split_class(pattern: &str) -> Option<(bool, &str, &str)> {
    let body = pattern.strip_prefix('!').unwrap_or(pattern);
    let (end, _) = body.char_indices().skip(1).find(|(_, c)| *c == ']')?;
    Some((body.len() < pattern.len(), &body[..end], &body[end + 1..]))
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
