//! Splits Python's text into logical lines, and those into tokens.

/// A logical line.
pub struct Statement<'a> {
    pub indent: usize,
    /// Its words, strings and signs.
    pub tokens: Vec<&'a str>,
}

fn is_word(c: char) -> bool {
    c.is_alphanumeric() || c == '_'
}

pub fn is_name(text: &str) -> bool {
    !text.is_empty() && text.chars().all(is_word)
}

/// The name in a string literal.
pub fn literal(token: &str) -> Option<&str> {
    Some(token.trim_matches(['"', '\''])).filter(|inner| inner.len() < token.len() && is_name(inner))
}

pub fn statements(text: &str) -> Vec<Statement<'_>> {
    let mut statements = Vec::new();
    let mut rest = text.trim_start_matches('\u{feff}');
    let mut open_brackets = 0usize;
    // `Some` until the line's first token.
    let mut indent = Some(0);
    while let Some(first) = rest.chars().next() {
        let (token, after) = rest.split_at(token_length(rest, first));
        rest = after;
        if first == '\n' && open_brackets == 0 {
            indent = Some(0);
            continue;
        }
        if first.is_whitespace() {
            indent = indent.map(|indent| indent + 1);
            continue;
        }
        let is_string_prefix = ["u", "r", "f"].contains(&token) && rest.starts_with(['"', '\'']);
        if matches!(first, '#' | '\\') || is_string_prefix {
            continue;
        }

        match token {
            // A bracket left open is a syntax error, which must not hide the functions after it.
            "def" if open_brackets > 0 => {
                open_brackets = 0;
                indent = Some(0);
            }
            "(" | "[" | "{" => open_brackets += 1,
            ")" | "]" | "}" => open_brackets = open_brackets.saturating_sub(1),
            _ => {}
        }
        if let Some(indent) = indent.take() {
            statements.push(Statement { indent, tokens: Vec::new() });
        }
        if let Some(statement) = statements.last_mut() {
            statement.tokens.push(token);
        }
    }
    statements
}

/// A comment is one token, and so is a backslash with the line break that it hides.
fn token_length(text: &str, first: char) -> usize {
    match first {
        '#' => text.find('\n').unwrap_or(text.len()),
        '"' | '\'' => string_length(text, first),
        '\\' => text.find('\n').map_or(text.len(), |end| end + 1),
        letter if is_word(letter) => text.find(|c| !is_word(c)).unwrap_or(text.len()),
        sign => sign.len_utf8(),
    }
}

/// One that is never closed counts as its first quote alone.
fn string_length(text: &str, quote: char) -> usize {
    let triple = String::from(quote).repeat(3);
    let end = if text.starts_with(&triple) { &triple } else { &triple[..1] };
    let mut characters = text.char_indices().skip(end.len());
    while let Some((offset, c)) = characters.next() {
        let rest = &text[offset..];
        if rest.starts_with(end) {
            return offset + end.len();
        }
        if c == '\n' && end.len() == 1 {
            break;
        }
        if c == '\\' {
            characters.next();
            // An escaped CRLF is one line break.
            if rest.starts_with("\\\r\n") {
                characters.next();
            }
        }
    }
    1
}
