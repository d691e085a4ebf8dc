//! A requirement that the list of installed packages can answer: a name, with or without conditions on the version.

use std::cmp::Ordering;

use crate::modules::pkg::version;

pub struct Requirement {
    /// Normalized.
    pub name: String,
    conditions: Vec<Condition>,
}

/// Such as `>=1.0`.
struct Condition {
    operator: String,
    version: String,
}

const OPERATORS: [&str; 8] = ["==", "===", "!=", "<", "<=", ">", ">=", "~="];

impl Condition {
    fn parse(text: &str) -> Option<Self> {
        let (operator, version) = text.split_at(text.find(|c| !"<>=!~".contains(c))?);
        OPERATORS.contains(&operator).then(|| Self { operator: operator.into(), version: version.into() })
    }

    fn accepts(&self, version: &str) -> bool {
        let wanted = &self.version;
        // A local part, such as `+cpu`, counts only where the condition has one.
        let compared = if wanted.contains('+') { version } else { version.split('+').next().unwrap_or(version) };
        let order = compare(compared, wanted);

        // The zeros let `1` be in the series `1.0`.
        let is_in_series = |series: &str| format!("{version}.0.0.").starts_with(&format!("{series}."));
        let is_equal = wanted.strip_suffix(".*").map_or(order.is_eq(), is_in_series);
        match self.operator.as_str() {
            "!=" => !is_equal,
            "<" => order.is_lt(),
            "<=" => order.is_le(),
            ">" => order.is_gt(),
            ">=" => order.is_ge(),
            "~=" => order.is_ge() && wanted.rsplit_once('.').is_some_and(|(series, _)| is_in_series(series)),
            _ => is_equal,
        }
    }
}

/// The form in which pip compares names: `Lab_Tool` is `lab-tool`.
pub fn normalized(name: &str) -> String {
    name.to_lowercase().split(['-', '_', '.']).filter(|part| !part.is_empty()).collect::<Vec<_>>().join("-")
}

impl Requirement {
    /// `None` for a URL, a path, or a requirement with a marker: only pip can tell about those.
    pub fn parse(text: &str) -> Option<Self> {
        let text = text.replace(' ', "");
        if text.contains(['/', '@', ';']) || [".whl", ".tar.gz", ".zip"].iter().any(|suffix| text.ends_with(suffix)) {
            return None;
        }
        let (name, rest) =
            text.split_at(text.find(|c: char| !c.is_alphanumeric() && !"-_.".contains(c)).unwrap_or(text.len()));
        let conditions = rest.split_once(']').map_or(rest, |(_extras, conditions)| conditions);
        let conditions = conditions.split(',').filter(|part| !part.is_empty());
        let conditions = conditions.map(Condition::parse).collect::<Option<_>>()?;
        name.starts_with(char::is_alphanumeric).then(|| Self { name: normalized(name), conditions })
    }

    pub fn accepts(&self, version: &str) -> bool {
        self.conditions.iter().all(|condition| condition.accepts(version))
    }
}

/// Python's order, by respelling each version so that Debian's applies.
fn compare(a: &str, b: &str) -> Ordering {
    let respelled = |text: &str| {
        let text = text.to_lowercase().replace('!', ":");
        let (release, suffix) =
            text.split_at(text.find(|c: char| !c.is_ascii_digit() && !".:".contains(c)).unwrap_or(text.len()));
        let early = if suffix.starts_with(['a', 'b', 'c', 'r']) { "~" } else { "" };
        let suffix = suffix.replace(['.', '-'], "").replace("dev", "~~").replace("post", "+");
        format!("{}{early}{suffix}", release.trim_end_matches('.').trim_end_matches(".0"))
    };
    version::debian(&respelled(a), &respelled(b))
}

#[cfg(test)]
mod tests {
    use super::*;

    #[test]
    fn conditions_follow_pythons_rules() {
        for (text, version, accepted) in [
            ("Lab_Tool == 1.0", "1.0.0", true),
            ("a[extra]>=1.0,<2", "1.10", true),
            ("a>=1.0", "1.0rc1", false),
            ("a>1.0a1", "1.0.dev3", false),
            ("a>=1.0", "1.0.post1", true),
            ("a==1.*", "10.1", false),
            ("a~=1.4.2", "1.4.9", true),
            ("a~=1.4.2", "1.5.0", false),
            ("a==2.1", "2.1+cpu", true),
        ] {
            assert_eq!(Requirement::parse(text).unwrap().accepts(version), accepted, "{text} {version}");
        }
        assert!(Requirement::parse("git+https://example.org/a.git").is_none());
    }
}
