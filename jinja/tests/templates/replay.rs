//! A renderer that has served other hosts gives what a new one gives, and asks the same.
#![allow(clippy::unwrap_used, reason = "helpers fail a test by panicking, as tests do")]

use std::collections::HashSet;
use std::sync::Arc;

use brine_data::{Dict, dict, json, yaml};
use brine_jinja::{Options, Renderer, Source};

use crate::support::{Files, Host};

fn renderer(files: &Dict) -> Renderer {
    Renderer::new(&Options::default(), Arc::new(Files(files.clone())))
}

/// The text or the error, what the host was asked, and its pillar afterwards.
fn outcome(renderer: &Renderer, text: &str, variables: &Dict, pillar: &str) -> String {
    let host = Host::new();
    *host.pillar.lock() = Arc::new(yaml::load(pillar).unwrap().as_dict().unwrap().clone());
    let rendered = renderer.render_traced(Source { name: "x/init.sls", text }, variables.clone(), host.clone());
    format!("{rendered:?} {:?} {:?}", host.asked.lock(), host.pillar.lock())
}

#[track_caller]
fn check(text: &str, files: &Dict, settings: &[(Dict, &str)]) {
    let shared = renderer(files);
    // The first turn is a sighting, the second is recorded, and the others are replayed.
    for (variables, pillar) in std::iter::repeat_n(settings, 3).flatten() {
        let alone = outcome(&renderer(files), text, variables, pillar);
        assert_eq!(outcome(&shared, text, variables, pillar), alone, "{text} with {variables:?} and {pillar}");
    }
}

#[test]
fn each_recorded_case_is_the_same_when_replayed() {
    for cases in [include_str!("../jinja-cases.json"), include_str!("../cases/language.json")] {
        for case in json::load(cases).unwrap().as_items().iter().filter_map(|case| case.as_dict()) {
            let files = case.get_dict("files").cloned().unwrap_or_default();
            check(case.get_str("template").unwrap(), &files, &[(dict! { "sls" => "x" }, "app: {port: 80}")]);
        }
    }
}

#[test]
fn hosts_whose_answers_differ_in_any_way_get_their_own_text() {
    let pillars = [
        "app: {port: 1}",
        "app: {port: 1.0}",
        "app: {port: true}",
        "app: {port: '1'}",
        "app: {port: 0.0}",
        "app: {port: -0.0}",
        "app: {port: {a: 1, b: 2}}",
        "app: {port: {b: 2, a: 1}}",
        "{app: {port: 1}, more: 1}",
        "app: {}",
        "{}",
    ];
    let files = dict! { "lib" => "{% set port = salt['pillar.get']('app:port', 'none') %}" };
    let templates = [
        "{{ salt.test.echo(1) }} {{ pillar.app.port }} {{ salt.test.echo(2) }}",
        "{% from 'lib' import port %}{{ salt.test.echo(port) }}{% include 'absent' ignore missing %}",
        "{{ pillar | length }} {{ pillar | list }} {{ 'more' in pillar }}",
        "{% do pillar.update({'seen': pillar.get('app')}) %}{{ salt['pillar.get']('seen') }}",
        "{{ salt.test.echo(1) }}{% if pillar.more is defined %}{{ salt.no.such() }}{% endif %}",
    ];
    for text in templates {
        check(text, &files, &pillars.map(|pillar| (Dict::new(), pillar)));
    }
}

#[test]
fn variables_that_only_look_alike_are_told_apart() {
    let plain = dict! { "b" => 1, "a" => 2 };
    let mut ordered = plain.clone();
    ordered.set_ordered(true);
    let settings = [plain, ordered].map(|value| (dict! { "value" => value }, "{}"));
    check("{{ value | yaml }}", &Dict::new(), &settings);
}

#[test]
fn chance_and_the_time_are_never_replayed() {
    let expressions = [
        "range(100000) | random",
        "16 | random_str",
        "999999999 | random_hash",
        "range(20) | random_shuffle",
        "range(100000) | random_sample(3)",
        "'AC:DE:48' | gen_mac",
        "lipsum(1)",
        "none | strftime('%S.%f')",
        "'now' | strftime('%S.%f')",
    ];
    for expression in expressions {
        let (shared, text) = (renderer(&Dict::new()), format!("{{{{ {expression} }}}}"));
        let outcomes: HashSet<_> = (0..8).map(|_| outcome(&shared, &text, &Dict::new(), "{}")).collect();
        assert!(outcomes.len() > 4, "{expression}: {outcomes:?}");
    }
}
