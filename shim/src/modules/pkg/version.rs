//! The order of version numbers, and the conditions that a state puts on them.

use std::cmp::Ordering;

use brine_data::glob;
use brine_wire::{CallError, Result};

pub type Comparison = fn(&str, &str) -> Ordering;

/// The epoch, the upstream version and the packager's release.
fn parts(version: &str) -> (&str, &str, Option<&str>) {
    let (epoch, rest) = version.split_once(':').unwrap_or(("0", version));
    rest.rsplit_once('-').map_or((epoch, rest, None), |(upstream, release)| (epoch, upstream, Some(release)))
}

pub fn without_epoch(version: &str) -> &str {
    version.split_once(':').map_or(version, |(_, rest)| rest)
}

/// Splits off the leading characters of one kind.
fn take<'a>(text: &mut &'a str, kind: impl Fn(char) -> bool) -> &'a str {
    let (taken, rest) = text.split_at(text.find(|c| !kind(c)).unwrap_or(text.len()));
    *text = rest;
    taken
}

fn numbers(a: &str, b: &str) -> Ordering {
    let (a, b) = (a.trim_start_matches('0'), b.trim_start_matches('0'));
    a.len().cmp(&b.len()).then(a.cmp(b))
}

pub fn debian(a: &str, b: &str) -> Ordering {
    let (a, b) = (parts(a), parts(b));
    numbers(a.0, b.0).then(debian_part(a.1, b.1)).then(debian_part(a.2.unwrap_or(""), b.2.unwrap_or("")))
}

