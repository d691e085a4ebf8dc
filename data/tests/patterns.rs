//! Globs and regular expressions against Python's answers.

use brine_data::glob;
use brine_data::regex::Regex;

#[test]
fn globs_match_as_fnmatch() {
    let matching =
        [("*", ""), ("a*/c", "a/b/c"), ("*web[!2]", "db-web1"), ("[]a]", "]"), ("a[", "a["), ("[a-c]?", "bé")];
    let failing = [("a", "ab"), ("*web[!2]", "web2"), ("?", ""), ("\\*", "*"), ("[a-c]", "-")];
    for (pattern, text) in matching {
        assert!(glob::matches(pattern, text), "{pattern} {text}");
    }
    for (pattern, text) in failing {
        assert!(!glob::matches(pattern, text), "{pattern} {text}");
    }
}

#[test]
fn substitutes_as_re_sub() {
    for (pattern, replacement, text, expected) in [
        ("x*", "-", "abxd", "-a-b--d-"),
        ("b$", "B", "ab\n", "aB\n"),
        (r"(?m)^(\w+)=(?P<v>.*)$", r"\g<v>=\1$1\n", "a=1\nb=2", "1=a$1\n\n2=b$1\n"),
        (r"\<a\>\Z", r"\.", "<a>", r"\."),
        ("[[&&]{,2}{x}", "", "a[&{x}", "a"),
        (r"[\w-]+", "w", "a-b c", "w w"),
        ("(?x) a \\  b  # comment", "-", "a b", "-"),
        ("(a)|b", r"[\1]", "ab", "[a][]"),
    ] {
        assert_eq!(Regex::new(pattern).unwrap().substitute(text, replacement, 0).unwrap().0, expected, "{pattern}");
    }
    assert!(Regex::new("a").unwrap().substitute("a", r"\2", 0).is_err());
}
