//! The replacement text of `re.sub`, with its escapes and group references.

use super::Captures;

pub struct Replacement(Vec<Piece>);

enum Piece {
    Char(char),
    Group(usize),
}

impl Replacement {
    pub fn parse(text: &str, regex: &fancy_regex::Regex) -> Result<Self, String> {
        let mut pieces = Vec::new();
        let mut rest = text;
        while let Some((plain, escaped)) = rest.split_once('\\') {
            pieces.extend(plain.chars().map(Piece::Char));
            let (piece, length) = escape(escaped, regex)?;
            pieces.push(piece);
            rest = &escaped[length..];
        }
        pieces.extend(rest.chars().map(Piece::Char));
        Ok(Self(pieces))
    }

    pub fn expand(&self, found: &Captures<'_, str>, out: &mut String) {
        for piece in &self.0 {
            match piece {
                Piece::Char(c) => out.push(*c),
                Piece::Group(number) => out.extend(found.get(*number).map(|group| group.as_str())),
            }
        }
    }
}

/// What follows a backslash, and how many bytes it takes.
fn escape(text: &str, regex: &fancy_regex::Regex) -> Result<(Piece, usize), String> {
    if let Some((name, _)) = text.strip_prefix("g<").and_then(|rest| rest.split_once('>')) {
        return Ok((group(name, regex)?, "g<>".len() + name.len()));
    }

    // Digits are an octal code if they start with 0 or there are three, and otherwise the number of a group.
    let octal = leading_digits(text, 8, 3);
    if text.starts_with('0') || octal.len() == 3 {
        let code = u8::from_str_radix(octal, 8).map_err(|_| "an octal escape is above \\377")?;
        return Ok((Piece::Char(code.into()), octal.len()));
    }

    let c = match text.chars().next().ok_or("the replacement ends in a backslash")? {
        '1'..='9' => {
            let number = leading_digits(text, 10, 2);
            return Ok((group(number, regex)?, number.len()));
        }
        'a' => '\x07',
        'b' => '\x08',
        'f' => '\x0c',
        'n' => '\n',
        'r' => '\r',
        't' => '\t',
        'v' => '\x0b',
        '\\' => '\\',
        c if c.is_ascii_alphabetic() => return Err(format!("the replacement has the bad escape \\{c}")),
        // Before any other character the backslash stays.
        _ => return Ok((Piece::Char('\\'), 0)),
    };
    Ok((Piece::Char(c), 1))
}

fn leading_digits(text: &str, radix: u32, most: usize) -> &str {
    let count = text.chars().take(most).take_while(|c| c.is_digit(radix)).count();
    &text[..count]
}

fn group(name: &str, regex: &fancy_regex::Regex) -> Result<Piece, String> {
    let number = name.parse().ok().or_else(|| regex.capture_names().position(|known| known == Some(name)));
    let known = number.filter(|number| *number < regex.captures_len());
    known.map(Piece::Group).ok_or_else(|| format!("the replacement names group {name}, which the pattern lacks"))
}
