//! Finds misspelt arguments of the states that take any keyword. The others refuse or report theirs by themselves.

use brine_data::{Value, suggest};
use brine_shim::engine::{GUARD_SETTINGS, is_option};
use brine_shim::registry;
use brine_wire::{Chunk, ParamKind, PythonKind, STATE_KEYWORDS, Signature};

use super::Scope;
use crate::fileserver::Url;
use crate::render::has_word;

/// What other tools call an argument of the file states.
const FOREIGN: [(&str, &str); 5] =
    [("chmod", "mode"), ("file_mode", "mode"), ("permissions", "mode"), ("perms", "mode"), ("src", "source")];
/// A key that is shorter is close to too many, unless its letters are only in the wrong order.
const SHORTEST: usize = 5;

pub struct Misspelt {
    pub key: String,
    pub problem: String,
}

impl Misspelt {
    fn new(key: &str, meant: &str) -> Self {
        let problem = format!("the argument '{key}' is unknown and has no effect; did you mean '{meant}'?");
        Self { key: key.into(), problem }
    }

    /// For a function whose further keywords may mean anything. `declared` are those that it names.
    pub fn among<S: AsRef<str>>(key: &str, declared: &[S]) -> Option<Self> {
        let names = || declared.iter().map(AsRef::as_ref).chain(STATE_KEYWORDS);
        if is_option(key) || names().any(|name| name == key) {
            return None;
        }
        let meant = suggest::closest(key, names())?;
        let is_slip = suggest::is_one_slip(key, meant) && (key.len() >= SHORTEST || letters(key) == letters(meant));
        // With another first letter it is more likely another word, such as `match` beside `watch`.
        let starts_alike =
            key.chars().next() == meant.chars().next() || letters(key) == letters(meant) || meant.ends_with(key);
        (is_slip && starts_alike).then(|| Self::new(key, meant))
    }
}

impl Scope {
    pub fn misspelt_arguments(&self, chunk: &Chunk) -> Vec<Misspelt> {
        let keys = || chunk.args.keys().filter_map(Value::as_str).filter(|key| *key != "name" && !is_option(key));
        if keys().next().is_none() {
            return Vec::new();
        }
        if self.may_be_custom(PythonKind::States, &chunk.state()) {
            return self.misspelt_for_python(chunk, keys());
        }
        let Ok(state) = registry::state(&chunk.module, &chunk.function) else { return Vec::new() };
        let signature = &state.signature;
        let params = signature.params();
        if !params.iter().any(|param| param.kind == ParamKind::Kwargs) {
            return Vec::new();
        }

        let declared =
            Vec::from_iter(params.iter().filter(|param| param.kind == ParamKind::Single).map(|param| param.name));
        let further = keys().filter(|key| !declared.contains(key) && !has_use_for(signature, key));
        if !declared.contains(&"template") {
            let calls = state.calls.map(|calls| calls(chunk)).unwrap_or_default();
            let may_take =
                |function: &str, key| super::registry::signature(function).is_none_or(|called| called.knows(key));
            let is_passed_on = |key| calls.iter().any(|(function, _)| may_take(function, key));
            return further
                .filter(|key| !is_passed_on(key))
                .filter_map(|key| Misspelt::among(key, &declared))
                .collect();
        }
        // Such a state takes further keywords only as its template's variables.
        let misspelling = |key: &str| {
            let foreign =
                FOREIGN.iter().find(|(word, own)| *word == key && declared.contains(own)).map(|(_, own)| *own);
            let names = || declared.iter().copied().chain(STATE_KEYWORDS);
            let lower = key.to_lowercase();
            let meant =
                foreign.or_else(|| names().find(|name| *name == lower)).or_else(|| suggest::closest(key, names()))?;
            // Of a template that lies elsewhere nothing is known, but nobody names a variable `mdoe`.
            let is_unread = self.template_reads(chunk, key).map_or(letters(key) == letters(meant), |reads| !reads);
            is_unread.then(|| Misspelt::new(key, meant))
        };
        further.filter_map(misspelling).collect()
    }

