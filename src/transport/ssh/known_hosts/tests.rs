use proptest::prelude::*;
use proptest::test_runner::RngSeed;

use super::*;

fn lines_for(text: &str, name: &str) -> Vec<usize> {
    parse(text).iter().filter(|entry| entry.applies_to(name)).map(|entry| entry.line).collect()
}

#[test]
fn patterns_select_hosts_as_in_openssh() {
    let text = "# web1 ssh-ed25519 AAAA\n\
        WEB1,10.0.0.1 ssh-ed25519 AAAA a comment\n\
        web*,!web2 ssh-ed25519 AAAA\n\
        [web?]:2222\tssh-ed25519\tAAAA\n\
        @unknown web1 ssh-ed25519 AAAA\n\
        web1 ssh-ed25519 not-base64\n\
        !web1 ssh-ed25519 AAAA\n";
    assert_eq!(lines_for(text, "web1"), [2, 3]);
    assert_eq!(lines_for(text, "10.0.0.1"), [2]);
    assert_eq!(lines_for(text, "[web2]:2222"), [4]);
    assert!(lines_for(text, "web2").is_empty());
    assert!(lines_for(text, "10.0.0.11").is_empty());
}

#[test]
fn markers_give_a_key_its_role() {
    let entries = parse("@revoked * ssh-rsa AAAA\n@cert-authority *.test ssh-rsa AAAA\nweb ssh-rsa AAAA");
    let roles: Vec<Role> = entries.iter().map(|entry| entry.role).collect();
    assert_eq!(roles, [Role::Revoked, Role::Authority, Role::HostKey]);
}

fn matches_by_definition(pattern: &[u8], text: &[u8]) -> bool {
    match (pattern, text) {
        ([b'*', rest @ ..], _) => (0..=text.len()).any(|skip| matches_by_definition(rest, &text[skip..])),
        ([p, rest @ ..], [t, after @ ..]) => (p == t || *p == b'?') && matches_by_definition(rest, after),
        _ => pattern.is_empty() && text.is_empty(),
    }
}

proptest! {
    #![proptest_config(ProptestConfig { rng_seed: RngSeed::Fixed(22), failure_persistence: None, ..Default::default() })]

    #[test]
    fn wildcards_agree_with_their_definition(pattern in "[ab*?]{0,6}", text in "[ab]{0,6}") {
        prop_assert_eq!(wildcard_matches(&pattern, &text), matches_by_definition(pattern.as_bytes(), text.as_bytes()));
    }

    #[test]
    fn a_recorded_key_is_found_for_its_host_alone(
        name in r"[a-z0-9.]{1,20}|\[[a-z0-9:]{1,9}\]:[0-9]{1,5}",
        hashed: bool,
        key in prop::collection::vec(any::<u8>(), 1..80),
    ) {
        let entries = parse(&format_line(&name, hashed, "ssh-ed25519", &key));
        prop_assert_eq!(&entries[0].key, &key);
        prop_assert!(entries[0].applies_to(&name));
        prop_assert!(!entries[0].applies_to(&(name + "x")));
    }

    #[test]
    fn the_way_a_file_was_saved_changes_nothing(
        hosts in prop::collection::vec("!?[ab*?]{1,3}(,!?[ab*?]{1,3}){0,2}", 1..6),
        name in "[ab]{1,3}",
    ) {
        let clean: String = hosts.iter().map(|hosts| format!("{hosts} ssh-rsa AAAA\n")).collect();
        let saved = format!("\u{feff}{}", clean.replace(' ', " \t").replace('\n', "\r\n  ").trim_end());
        prop_assert_eq!(lines_for(&saved, &name), lines_for(&clean, &name));
    }

    #[test]
    fn a_damaged_line_leaves_the_next_one_alone(junk in r"(@revoked |\|1\||[|,!*= ]|AAAA|\PC){0,12}") {
        let lines = lines_for(&(junk + "\nweb ssh-rsa AAAA"), "web");
        prop_assert_eq!(lines.last(), Some(&2));
    }
}
