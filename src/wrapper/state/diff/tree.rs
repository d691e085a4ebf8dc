//! One host's tree as a run would get it: its states in order, each with the files that it would be served.

use std::collections::BTreeMap;

use brine_data::{Dict, Value};
use brine_wire::{Answer, Args, Blob, CallError, Chunk, Digest, ErrorKind, Question, Template, TemplateSource};
use indexmap::IndexMap;

use crate::compile::{Errors, High};
use crate::fileserver::Url;
use crate::review::keeps_mode;
use crate::scope::{Rehearsal, Reliance, Scope};

/// A file that is larger is compared by its digest alone.
const LARGEST_SHOWN: u64 = 1 << 20;

/// By the state's tag.
pub type Tree = IndexMap<String, State>;

pub struct State {
    pub id: String,
    pub function: String,
    /// With its requisites as written.
    pub arguments: Dict,
    /// By their paths on the host.
    pub files: BTreeMap<String, Served>,
    /// Why a template did not render.
    pub faults: Vec<CallError>,
    /// Only for what its host lacks now.
    pub waits_for_host: bool,
    pub is_hidden: bool,
    pub hides_name: bool,
}

impl State {
    /// Whether it has a fault that it did not have `before`.
    pub fn is_newly_broken(&self, before: Option<&Self>) -> bool {
        let was_better = |before: &Self| before.faults.is_empty() || (before.waits_for_host && !self.waits_for_host);
        !self.faults.is_empty() && before.is_none_or(was_better)
    }
}

#[derive(PartialEq, Eq)]
pub enum Served {
    Text(String),
    /// It is binary, or large.
    Other(Digest, u64),
}

/// `respell` puts the path of the working tree for that of a revision's copy.
pub fn compile(scope: &Scope, high: High, respell: &dyn Fn(&str) -> String) -> Result<Tree, Errors> {
    let chunks = high.compile()?.into_written();
    let hides_all = scope.call("config.option", Args::positional(["obfuscate_templates"]))?.value.is_truthy();
    let mut tree = Tree::new();
    for chunk in chunks {
        let rehearsal = scope.rehearse(&chunk)?;
        let mut files = served(scope, &chunk, &rehearsal)?;
        for file in files.values_mut() {
            if let Served::Text(text) = file {
                *text = respell(text);
            }
        }
        let is_off = |key| chunk.args.get(key).is_some_and(|value| !value.is_truthy());
        let is_hidden = hides_all || chunk.args.flag("no_log") || is_off("show_changes") || is_off("show_diff");
        let mut failed = rehearsal.exchanges.iter().filter(|exchange| exchange.answer.is_err()).peekable();
        let waits_for_host = failed.peek().is_some() && failed.all(|exchange| exchange.reliance != Reliance::None);
        let faults = rehearsal.exchanges.into_iter().filter_map(|exchange| exchange.answer.err());
        let mut faults = Vec::from_iter(faults);
        faults.extend(rehearsal.fault.filter(|fault| faults.is_empty() && fault.kind != ErrorKind::Blocked));

        let (tag, function, hides_name) = (respell(&chunk.tag()), chunk.state(), chunk.hides_name());
        let mut arguments = chunk.args;
        // It shifts with every state that is added before this one.
        arguments.remove("order");
        arguments.values_mut().for_each(|value| respell_within(value, respell));
        tree.insert(
            tag,
            State { id: chunk.id, function, arguments, files, faults, waits_for_host, is_hidden, hides_name },
        );
    }
    Ok(tree)
}

fn respell_within(value: &mut Value, respell: &dyn Fn(&str) -> String) {
    match value {
        Value::Str(text) => *text = respell(text),
        Value::List(items) => items.iter_mut().for_each(|item| respell_within(item, respell)),
        Value::Dict(dict) => dict.values_mut().for_each(|item| respell_within(item, respell)),
        _ => {}
    }
}

fn served(scope: &Scope, chunk: &Chunk, rehearsal: &Rehearsal) -> Result<BTreeMap<String, Served>, CallError> {
    let name = chunk.name().to_string();
    let content = |blob: &Blob| {
        let bytes = if blob.size <= LARGEST_SHOWN { Some(rehearsal.read(blob)?) } else { None };
        let text = bytes.and_then(|bytes| String::from_utf8(bytes).ok()).filter(|text| !text.contains('\0'));
        Ok::<_, CallError>(text.map_or(Served::Other(blob.digest, blob.size), Served::Text))
    };
    // A state with one source may take it from anywhere, and one with several must tell them apart.
    let has_one_source = chunk.args.contains_key("source") && chunk.module != "module";
    let sources = Value::from(chunk.args.get("source")).to_string();
    let label = |url: &str| if has_one_source && sources.contains(url) { name.clone() } else { url.into() };
    let keeps_modes = keeps_mode(&chunk.args);
    // git knows no more of a mode than that.
    let mode = |path: &str, blob: &Blob| {
        let words = if blob.mode & 0o100 == 0 { "not executable\n" } else { "executable\n" };
        keeps_modes.then(|| (format!("{path} (its mode)"), Served::Text(words.into())))
    };

    let mut files = BTreeMap::new();
    let mut rendered = BTreeMap::new();
    for exchange in &rehearsal.exchanges {
        match (&exchange.question, &exchange.answer) {
            (Question::Find { url, .. }, Ok(Answer::Blob(blob))) => {
                files.insert(label(url), content(blob)?);
                files.extend(mode(&label(url), blob));
            }
            (Question::List { .. }, Ok(Answer::Tree(tree))) => {
                let path_of = |relative: &str| format!("{}/{relative}", name.trim_end_matches('/'));
                for (relative, target) in tree.symlinks.iter().filter(|_| chunk.args.flag("keep_symlinks")) {
                    files.insert(path_of(relative), Served::Text(format!("a link to {target}\n")));
                }
                for (relative, blob) in &tree.files {
                    files.entry(path_of(relative)).or_insert(content(blob)?);
                    files.extend(mode(&path_of(relative), blob));
                }
            }
            (Question::Render(Template { source, context, saltenv, .. }), answer) => {
                let url = if let TemplateSource::Url(url) = source { Some(url) } else { None };
                let path = context.get_str("name").map(String::from).or(url.map(|url| label(url)));
                let text = match (answer, url) {
                    (Ok(Answer::Blob(blob)), _) => content(blob)?,
                    // An edit to a template that does not render must show all the same.
                    (_, Some(url)) => Served::Text(source_text(scope, url, saltenv).unwrap_or_default()),
                    (_, None) => continue,
                };
                rendered.insert(path.unwrap_or(name.clone()), text);
            }
            (Question::Call { function, .. }, Ok(Answer::Returned(returned))) if function.ends_with(".item") => {
                let values = returned.value.as_dict().into_iter().flat_map(|found| found.values());
                let text: String = values.map(super::describe::as_lines).collect();
                if let Served::Text(earlier) = files.entry(name.clone()).or_insert(Served::Text(String::new())) {
                    *earlier += &text;
                }
            }
            _ => {}
        }
    }
    files.extend(rendered);
    Ok(files)
}

fn source_text(scope: &Scope, url: &str, saltenv: &str) -> Option<String> {
    let files = &scope.project().files;
    files.text(&files.find(&Url::parse(url, saltenv).ok()?).ok()??).ok()
}
