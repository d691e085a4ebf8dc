//! No template makes the renderer panic, or shows the rewritten source.

use brine_data::dict;
use brine_jinja::Options;
use proptest::prelude::*;
use proptest::sample::select;
use proptest::test_runner::RngSeed;

use crate::support::{Host, render};

const TAGS: &str = "if x|elif x|else|endif|for x in l|for a, b in l recursive|endfor|break|continue|set x =|set x|endset|\
    macro m(a, b=1)|endmacro|call m(1)|endcall|with a=1|endwith|filter trim|endfilter|block b|endblock|extends 'f'|\
    include 'f'|import 'f' as f|from 'f' import y|import_yaml 'f' as x|load_yaml as x|endload|do|raw|endraw";
const WORDS: &str = r#"x l loop m caller super self 0 1 -1 1.5 1e999 0x 99999999999999999999 'a' '%s' '{}' 'é' '\x' " none
    ( ) [ ] { } , : . = | ~ + - * ** // % < == in not and or if else is defined list join format first é ' \ #} %} }}"#;
const VALUES: &str = "none true 0 -1 3 2**100 -2**126 1.5 1e999 '' 'é' 'a:b' '%s{}' '::1/0' [] [1,'a'] [[1],[2]] (1,) {} {'a':{}} x range(2)";

fn config() -> ProptestConfig {
    ProptestConfig { cases: 2000, rng_seed: RngSeed::Fixed(3), failure_persistence: None, ..ProptestConfig::default() }
}

fn word_of(all: &'static str) -> impl Strategy<Value = &'static str> {
    select(all.split_whitespace().collect::<Vec<_>>())
}

fn piece() -> impl Strategy<Value = String> {
    let words = |most| prop::collection::vec(word_of(WORDS), 0..most).prop_map(|words| words.join(" "));
    prop_oneof![
        4 => (select(TAGS.split('|').collect::<Vec<_>>()), words(2)).prop_map(|(tag, rest)| format!("{{% {tag} {rest} %}}")),
        2 => words(7).prop_map(|words| format!("{{{{ {words} }}}}")),
        1 => "[{}%#+é \r\n-]{0,6}",
    ]
}

/// The filters that the recorded cases use.
fn filter_names() -> Vec<&'static str> {
    let after_bars = include_str!("../cases/filters.json").split("| ").skip(1);
    after_bars.filter_map(|text| text.split(|c: char| !c.is_alphanumeric() && c != '_').next()).collect()
}

fn shows_only_the_users_text(template: &str) -> bool {
    let template = format!("{{% set l = [[1, 2]] %}}{template}");
    let rendered = render(&template, dict! { "f" => "{% set y = 1 %}" }, &Options::default(), &Host::new());
    rendered
        .err()
        .is_none_or(|error| error.starts_with("x/init.sls:") && !error.contains("__") && !error.contains("v_"))
}

proptest! {
    #![proptest_config(config())]

    #[test]
    fn any_tags_render_or_fail_cleanly(pieces in prop::collection::vec(piece(), 1..4)) {
        prop_assert!(shows_only_the_users_text(&pieces.concat()));
    }

    #[test]
    fn any_arguments_give_a_value_or_an_error(
        name in select(filter_names()),
        subject in word_of(VALUES),
        arguments in prop::collection::vec(word_of(VALUES), 0..3),
    ) {
        let template = format!("{{{{ ({subject}) | {name}({}) }}}}", arguments.join(", "));
        prop_assert!(shows_only_the_users_text(&template));
    }
}