    /// A state of the site's own that takes `**kwargs` has no use for a word that its file lacks.
    fn misspelt_for_python<'a>(&self, chunk: &Chunk, keys: impl Iterator<Item = &'a str>) -> Vec<Misspelt> {
        let file = self.python().claimant(PythonKind::States, &chunk.state());
        let Some(Value::Bytes(source)) = file.and_then(|file| self.project().python.sources.get(file.path.as_str()))
        else {
            return Vec::new();
        };
        let source = String::from_utf8_lossy(source);
        let Some((_, rest)) = source.split_once(&format!("def {}(", chunk.function)) else { return Vec::new() };
        let parameters = rest.split_once("):").map_or("", |(parameters, _)| parameters);
        if !parameters.contains("**") {
            return Vec::new();
        }
        let declared =
            Vec::from_iter(parameters.split(',').filter_map(|one| Some(one.split(['=', ':']).next()?.trim())));
        keys.filter(|key| !has_word(&source, key)).filter_map(|key| Misspelt::among(key, &declared)).collect()
    }

    /// By its text, so that a branch which this host does not take counts too. `None` if the text is not at hand.
    fn template_reads(&self, chunk: &Chunk, word: &str) -> Option<bool> {
        let Some(engine) = chunk.args.get("template").filter(|engine| engine.is_truthy()) else { return Some(false) };
        let files = &self.project().files;
        let mut texts = Vec::from_iter(self.sources_of(chunk).iter().filter_map(|path| files.text(path).ok()));
        if texts.is_empty() {
            // Only a source sees further keywords.
            return chunk.args.keys().any(|key| key.to_string().starts_with("contents")).then_some(false);
        }
        let reads = |text: &String, word: &str| {
            let has_usual_tags = engine == "jinja" && !text.contains("#jinja");
            if has_usual_tags { tags_of(text).any(|tag| has_word(tag, word)) } else { has_word(text, word) }
        };
        // It may include any file that has been imported.
        if texts.iter().any(|text| ["include", "extends", "import"].iter().any(|tag| reads(text, tag))) {
            texts.extend(self.project().renderers.jinja.imported().iter().filter_map(|path| files.text(path).ok()));
        }
        Some(texts.iter().any(|text| reads(text, word)))
    }

    /// The files of the roots that a state may take as its source. One URL may lead to a folder of them.
    pub fn sources_of(&self, chunk: &Chunk) -> Vec<std::path::PathBuf> {
        let files = &self.project().files;
        let sources = chunk.args.get("source").unwrap_or(chunk.name()).as_items().iter();
        let sources = sources.map(|item| item.as_single_entry().map_or(item, |(url, _hash)| url));
        let mut paths = Vec::new();
        for url in sources.filter_map(|url| Url::parse(url.as_str()?, chunk.source_saltenv()).ok()) {
            paths.extend(files.find(&url).ok().flatten());
            paths.extend(files.list(&url).iter().flat_map(|listing| listing.files.values().cloned()));
        }
        paths
    }
}

/// `module.run` takes `m_name` for its function's `name`.
fn has_use_for(signature: &Signature, key: &str) -> bool {
    signature.ignores.contains(&key)
        || signature.is_lacking(key)
        || GUARD_SETTINGS.contains(&key)
        || (signature.relays && (key.starts_with("m_") || key.contains('.')))
}

/// What stands between Jinja's `{{` and `}}`, or `{%` and `%}`.
fn tags_of(text: &str) -> impl Iterator<Item = &str> {
    [("{{", "}}"), ("{%", "%}")].into_iter().flat_map(move |(start, end)| {
        text.split(start).skip(1).map(move |rest| rest.rsplit_once(end).map_or(rest, |(tag, _)| tag))
    })
}

fn letters(word: &str) -> Vec<u8> {
    let mut letters = word.as_bytes().to_vec();
    letters.sort_unstable();
    letters
}
