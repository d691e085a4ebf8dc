//! Target expressions, for the command line, top files, the mine and `match.*`.

mod compound;
mod data;

use std::net::IpAddr;
use std::sync::Arc;

use brine_data::regex::Regex;
use brine_data::{Dict, Value, glob, traverse};
use brine_wire::{CallError, ErrorKind, Result};
use ipnet::IpNet;

use data::{Comparison, DataMatcher};

/// What a matcher may ask about a host. Only the id is known without connecting.
pub trait Subject {
    fn id(&self) -> &str;
    /// Grains that hold `name` if the host has it.
    fn grains_with(&self, name: &str) -> Result<Arc<Dict>>;
    fn pillar(&self) -> Result<Arc<Dict>>;
    /// The groups that it may be in.
    fn nodegroups(&self) -> &Dict;
}

/// Whether a target matches a host. `kind` is Salt's `tgt_type`.
pub fn matches(subject: &dyn Subject, kind: &str, expression: &Value) -> Result<bool> {
    Syntax::new(subject.nodegroups()).parse(kind, expression)?.matches(subject)
}

pub enum Matcher {
    Glob(String),
    List(Vec<String>),
    Pcre(Box<Regex>),
    Grain(DataMatcher),
    Pillar(DataMatcher),
    Subnet(IpNet),
    Not(Box<Self>),
    All(Vec<Self>),
    Any(Vec<Self>),
}

/// What an expression is read with.
#[derive(Clone, Copy)]
pub struct Syntax<'a> {
    pub nodegroups: &'a Dict,
    pub delimiter: &'a str,
    depth: usize,
}

impl<'a> Syntax<'a> {
    pub fn new(nodegroups: &'a Dict) -> Self {
        Self { nodegroups, delimiter: traverse::DELIMITER, depth: 0 }
    }

    pub fn with_delimiter(self, delimiter: &'a str) -> Self {
        Self { delimiter, ..self }
    }

    /// `kind` is Salt's `tgt_type`.
    pub fn parse(self, kind: &str, expression: &Value) -> Result<Matcher> {
        let text = expression.to_string();
        let data = |comparison| DataMatcher::new(&text, self.delimiter, comparison);
        Ok(match kind {
            "glob" => Matcher::Glob(text),
            "list" => Matcher::List(names(expression)),
            "pcre" => Matcher::Pcre(Box::new(Regex::new(&text)?)),
            "grain" => Matcher::Grain(data(Comparison::Glob)),
            "grain_pcre" => Matcher::Grain(data(Comparison::Pcre)),
            "pillar" => Matcher::Pillar(data(Comparison::Glob)),
            "pillar_pcre" => Matcher::Pillar(data(Comparison::Pcre)),
            "pillar_exact" => Matcher::Pillar(data(Comparison::Exact)),
            "ipcidr" => Matcher::Subnet(subnet(&text)?),
            "compound" => compound::parse(expression, self.deeper()?)?,
            "nodegroup" => self.deeper()?.nodegroup(&text)?,
            other => return Err(CallError::unsupported(format_args!("brine has no '{other}' matcher"))),
        })
    }

    fn deeper(self) -> Result<Self> {
        if self.depth > brine_data::MAX_DEPTH {
            return Err(CallError::bad_argument("the target nests too deeply, or a nodegroup contains itself"));
        }
        Ok(Self { depth: self.depth + 1, ..self })
    }

    /// A nodegroup is a compound expression, or a list of its words, or a list of ids.
    fn nodegroup(self, name: &str) -> Result<Matcher> {
        let Some(group) = self.nodegroups.get(name) else {
            let hint = brine_data::suggest::hint(name, self.nodegroups.keys().filter_map(Value::as_str));
            let problem = format!("there is no nodegroup '{name}'{hint}");
            return Err(CallError::new(ErrorKind::UnknownNodegroup, problem));
        };
        match group.as_list() {
            Some(words) if !words.iter().any(|word| compound::is_syntax(&word.to_string())) => {
                Ok(Matcher::Any(words.iter().map(|word| Matcher::Glob(word.to_string())).collect()))
            }
            _ => compound::parse(group, self),
        }
    }
}

