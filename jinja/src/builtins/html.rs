//! Filters for HTML and URLs.

use std::fmt::Write;
use std::sync::Arc;

use brine_data::regex::Flags;

use super::patterns::compile;
use crate::fault::{Result, fail, fault};
use crate::object::Obj;
use crate::python::Table;
use crate::runtime::Call;

pub const FILTERS: Table = &[
    ("escape", |mut call| escape(&call.subject()?).map(Obj::Markup)),
    ("e", |mut call| escape(&call.subject()?).map(Obj::Markup)),
    ("forceescape", |mut call| escape(&call.subject()?.text()?.into()).map(Obj::Markup)),
    ("safe", |mut call| call.subject()?.text().map(Obj::Markup)),
    ("striptags", strip_tags),
    ("xmlattr", xml_attributes),
    ("urlencode", url_encode),
    ("urlize", urlize),
];

pub fn escape(value: &Obj) -> Result<Arc<str>> {
    if let Obj::Markup(text) = value {
        return Ok(text.clone());
    }
    let mut text = value.text()?.to_string();
    for (c, entity) in [("&", "&amp;"), ("<", "&lt;"), (">", "&gt;"), ("'", "&#39;"), ("\"", "&#34;")] {
        text = text.replace(c, entity);
    }
    Ok(text.into())
}

fn strip_tags(mut call: Call<'_, '_, '_>) -> Result {
    let tags = compile(r"(?s)<!--.*?-->|<.*?>", Flags::default())?;
    let (text, _) = tags.substitute(&call.subject()?.text()?, "", 0).map_err(fault)?;
    Ok(unescape(&text.split_whitespace().collect::<Vec<_>>().join(" ")).into())
}

fn unescape(text: &str) -> String {
    let mut pieces = text.split('&');
    let mut out = pieces.next().unwrap_or_default().to_owned();
    for piece in pieces {
        if let Some((name, rest)) = piece.split_once(';')
            && let Some(c) = entity(name)
        {
            out.push(c);
            out += rest;
        } else {
            out.push('&');
            out += piece;
        }
    }
    out
}

fn entity(name: &str) -> Option<char> {
    if let Some(code) = name.strip_prefix('#') {
        let code = match code.strip_prefix(['x', 'X']) {
            Some(digits) => u32::from_str_radix(digits, 16),
            None => code.parse(),
        };
        return char::from_u32(code.ok()?);
    }
    Some(match name {
        "amp" => '&',
        "lt" => '<',
        "gt" => '>',
        "quot" => '"',
        "apos" => '\'',
        "nbsp" => '\u{a0}',
        "copy" => '©',
        "reg" => '®',
        "trade" => '™',
        "laquo" => '«',
        "raquo" => '»',
        "ndash" => '–',
        "mdash" => '—',
        "hellip" => '\u{2026}',
        "euro" => '€',
        _ => return None,
    })
}

fn xml_attributes(mut call: Call<'_, '_, '_>) -> Result {
    let [dict, lead] = call.bind(["d", "autospace?"])?;
    let mut out = String::new();
    for (name, value) in dict.map()?.pairs()?.into_iter().filter(|(_, value)| value.is_defined() && !value.is_none()) {
        if name.str()?.contains(|c: char| c.is_ascii_whitespace() || "/>=".contains(c)) {
            fail!("the name of an attribute holds a space, '/', '>' or '='");
        }
        let _ = write!(out, " {}=\"{}\"", escape(&name)?, escape(&value)?);
    }
    let text = if lead.or(true).truth()? { &out } else { out.trim_start() };
    Ok(text.into())
}

fn url_encode(mut call: Call<'_, '_, '_>) -> Result {
    let value = call.subject()?;
    let pairs = match &value {
        Obj::Map(map) => map.pairs()?.into_iter().map(Obj::from).collect(),
        Obj::Seq(seq) => seq.items(),
        scalar => return Ok(percent_encode(scalar, false)?.into()),
    };
    let field = |pair: &Obj| match pair.items()?.as_slice() {
        [name, value] => Ok(format!("{}={}", percent_encode(name, true)?, percent_encode(value, true)?)),
        _ => fail!("expected a dict or a list of pairs"),
    };
    Ok(pairs.iter().map(field).collect::<Result<Vec<_>>>()?.join("&").into())
}

