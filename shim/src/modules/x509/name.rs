//! Distinguished names: the subject and the issuer.

use brine_data::{Dict, Value};
use brine_wire::{Context, Result, fail};

use super::der::{self, Der};
use super::{key_of, spec, value_for};

/// The attributes that have an argument of their own, in the order in which they go into a name.
pub const ATTRIBUTES: [(&str, &str); 12] = [
    ("C", "2.5.4.6"),
    ("ST", "2.5.4.8"),
    ("L", "2.5.4.7"),
    ("STREET", "2.5.4.9"),
    ("O", "2.5.4.10"),
    ("OU", "2.5.4.11"),
    ("CN", "2.5.4.3"),
    ("MAIL", "1.2.840.113549.1.9.1"),
    ("SN", "2.5.4.4"),
    ("GN", "2.5.4.42"),
    ("UID", "0.9.2342.19200300.100.1.1"),
    ("SERIALNUMBER", "2.5.4.5"),
];
const DOMAIN_COMPONENT: (&str, &str) = ("DC", "0.9.2342.19200300.100.1.25");
/// RFC 4514 writes these as numbers.
const WITHOUT_KEYWORD: [&str; 4] = ["MAIL", "SN", "GN", "SERIALNUMBER"];
const LONGEST_COMMON_NAME: usize = 64;

/// As it is encoded, since an issuer must be copied byte for byte.
#[derive(Clone)]
pub struct Name(pub Vec<u8>);

impl Name {
    pub fn read(value: Der) -> Option<Self> {
        Some(Self(value.having(der::SEQUENCE)?.whole.into()))
    }

    /// From text as in RFC 4514, from a list of its parts in the opposite order, or from a mapping of attributes.
    pub fn given(value: &Value) -> Result<Self> {
        let parts = match value {
            Value::Dict(attributes) => {
                let attributes = spec::with_current_names(attributes.clone());
                if let Some(key) = attributes.keys().find(|key| value_for(&ATTRIBUTES, &key.to_string()).is_none()) {
                    fail!("'{key}' is no attribute of a name; give the name as a list, with its OID for that key");
                }
                return Self::from_attributes(&attributes);
            }
            Value::List(parts) => parts.iter().map(Value::to_string).collect(),
            text => split(&text.to_string(), ',').into_iter().rev().collect::<Vec<_>>(),
        };
        let mut body = Vec::new();
        for part in parts {
            body.extend(der::wrap(der::SET, &relative(&part)?));
        }
        Ok(Self(der::wrap(der::SEQUENCE, &body)))
    }

    /// Other keys are passed over.
    pub fn from_attributes(attributes: &Dict) -> Result<Self> {
        let mut body = Vec::new();
        for (key, _) in ATTRIBUTES {
            if let Some(value) = attributes.get(key).filter(|value| !value.is_none()) {
                if value.is_container() {
                    fail!(
                        "{key} must be one value; for several, give the subject as a list such as [{key}=a, {key}=b]"
                    );
                }
                if let Value::Bool(_) = value {
                    fail!(
                        "{key} must be text; put NO in quotes, and likewise other words that YAML takes for a boolean"
                    );
                }
                body.extend(der::wrap(der::SET, &attribute(key, &value.to_string())?));
            }
        }
        Ok(Self(der::wrap(der::SEQUENCE, &body)))
    }

    fn parts(&self) -> Vec<Der<'_>> {
        Der::read(&self.0).map(Der::items).unwrap_or_default()
    }

    /// As in RFC 4514. Names that read alike are the same name, whatever kinds of string they were encoded in.
    pub fn text(&self) -> String {
        Vec::from_iter(self.parts().into_iter().rev().map(relative_text)).join(",")
    }

    /// The first value of an attribute.
    pub fn get(&self, key: &str) -> Option<String> {
        let oid = value_for(&ATTRIBUTES, key);
        let found = self.parts().into_iter().flat_map(Der::items).find(|pair| pair.kind().as_deref() == oid)?;
        Some(found.at(1)?.text())
    }

    pub fn attributes(&self) -> Dict {
        ATTRIBUTES.iter().filter_map(|(key, _)| Some((*key, self.get(key)?))).collect()
    }
}