impl Matcher {
    /// The answer, where the id alone gives it.
    pub fn by_id(&self, id: &str) -> Option<bool> {
        match self {
            Self::Glob(pattern) => Some(glob::matches(pattern, id)),
            Self::List(ids) => Some(ids.iter().any(|listed| listed == id)),
            Self::Pcre(pattern) => pattern.match_start(id).ok().map(|found| found.is_some()),
            Self::Not(inner) => inner.by_id(id).map(|answer| !answer),
            Self::All(parts) => decided_by_id(parts, id, false),
            Self::Any(parts) => decided_by_id(parts, id, true),
            Self::Grain(_) | Self::Pillar(_) | Self::Subnet(_) => None,
        }
    }

    pub fn matches(&self, subject: &dyn Subject) -> Result<bool> {
        if let Some(answer) = self.by_id(subject.id()) {
            return Ok(answer);
        }
        match self {
            Self::Grain(matcher) => matcher.matches(&*subject.grains_with(matcher.first_key())?),
            Self::Pillar(matcher) => matcher.matches(&*subject.pillar()?),
            Self::Subnet(subnet) => has_address_in(subject, subnet),
            Self::Not(inner) => Ok(!inner.matches(subject)?),
            Self::All(parts) => Ok(!any_gives(parts, subject, false)?),
            Self::Any(parts) => any_gives(parts, subject, true),
            // The id decides these, so only a pattern that failed comes here, to give its error.
            Self::Pcre(pattern) => Ok(pattern.match_start(subject.id())?.is_some()),
            Self::Glob(_) | Self::List(_) => Ok(false),
        }
    }
}

/// One part with the `deciding` answer settles the whole: a false one for `and`, and a true one for `or`.
fn decided_by_id(parts: &[Matcher], id: &str, deciding: bool) -> Option<bool> {
    let answers: Vec<_> = parts.iter().map(|part| part.by_id(id)).collect();
    if answers.contains(&Some(deciding)) {
        Some(deciding)
    } else if answers.contains(&None) {
        None
    } else {
        Some(!deciding)
    }
}

/// It stops at the first that does, so that the host is asked no more than it must be.
fn any_gives(parts: &[Matcher], subject: &dyn Subject, wanted: bool) -> Result<bool> {
    for part in parts {
        if part.matches(subject)? == wanted {
            return Ok(true);
        }
    }
    Ok(false)
}

fn has_address_in(subject: &dyn Subject, subnet: &IpNet) -> Result<bool> {
    let family = if subnet.addr().is_ipv4() { "ipv4" } else { "ipv6" };
    let grains = subject.grains_with(family)?;
    let listed = grains.get(family).map(Value::as_items).unwrap_or_default();
    let mut addresses = listed.iter().filter_map(|text| text.as_str()?.parse::<IpAddr>().ok());
    Ok(addresses.any(|address| subnet.contains(&address)))
}

/// The items of a list, or of text with commas or spaces between them.
pub fn names(list: &Value) -> Vec<String> {
    match list {
        Value::Str(text) if !text.contains(',') => text.split_whitespace().map(String::from).collect(),
        Value::Str(text) => text.split(',').map(str::trim).filter(|name| !name.is_empty()).map(String::from).collect(),
        other => other.as_items().iter().map(Value::to_string).collect(),
    }
}

/// A network, or one address.
pub fn subnet(text: &str) -> Result<IpNet> {
    let parsed = text.parse().or_else(|_| text.parse::<IpAddr>().map(IpNet::from));
    parsed.map_err(|_| CallError::bad_argument(format_args!("'{text}' is no IP address or network")))
}

#[cfg(test)]
mod tests {
    use proptest::prelude::*;
    use proptest::test_runner::RngSeed;

    use super::*;

    proptest! {
        #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(1), failure_persistence: None, ..ProptestConfig::default() })]

        #[test]
        fn a_negated_target_that_parses_gives_the_opposite(
            words in prop::collection::vec("and|or|not|\\(|\\)|[GPELNSRé]?.?@[a-c:*,(\\[é]{0,4}|[a-c*?\\[é]{1,3}", 0..8),
        ) {
            let groups = brine_data::dict! { "a" => "N@a", "b" => "b*" };
            let parse = |text: String| Syntax::new(&groups).parse("compound", &text.into());
            if let Ok(matcher) = parse(format!("( {} )", words.join(" "))) {
                let negated = parse(format!("not ( {} )", words.join(" "))).unwrap();
                prop_assert_eq!(matcher.by_id("ab").map(|answer| !answer), negated.by_id("ab"));
            }
        }
    }
}