fn percent_encode(value: &Obj, in_query: bool) -> Result<String> {
    let text = value.text()?;
    let mut out = String::new();
    for &byte in value.bytes().unwrap_or(text.as_bytes()) {
        let _ = match byte {
            b' ' if in_query => out.write_char('+'),
            b'/' if !in_query => out.write_char('/'),
            b'a'..=b'z' | b'A'..=b'Z' | b'0'..=b'9' | b'_' | b'.' | b'-' | b'~' => out.write_char(byte.into()),
            _ => write!(out, "%{byte:02X}"),
        };
    }
    Ok(out)
}

fn urlize(mut call: Call<'_, '_, '_>) -> Result {
    let [text, longest, no_follow, target, rel, schemes] =
        call.bind(["value", "trim_url_limit?", "nofollow?", "target?", "rel?", "extra_schemes?"])?;
    let mut rel: Vec<_> = rel.optional_str()?.unwrap_or_default().split_whitespace().chain(["noopener"]).collect();
    if no_follow.truth()? {
        rel.push("nofollow");
    }
    rel.sort_unstable();
    rel.dedup();
    let mut attributes = format!(" rel=\"{}\"", escape(&rel.join(" ").into())?);
    if target.truth()? {
        let _ = write!(attributes, " target=\"{}\"", escape(&target)?);
    }

    let longest = if longest.is_none() { usize::MAX } else { longest.size()? };
    let linker = Linker { attributes, longest, schemes: if schemes.is_none() { Vec::new() } else { schemes.items()? } };
    let mut out = String::new();
    for word in escape(&text)?.split_inclusive(char::is_whitespace) {
        out += &linker.word(word)?;
    }
    Ok(out.into())
}

struct Linker {
    attributes: String,
    longest: usize,
    schemes: Vec<Obj>,
}

impl Linker {
    /// Links the word, leaving out the punctuation around it.
    fn word(&self, word: &str) -> Result<String> {
        let parts = compile(r"^((?:\(|&lt;)*)((?:[^(]|\([^()]*\)|\()*?)((?:[).,\s]|&gt;)*)\Z", Flags::default())?;
        let Some(found) = parts.search(word).map_err(fault)? else { return Ok(word.into()) };
        let group = |number| found.get(number).map_or("", |group| group.as_str());
        let middle = group(2);
        Ok([group(1), self.link(middle)?.as_deref().unwrap_or(middle), group(3)].concat())
    }

    fn link(&self, text: &str) -> Result<Option<String>> {
        const WEB: &str = concat!(
            r"^(?:(?:https?://|www\.)(?:[\w%-]+\.)*(?:[a-z]{2,63}|xn--[\w%]{2,59})",
            r"|(?:[\w%-]{2,63}\.)+(?:com|net|int|edu|gov|org|info|mil)",
            r"|https?://(?:\d{1,3}(?:\.\d{1,3}){3}|\[[\da-f:]+\]))(?::\d{1,5})?(?:[/?#]\S*)?$"
        );
        const EMAIL: &str = r"^[^\s:@][^\s:]*@\w[\w.-]*\.\w+$";

        if fits(WEB, text)? {
            let scheme = if text.starts_with("http://") || text.starts_with("https://") { "" } else { "https://" };
            let shown: String = text.chars().take(self.longest).collect();
            let cut = if shown.len() < text.len() { "..." } else { "" };
            return Ok(Some(format!("<a href=\"{scheme}{text}\"{}>{shown}{cut}</a>", self.attributes)));
        }

        let address = text.strip_prefix("mailto:").unwrap_or(text);
        if fits(EMAIL, address)? {
            return Ok(Some(format!("<a href=\"mailto:{address}\">{address}</a>")));
        }

        let has_extra_scheme =
            self.schemes.iter().filter_map(Obj::as_str).any(|scheme| text != scheme && text.starts_with(scheme));
        Ok(has_extra_scheme.then(|| format!("<a href=\"{text}\"{}>{text}</a>", self.attributes)))
    }
}

fn fits(pattern: &str, text: &str) -> Result<bool> {
    let regex = compile(pattern, Flags { ignore_case: true, ..Flags::default() })?;
    Ok(regex.search(text).map_err(fault)?.is_some())
}
