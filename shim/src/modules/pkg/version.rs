//! The order of version numbers, and the conditions that a state puts on them.

use std::cmp::Ordering;

use brine_data::glob;
use brine_wire::{CallError, Result};

pub type Comparison = fn(&str, &str) -> Ordering;

/// A version, written `epoch:upstream-release`.
struct Parts<'a> {
    epoch: &'a str,
    upstream: &'a str,
    /// The packager's part.
    release: Option<&'a str>,
}

impl<'a> Parts<'a> {
    fn of(version: &'a str) -> Self {
        let (epoch, rest) = version.split_once(':').unwrap_or(("0", version));
        match rest.rsplit_once('-') {
            Some((upstream, release)) => Self { epoch, upstream, release: Some(release) },
            None => Self { epoch, upstream: rest, release: None },
        }
    }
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

/// Compares digits as text, since a number in a version may be too long for any integer.
fn numbers(a: &str, b: &str) -> Ordering {
    let a = a.trim_start_matches('0');
    let b = b.trim_start_matches('0');
    a.len().cmp(&b.len()).then(a.cmp(b))
}

pub fn debian(a: &str, b: &str) -> Ordering {
    let a = Parts::of(a);
    let b = Parts::of(b);
    numbers(a.epoch, b.epoch)
        .then(debian_part(a.upstream, b.upstream))
        .then(debian_part(a.release.unwrap_or(""), b.release.unwrap_or("")))
}

/// dpkg compares a run of other characters, then a run of digits, and so on.
fn debian_part(mut a: &str, mut b: &str) -> Ordering {
    while !(a.is_empty() && b.is_empty()) {
        let words = take_debian_word(&mut a).cmp(&take_debian_word(&mut b));
        let order = words.then(numbers(take(&mut a, |c| c.is_ascii_digit()), take(&mut b, |c| c.is_ascii_digit())));
        if order.is_ne() {
            return order;
        }
    }
    Ordering::Equal
}

/// The weights of the characters up to the next digit. `~` comes before the word's end, then letters, then the rest.
fn take_debian_word(text: &mut &str) -> Vec<i32> {
    const END: i32 = 0;
    let weight = |c: char| match c {
        '~' => END - 1,
        'a'..='z' | 'A'..='Z' => c as i32,
        _ => c as i32 + 256,
    };
    take(text, |c| !c.is_ascii_digit()).chars().map(weight).chain([END]).collect()
}

/// A version without a release equals that version with any.
pub fn rpm(a: &str, b: &str) -> Ordering {
    by_segments(a, b, false)
}

/// As rpm, but `1.0rc1` comes before `1.0`.
pub fn pacman(a: &str, b: &str) -> Ordering {
    by_segments(a, b, true)
}

/// As Debian, once the suffixes that come before a release are written with its `~`.
pub fn apk(a: &str, b: &str) -> Ordering {
    let with_tildes = |version: &str| {
        let mut version = version.to_owned();
        for word in ["alpha", "beta", "pre", "rc"] {
            version = version.replace(&format!("_{word}"), &format!("~{word}"));
        }
        version
    };
    debian(&with_tildes(a), &with_tildes(b))
}

/// A piece of a version for rpm and pacman. The variants stand in ascending order.
#[derive(PartialEq, Eq, PartialOrd, Ord)]
enum Segment<'a> {
    Tilde,
    /// For pacman, letters straight after a number.
    EarlyWord(&'a str),
    End,
    Caret,
    Word(&'a str),
    /// The count of its digits comes first, so that the longer number is the greater.
    Number(usize, &'a str),
}

fn by_segments(a: &str, b: &str, suffix_is_early: bool) -> Ordering {
    let compare = |a, b| segments(a, suffix_is_early).cmp(&segments(b, suffix_is_early));
    let a = Parts::of(a);
    let b = Parts::of(b);
    let releases = match (a.release, b.release) {
        (Some(a), Some(b)) => compare(a, b),
        _ => Ordering::Equal,
    };
    numbers(a.epoch, b.epoch).then(compare(a.upstream, b.upstream)).then(releases)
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
    conditions: Vec<Condition>,
    ignore_epoch: Option<bool>,
}

const EXACT: &[Ordering] = &[Ordering::Equal];
const AT_LEAST: &[Ordering] = &[Ordering::Equal, Ordering::Greater];

#[derive(Clone)]
struct Condition {
    /// How a version that meets the condition compares with `version`.
    accepted: &'static [Ordering],
    version: String,
}

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let mut version = text.trim();
        let accepted = match take(&mut version, |c| "<>=!".contains(c)) {
            "" | "=" | "==" => EXACT,
            ">=" => AT_LEAST,
            ">" => &[Ordering::Greater],
            "<" => &[Ordering::Less],
            "<=" => &[Ordering::Less, Ordering::Equal],
            "!=" => &[Ordering::Less, Ordering::Greater],
            _ => return None,
        };
        if version.is_empty() {
            return None;
        }
        Some(Self { accepted, version: version.trim().to_owned() })
    }

    fn accepts(&self, version: &str, ignore_epoch: Option<bool>, compare: Comparison) -> bool {
        // Unless told otherwise, the epoch counts in a range, and where the condition names one.
        let is_range = self.accepted.contains(&Ordering::Less) != self.accepted.contains(&Ordering::Greater);
        let ignore_epoch = ignore_epoch.unwrap_or(!is_range && !self.version.contains(':'));
        let found = if ignore_epoch { without_epoch(version) } else { version };
        let wanted = if ignore_epoch { without_epoch(&self.version) } else { &self.version };

        let fits_pattern = glob::is_pattern(wanted) && glob::matches(wanted, found);
        let order = if fits_pattern { Ordering::Equal } else { compare(found, wanted) };
        self.accepted.contains(&order)
    }
}

impl Requirement {
    pub fn new(text: &str, ignore_epoch: Option<bool>) -> Result<Self> {
        let conditions = text.split(',').map(Condition::parse).collect::<Option<_>>();
        let invalid =
            || CallError::bad_argument(format_args!("'{text}' is not a version, or a condition such as '>=1.2'"));
        Ok(Self { conditions: conditions.ok_or_else(invalid)?, ignore_epoch })
    }

    /// One version or pattern, and not a range.
    pub fn is_exact(&self) -> bool {
        matches!(self.conditions[..], [Condition { accepted: EXACT, .. }])
    }

    /// One version, and not a pattern.
    pub fn is_literal(&self) -> bool {
        self.is_exact() && !glob::is_pattern(&self.conditions[0].version)
    }

    /// Also accepts anything newer than an exact version.
    pub fn or_newer(&self) -> Self {
        let mut widened = self.clone();
        if self.is_exact() {
            widened.conditions[0].accepted = AT_LEAST;
        }
        widened
    }

    pub fn accepts(&self, version: &str, compare: Comparison) -> bool {
        self.conditions.iter().all(|condition| condition.accepts(version, self.ignore_epoch, compare))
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
