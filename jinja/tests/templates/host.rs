//! What a render asks of its host and its loader.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use brine_data::{Dict, dict};
use brine_jinja::{Loader, Options, Renderer, Source};
use brine_wire::CallError;

use crate::support::{Host, render};

fn questions(template: &str) -> Vec<String> {
    let host = Host::new();
    assert_eq!(render(template, Dict::new(), &Options::default(), &host).err(), None);
    host.asked.lock().clone()
}

#[test]
fn only_the_grains_that_are_read_are_fetched() {
    assert_eq!(questions("{% set g = grains %}plain"), [""; 0]);
    let reads =
        "{{ grains.os }}{{ grains['os'] }}{{ grains.get('a') }}{{ 'b' in grains }}{{ grains | traverse('c:d') }}";
    assert_eq!(questions(reads), ["grains os", "grains a", "grains b", "grains c"]);
    assert_eq!(questions("{{ grains | list }}"), ["grains *"]);
}

struct CountedFile(AtomicUsize);

impl Loader for CountedFile {
    fn load(&self, _path: &str) -> Result<Option<String>, CallError> {
        self.0.fetch_add(1, Ordering::Relaxed);
        Ok(Some("{% set seen = [] %}".into()))
    }
}

#[test]
fn hosts_share_the_files_but_not_their_values() {
    let loader = Arc::new(CountedFile(0.into()));
    let renderer = Renderer::new(&Options::default(), loader.clone());
    let text = "{% from 'lib' import seen %}{% do seen.append(number) %}{{ seen }}";
    let run = |number: i64| {
        let rendered = renderer.render(Source { name: "a.sls", text }, dict! { "number" => number }, Host::new());
        assert_eq!(rendered.unwrap(), format!("[{number}]"));
    };
    run(0);
    std::thread::scope(|scope| {
        for number in 1..16 {
            scope.spawn(move || run(number));
        }
    });
    assert_eq!(loader.0.load(Ordering::Relaxed), 1);
}

#[test]
fn errors_do_not_quote_files_that_hold_secrets() {
    let options = Options::default().holding_secrets(true);
    let rendered = render("password: hunter2{{ typo }}", Dict::new(), &options, &Host::new());
    assert_eq!(rendered.unwrap_err(), "x/init.sls:1: 'typo' is undefined");
}
