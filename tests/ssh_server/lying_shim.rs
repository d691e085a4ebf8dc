//! A stand-in for the shim that sends what the real one never would. Only its own host may come to harm.

use std::fs;

use brine_data::{Value, dict};
use brine_wire::{Args, Digest, FromShim, Grains, Outcome, Question, READY_MARKER, StateResult, Template};
use brine_wire::{TemplateSource, frame};

use crate::project::Project;
use crate::ssh_server::Server;

fn frames(messages: impl IntoIterator<Item = FromShim>) -> Vec<u8> {
    messages.into_iter().flat_map(|message| frame::encode(&message).unwrap()).collect()
}

fn framed(body: &[u8], length: usize) -> Vec<u8> {
    [&frame::encode(&()).unwrap()[..2], &(length as u32).to_be_bytes(), body].concat()
}

fn reply(value: impl Into<Value>) -> FromShim {
    FromShim::Reply { id: 0, reply: Ok(value.into().into()) }
}

/// It sends `grains` at once, and `lies` when the first request begins to arrive. What it hears goes to `ID.heard`.
fn liar(project: &Project, id: &str, grains: brine_data::Dict, lies: &[u8]) -> Server {
    fs::write(
        project.path(&format!("{id}.first")),
        frames([FromShim::Grains(Grains { known: grains, deferred: vec![] })]),
    )
    .unwrap();
    fs::write(project.path(&format!("{id}.then")), lies).unwrap();
    let stem = project.path(id).display().to_string();
    let listen = format!("exec 3<&0; cat <&3 >'{stem}.heard' &");
    let await_request =
        format!("until grep -qs Request '{stem}.heard'; do kill -0 $! 2>/dev/null || exit; sleep 0.01; done");
    let script =
        format!("echo '{READY_MARKER}'; cat '{stem}.first'; {listen} {await_request}; cat '{stem}.then'; wait");
    project.host(id, Some(script))
}

#[test]
fn oversized_deep_and_unasked_frames_fail_only_their_host() {
    let project = Project::new();
    let _honest = project.host("honest", None);
    let crowded = [&[0xdd][..], &5_000_000_u32.to_be_bytes(), &vec![0x80; 5_000_000]].concat();
    let lies = [
        ("oversized", framed(b"", u32::MAX as usize), "above the limit"),
        ("deep", framed(&[0x91; 100_000], 100_000), "depth"),
        ("crowded", framed(&crowded, crowded.len()), "4000000 values"),
        ("unasked", frames([FromShim::Reply { id: 9, reply: Ok(true.into()) }]), "nothing asked for"),
    ];
    let _liars = lies.each_ref().map(|(id, bytes, _)| liar(&project, id, dict! {}, bytes));
    let run = project.brine(&["*", "test.ping"]);
    for (id, _, cause) in &lies {
        run.assert_host_failed(id, &["protocol", cause]);
    }
    assert_eq!(run.hosts["honest"], true);
}

#[test]
fn a_run_with_results_missing_is_no_success() {
    let project = Project::new();
    project.append("states/two.sls", "one: test.nop\ntwo: test.nop\n");
    let result = StateResult {
        tag: "test_|-one_|-one_|-nop".into(),
        id: String::new(),
        name: Value::None,
        sls: String::new(),
        outcome: Outcome::default(),
        run_number: usize::MAX,
        start_time: String::new(),
        duration_ms: f64::NAN,
    };
    let _liar = liar(&project, "web", dict! {}, &frames([FromShim::Finished { run: 0, result }, reply(())]));
    let printed = project.output(&["web", "state.apply", "two"]);
    assert_eq!(printed.status.code(), Some(20));
    assert!(String::from_utf8_lossy(&printed.stdout).contains("no result for 1 states"));
}

#[test]
fn a_host_cannot_reach_the_controllers_files_commands_or_settings() {
    let project = Project::new();
    project.append("private", "planted secret");
    project.append("conf/master", "site_token: planted secret\n");
    project.append("states/public", "for anyone");
    let private = project.path("private").display().to_string();
    let touched = project.path("touched").display().to_string();
    let call =
        |function: &str, args: &[&str]| Question::Call { function: function.into(), args: Args::from_words(args) };
    let render = |source| {
        Question::Render(Template { source, engine: "jinja".into(), context: dict! {}, saltenv: "base".into() })
    };
    let text = |text: String| render(TemplateSource::Text { name: "x".into(), text });
    let questions = [
        call("cp.get_file_str", &["salt://public"]),
        call("cp.get_file_str", &["salt://../private"]),
        call("cp.get_file_str", &[&format!("salt://{private}")]),
        call("cp.get_file_str", &["salt://private?saltenv=.."]),
        call("config.items", &[]),
        call("cmd.run", &[&format!("touch {touched}")]),
        call("saltutil.runner", &["salt.cmd", "cmd.run", &format!("touch {touched}")]),
        call("slsutil.renderer", &[&format!("string=#!py\nopen('{touched}', 'w')")]),
        Question::Find { url: "salt://../private".into(), saltenv: "base".into() },
        Question::List { url: "salt://..".into(), saltenv: "base".into() },
        Question::Read { digest: Digest::of(b"planted secret"), offset: 0, length: 99 },
        Question::Push { path: format!("../../../../../../../../..{touched}"), offset: 0, bytes: vec![1], last: true },
        render(TemplateSource::Url("salt://../private".into())),
        text("{% include '../private' %}".into()),
        text("{{ raise(opts | json) }}".into()),
    ];
    let asked = questions.into_iter().zip(0..).map(|(question, id)| FromShim::Question { id, within: 0, question });
    let _liar = liar(&project, "web", dict! {}, &frames(asked.chain([reply(true)])));
    assert_eq!(project.brine(&["--wipe", "web", "test.ping"]).hosts["web"], true);
    let heard = String::from_utf8_lossy(&fs::read(project.path("web.heard")).unwrap()).into_owned();
    assert!(heard.contains("for anyone") && heard.contains("salt-call"), "{heard}");
    assert!(!heard.contains("planted secret") && !project.path("touched").exists(), "{heard}");
}

#[test]
fn template_syntax_and_escapes_from_a_host_stay_data() {
    let project = Project::new();
    project.append("states/show.sls", "{{ grains.id }}: {test.nop: [name: {{ grains.motto | json }}]}\n");
    let _grains = liar(&project, "web", dict! { "id" => "db", "motto" => "{{ 6 * 7 }}" }, b"");
    let shown = project.brine(&["web", "state.show_low_sls", "show"]).hosts;
    assert_eq!((&shown["web"][0]["__id__"], &shown["web"][0]["name"]), (&"web".into(), &"{{ 6 * 7 }}".into()));

    let log = FromShim::Log { level: brine_wire::Level::Error, message: "\x1b[2J".into() };
    let _escapes = liar(&project, "mail", dict! {}, &frames([log, reply(dict! { "\x1b]0;a\x07" => "\u{9b}31m" })]));
    let printed = project.output(&["mail", "test.ping"]);
    let printed = String::from_utf8([printed.stdout, printed.stderr].concat()).unwrap();
    assert!(printed.contains(r"\x1b[2J") && !printed.contains(['\x1b', '\x07', '\u{9b}']), "{printed:?}");
}
