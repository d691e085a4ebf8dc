//! `'{}'.format(value)`.

use super::format_spec::Spec;
use super::printf::ascii;
use crate::fault::{Result, fail, fault};
use crate::object::{Obj, check_text};
use crate::runtime::{self, Call};

pub fn format(mut call: Call<'_, '_, '_>) -> Result {
    let [text] = call.take(["self"])?;
    let keywords = Obj::dict(call.keywords.drain(..))?;
    Ok(Formatter { call, keywords, next: 0 }.expand(text.str()?, true)?.into())
}

pub fn format_map(mut call: Call<'_, '_, '_>) -> Result {
    let [text, keywords] = call.bind(["self", "mapping"])?;
    Ok(Formatter { call, keywords, next: 0 }.expand(text.str()?, true)?.into())
}

struct Formatter<'a, 'template, 'env> {
    call: Call<'a, 'template, 'env>,
    keywords: Obj,
    /// The argument for the next `{}`.
    next: usize,
}

impl Formatter<'_, '_, '_> {
    /// A field's specification may hold fields too, as in `{:{width}}`, but only within the `outermost` text.
    fn expand(&mut self, mut rest: &str, outermost: bool) -> Result<String> {
        let mut out = String::new();
        while let Some((plain, marked)) = rest.find(['{', '}']).map(|brace| rest.split_at(brace)) {
            out += plain;
            if let Some((doubled @ ("{{" | "}}"), after)) = marked.split_at_checked(2) {
                out.extend(doubled.chars().next());
                rest = after;
                continue;
            }
            let (field, after) =
                split_field(marked).ok_or_else(|| fault("a brace has no partner; double it to print it"))?;
            rest = after;
            out += &self.field(field, outermost)?;
            check_text(out.len())?;
        }
        Ok(out + rest)
    }

    fn field(&mut self, field: &str, outermost: bool) -> Result<String> {
        let (name, spec) = field.split_once(':').unwrap_or((field, ""));
        let (name, conversion) = name.split_once('!').unwrap_or((name, ""));
        let value = self.value(name)?;
        let value = match conversion {
            "" => value,
            "s" => value.text()?.into(),
            "r" => value.repr()?.into(),
            "a" => ascii(&value.repr()?).into(),
            _ => fail!("only !s, !r and !a can follow a field"),
        };
        if spec.is_empty() {
            return Ok(value.text()?.to_string());
        }
        let spec = if outermost { Spec::parse(&self.expand(spec, false)?)? } else { Spec::parse(spec)? };
        spec.format(&value)
    }

    /// `0`, `name`, `name.attribute` or `name[key]`.
    fn value(&mut self, path: &str) -> Result {
        let mut parts = path.split(['.', '[']);
        let first = parts.next().unwrap_or_default();
        let found = match first.parse::<usize>() {
            Ok(position) => self.call.positional.get(position).cloned(),
            Err(_) if first.is_empty() => {
                self.next += 1;
                self.call.positional.get(self.next - 1).cloned()
            }
            Err(_) => self.keywords.map()?.get(&first.into())?,
        };
        let mut value = found.ok_or_else(|| fault(format_args!("there is no value for the field {{{first}}}")))?;

        for part in parts {
            value = match part.strip_suffix(']') {
                Some(key) => {
                    let key = key.parse().map_or(key.into(), Obj::Int);
                    runtime::item(self.call.state, &value, &key, "".into())?
                }
                None => runtime::attribute(self.call.state, &value, &part.into(), "".into())?,
            };
        }
        Ok(value)
    }
}

/// What is within the braces that open the text, and what follows them.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let inner = text.strip_prefix('{')?;
    let mut open = 1;
    for (offset, c) in inner.char_indices() {
        match c {
            '{' => open += 1,
            '}' => open -= 1,
            _ => {}
        }
        if open == 0 {
            return Some((&inner[..offset], &inner[offset + 1..]));
        }
    }
    None
}