/// The body of one part of a name, such as `CN=a` or `O=b+OU=c`.
pub fn relative(text: &str) -> Result<Vec<u8>> {
    if split(text, ',').len() > 1 {
        fail!("'{text}' must be one part of a name; write a comma within a value as \\,");
    }
    let mut pairs = Vec::new();
    for pair in split(text, '+') {
        let (key, value) = pair.split_once('=').context(|| format!("'{pair}' is no part of a name, such as CN=web"))?;
        pairs.push(attribute(spec::current_name(key.trim()), &unescape(value))?);
    }
    pairs.sort();
    Ok(pairs.concat())
}

pub fn relative_text(part: Der) -> String {
    let pair_text = |pair: Der| {
        let oid = pair.kind()?;
        let keyword = key_of(&ATTRIBUTES, &oid).or(key_of(&[DOMAIN_COMPONENT], &oid));
        let keyword = keyword.filter(|key| !WITHOUT_KEYWORD.contains(key));
        Some(format!("{}={}", keyword.unwrap_or(&oid), escape(&pair.at(1)?.text())))
    };
    Vec::from_iter(part.items().into_iter().filter_map(pair_text)).join("+")
}

fn attribute(key: &str, value: &str) -> Result<Vec<u8>> {
    let oid = value_for(&ATTRIBUTES, key).or(value_for(&[DOMAIN_COMPONENT], key)).unwrap_or(key);
    let key = key_of(&ATTRIBUTES, oid).or(key_of(&[DOMAIN_COMPONENT], oid)).unwrap_or(key);
    let is_printable = |c: char| c.is_ascii_alphanumeric() || " '()+,-./:=?".contains(c);
    let tag = match key {
        "C" if value.len() != 2 => fail!("C must be a country code of two letters, not '{value}'; put NO in quotes"),
        "CN" if value.is_empty() || value.chars().count() > LONGEST_COMMON_NAME => {
            fail!("CN must have 1 to {LONGEST_COMMON_NAME} characters; put a longer name in subjectAltName")
        }
        "C" | "SERIALNUMBER" if value.chars().all(is_printable) => der::PRINTABLE,
        "MAIL" | "DC" if value.is_ascii() => der::ASCII,
        "C" | "SERIALNUMBER" | "MAIL" | "DC" => fail!("{key} cannot hold the characters of '{value}'"),
        _ => der::UTF8,
    };
    Ok(der::sequence(&[&der::oid(oid)?, &der::wrap(tag, value.as_bytes())]))
}

/// Splits where no backslash comes before the separator.
fn split(text: &str, separator: char) -> Vec<String> {
    let mut is_escaped = false;
    let separates = |c: char| {
        let separates = c == separator && !is_escaped;
        is_escaped = c == '\\' && !is_escaped;
        separates
    };
    text.split(separates).filter(|piece| !piece.is_empty()).map(String::from).collect()
}

fn unescape(text: &str) -> String {
    let mut bytes = Vec::new();
    let mut rest = text.as_bytes();
    while !rest.is_empty() {
        let as_hex = rest.strip_prefix(b"\\").and_then(|after| hex::decode(after.get(..2)?).ok());
        let (byte, length) = match (as_hex.as_deref(), rest) {
            (Some([byte]), _) => (*byte, 3),
            (_, [b'\\', byte, ..]) => (*byte, 2),
            _ => (rest[0], 1),
        };
        bytes.push(byte);
        rest = &rest[length..];
    }
    String::from_utf8_lossy(&bytes).into()
}

fn escape(value: &str) -> String {
    let mut text = String::new();
    for (position, c) in value.char_indices() {
        let is_first = position == 0;
        let is_last = position + 1 == value.len();
        if "\\\"+,;<>".contains(c) || (c == '#' && is_first) || (c == ' ' && (is_first || is_last)) {
            text.push('\\');
        }
        text.push(c);
    }
    text.replace('\0', "\\00")
}