fn debian_part(mut a: &str, mut b: &str) -> Ordering {
    let weight = |c: char| match c {
        '~' => -1,
        _ if c.is_ascii_alphabetic() => c as i32,
        _ => c as i32 + 256,
    };
    let word = |text: &mut &str| take(text, |c| !c.is_ascii_digit()).chars().map(weight).chain([0]).collect::<Vec<_>>();
    while !(a.is_empty() && b.is_empty()) {
        let words = word(&mut a).cmp(&word(&mut b));
        let order = words.then(numbers(take(&mut a, |c| c.is_ascii_digit()), take(&mut b, |c| c.is_ascii_digit())));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// A version without a release equals that version with any.
pub fn rpm(a: &str, b: &str) -> Ordering {
    by_segments(a, b, false)
}

/// As rpm, but `1.0rc1` comes before `1.0`.
pub fn pacman(a: &str, b: &str) -> Ordering {
    by_segments(a, b, true)
}

pub fn apk(a: &str, b: &str) -> Ordering {
    let early = |version: &str| {
        ["alpha", "beta", "pre", "rc"]
            .iter()
            .fold(version.to_owned(), |text, word| text.replace(&format!("_{word}"), &format!("~{word}")))
    };
    debian(&early(a), &early(b))
}

#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Segment<'a> {
    Tilde,
    EarlyWord(&'a str),
    End,
    Caret,
    Word(&'a str),
    Number(usize, &'a str),
}

fn by_segments(a: &str, b: &str, suffix_is_early: bool) -> Ordering {
    let compare = |a, b| segments(a, suffix_is_early).cmp(&segments(b, suffix_is_early));
    let (a, b) = (parts(a), parts(b));
    numbers(a.0, b.0).then(compare(a.1, b.1)).then(a.2.zip(b.2).map_or(Ordering::Equal, |(a, b)| compare(a, b)))
}

fn segments(mut text: &str, suffix_is_early: bool) -> Vec<Segment<'_>> {
    let mut found = Vec::new();
    loop {
        let separator = take(&mut text, |c| !c.is_ascii_alphanumeric());
        found.extend(separator.chars().filter_map(|c| match c {
            '~' => Some(Segment::Tilde),
            '^' => Some(Segment::Caret),
            _ => None,
        }));
        match text.chars().next() {
            None => break,
            Some('0'..='9') => {
                let digits = take(&mut text, |c| c.is_ascii_digit()).trim_start_matches('0');
                found.push(Segment::Number(digits.len(), digits));
            }
            Some(_) => {
                let word = take(&mut text, |c| c.is_ascii_alphabetic());
                found.push(if suffix_is_early && separator.is_empty() {
                    Segment::EarlyWord(word)
                } else {
                    Segment::Word(word)
                });
            }
        }
    }
    found.push(Segment::End);
    found
}

/// Conditions such as `1.2-1`, `1.*` or `>=1.0, <2`.
#[derive(Clone)]
pub struct Requirement {
    /// The orderings that satisfy each condition, and its version.
    conditions: Vec<(&'static [Ordering], String)>,
    ignore_epoch: Option<bool>,
}

const EXACT: &[Ordering] = &[Ordering::Equal];
const AT_LEAST: &[Ordering] = &[Ordering::Equal, Ordering::Greater];

impl Requirement {
    pub fn new(text: &str, ignore_epoch: Option<bool>) -> Result<Self> {
        let condition = |part: &str| {
            let mut version = part.trim();
            let accepted: &[Ordering] = match take(&mut version, |c| "<>=!".contains(c)) {
                _ if version.is_empty() => None,
                "" | "=" | "==" => Some(EXACT),
                ">=" => Some(AT_LEAST),
                ">" => Some(&[Ordering::Greater][..]),
                "<" => Some(&[Ordering::Less][..]),
                "<=" => Some(&[Ordering::Less, Ordering::Equal][..]),
                "!=" => Some(&[Ordering::Less, Ordering::Greater][..]),
                _ => None,
            }?;
            Some((accepted, version.trim().to_owned()))
        };
        let conditions = text.split(',').map(condition).collect::<Option<_>>();
        let invalid =
            || CallError::bad_argument(format_args!("'{text}' is not a version, or a condition such as '>=1.2'"));
        Ok(Self { conditions: conditions.ok_or_else(invalid)?, ignore_epoch })
    }

    /// One version or pattern, and not a range.
    pub fn is_exact(&self) -> bool {
        matches!(self.conditions[..], [(EXACT, _)])
    }

    /// One version, and not a pattern.
    pub fn is_literal(&self) -> bool {
        self.is_exact() && !glob::is_pattern(&self.conditions[0].1)
    }

    /// Also accepts anything newer than an exact version.
    pub fn or_newer(&self) -> Self {
        let mut widened = self.clone();
        if self.is_exact() {
            widened.conditions = vec![(AT_LEAST, self.conditions[0].1.clone())];
        }
        widened
    }

    pub fn accepts(&self, version: &str, compare: Comparison) -> bool {
        self.conditions.iter().all(|(accepted, wanted)| {
            let is_range = accepted.contains(&Ordering::Less) != accepted.contains(&Ordering::Greater);
            let (found, wanted) = match self.ignore_epoch.unwrap_or(!is_range && !wanted.contains(':')) {
                true => (without_epoch(version), without_epoch(wanted)),
                false => (version, wanted.as_str()),
            };
            let fits_pattern = glob::is_pattern(wanted) && glob::matches(wanted, found);
            accepted.contains(&if fits_pattern { Ordering::Equal } else { compare(found, wanted) })
        })
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn each_system_has_its_order() {
        let ascending: [(Comparison, &str); 4] = [
            (
                debian,
                "0.9 1.0~~ 1.0~rc1 1.0 1.0-1 1.0-1+deb12u1 1.0-2 1.0a 1.0+b 1.0.1 1.10 99999999999999999999999 1:0.1",
            ),
            (rpm, "1.0~rc1-1 1.0-1 1.0-1.el9 1.0-2 1.0^git1-1 1.0a-1 1.0.1-1 1.10-1 1:0.1-1"),
            (pacman, "1.0a-1 1.0beta-1 1.0rc-1 1.0-1 1.0-2 1.0.a-1 1.0.1-1 1:0.1-1"),
            (apk, "1.0_alpha-r0 1.0_rc1-r0 1.0-r0 1.0-r9 1.0-r10 1.0_p1-r0 1.1-r0"),
        ];
        for (compare, versions) in ascending {
            for (i, a) in versions.split(' ').enumerate() {
                for (j, b) in versions.split(' ').enumerate() {
                    assert_eq!(compare(a, b), i.cmp(&j), "{a} and {b}");
                }
            }
        }
    }

    #[test]
    fn conditions_select_versions() {
        for (text, version, accepted) in [
            ("1.0-1", "2:1.0-1", true),
            ("1:1.0-1", "2:1.0-1", false),
            ("1.*", "1.9-1", true),
            ("1.*", "11.0", false),
            (">=1.0, <2", "1.5", true),
            (">=1.0, <2", "2.0", false),
            ("<2", "1:1.0", false),
            ("!=1.0", "1.0", false),
        ] {
            assert_eq!(Requirement::new(text, None).unwrap().accepts(version, debian), accepted, "{text} {version}");
        }
        assert!(Requirement::new("=>1", None).is_err());
    }
}
