//! Finds misspelt arguments of the states that take any keyword. The others refuse or report theirs by themselves.

use brine_data::{Value, suggest};
use brine_shim::engine::{GUARD_SETTINGS, is_option};
use brine_shim::registry;
use brine_wire::{Chunk, ParamKind, PythonKind, STATE_KEYWORDS, Signature};

use super::Scope;
use crate::fileserver::Url;
use crate::render::has_word;

/// What other tools call an argument of the file states.
const FOREIGN: [(&str, &str); 2] = [("permissions", "mode"), ("src", "source")];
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
        (key.len() >= SHORTEST || letters(key) == letters(meant)).then(|| Self::new(key, meant))
    }
}

impl Scope {
    pub fn misspelt_arguments(&self, chunk: &Chunk) -> Vec<Misspelt> {
        let keys = || chunk.args.keys().filter_map(Value::as_str).filter(|key| *key != "name" && !is_option(key));
        if keys().next().is_none() || self.may_be_custom(PythonKind::States, &chunk.state()) {
            return Vec::new();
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
            let meant = foreign.or_else(|| suggest::closest(key, declared.iter().copied().chain(STATE_KEYWORDS)))?;
            (!self.template_has_word(chunk, key)).then(|| Misspelt::new(key, meant))
        };
        further.filter_map(misspelling).collect()
    }

    /// By its text, so that a branch which this host does not take counts too. It may include any file that was imported.
    fn template_has_word(&self, chunk: &Chunk, word: &str) -> bool {
        if !chunk.args.flag("template") {
            return false;
        }
        let files = &self.project().files;
        let texts = Vec::from_iter(self.sources_of(chunk).iter().filter_map(|path| files.text(path).ok()));
        let includes = texts.iter().any(|text| ["include", "extends", "context"].iter().any(|tag| has_word(text, tag)));
        let imported = if includes { self.project().renderers.jinja.imported() } else { Default::default() };
        let imported = imported.iter().filter_map(|path| files.text(path).ok());
        texts.iter().cloned().chain(imported).any(|text| has_word(&text, word))
    }

    /// The files of the roots that a state may take as its source. One URL may lead to a folder of them.
    pub fn sources_of(&self, chunk: &Chunk) -> Vec<std::path::PathBuf> {
        let files = &self.project().files;
        let sources = chunk.args.get("source").unwrap_or(chunk.name()).as_items().iter();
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

fn letters(word: &str) -> Vec<u8> {
    let mut letters = word.as_bytes().to_vec();
    letters.sort_unstable();
    letters
}
