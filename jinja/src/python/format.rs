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
    fn expand(&mut self, mut rest: &str, outermost: bool) -> Result<String> {
        let mut out = String::new();
        while let Some((plain, marked)) = rest.find(['{', '}']).map(|at| rest.split_at(at)) {
            out += plain;
            if let Some((doubled @ ("{{" | "}}"), after)) = marked.split_at_checked(2) {
                out.extend(doubled.chars().next());
                rest = after;
                continue;
            }
            let field;
            (field, rest) =
                split_field(marked).ok_or_else(|| fault("a brace has no partner; double it to print it"))?;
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
        match spec {
            "" => Ok(value.text()?.to_string()),
            _ if outermost => Spec::parse(&self.expand(spec, false)?)?.format(&value),
            _ => Spec::parse(spec)?.format(&value),
        }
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
        let found = found.ok_or_else(|| fault(format_args!("there is no value for the field {{{first}}}")))?;
        parts.try_fold(found, |owner, part| match part.strip_suffix(']') {
            Some(key) => runtime::item(self.call.state, &owner, &key.parse().map_or(key.into(), Obj::Int), "".into()),
            None => runtime::attribute(self.call.state, &owner, &part.into(), "".into()),
        })
    }
}

/// What is within the braces that open the text, and what follows them.
fn split_field(text: &str) -> Option<(&str, &str)> {
    let (inner, mut open) = (text.strip_prefix('{')?, 1);
    let end = inner.find(|c| {
        open += i32::from(c == '{') - i32::from(c == '}');
        open == 0
    })?;
    Some((inner.get(..end)?, inner.get(end + 1..)?))
}
