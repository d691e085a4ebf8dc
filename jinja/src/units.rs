//! The rewritten templates of a renderer, each made once.

use std::collections::HashMap;
use std::sync::Arc;

use brine_data::{Repeats, Value};
use brine_wire::Result;
use parking_lot::{Mutex, RwLock};

use crate::options::Header;
use crate::rewrite::{Program, SyntaxError, rewrite};
use crate::{Loader, Options, Source};

pub const BOM: char = '\u{feff}';
/// In bytes.
const YAML_ROOM: usize = 64 << 20;

/// One file, or one piece of inline text.
pub struct Unit {
    /// What minijinja calls it.
    pub id: Arc<str>,
    pub name: String,
    /// The user's text, with LF line ends and no BOM.
    pub text: String,
    /// A header's settings hold for the files that the template imports too.
    pub options: Arc<Options>,
    pub program: std::result::Result<Program, SyntaxError>,
}

type FileKey = (Arc<Options>, String);

pub struct Units {
    options: Arc<Options>,
    loader: Arc<dyn Loader>,
    /// A unit's id is its position here.
    by_id: RwLock<Vec<Arc<Unit>>>,
    /// Top-level templates. One text may come under several names.
    by_text: Mutex<HashMap<String, Vec<Arc<Unit>>>>,
    /// Imported files, once for each set of options that they were read with.
    by_path: Mutex<HashMap<FileKey, Arc<Unit>>>,
    /// What `load_yaml` and `import_yaml` have read.
    pub yaml: Repeats<Value>,
}

impl Units {
    pub fn new(options: &Options, loader: Arc<dyn Loader>) -> Self {
        Self {
            options: Arc::new(options.clone()),
            loader,
            by_id: RwLock::default(),
            by_text: Mutex::default(),
            by_path: Mutex::default(),
            yaml: Repeats::with_room(YAML_ROOM),
        }
    }

    pub fn get(&self, id: &str) -> Option<Arc<Unit>> {
        self.by_id.read().get(id.parse::<usize>().ok()?).cloned()
    }

    pub fn top_level(&self, source: Source<'_>) -> std::result::Result<Arc<Unit>, String> {
        let mut by_text = self.by_text.lock();
        if let Some(unit) = by_text.get(source.text).into_iter().flatten().find(|unit| unit.name == source.name) {
            return Ok(unit.clone());
        }
        let text = normalise(source.text);
        let unit = match Header::find(&text) {
            Some(header) => self.add(source.name, text, header.apply(&self.options)?.into(), Some(header.line)),
            None => self.add(source.name, text, self.options.clone(), None),
        };
        by_text.entry(source.text.into()).or_default().push(unit.clone());
        Ok(unit)
    }

    pub fn file(&self, path: &str, options: &Arc<Options>) -> Result<Option<Arc<Unit>>> {
        let key = (options.clone(), path.to_owned());
        if let Some(unit) = self.by_path.lock().get(&key) {
            return Ok(Some(unit.clone()));
        }
        let Some(text) = self.loader.load(path)? else { return Ok(None) };
        // The lock was not held while loading, so another render may have added the file by now.
        let add = || self.add(path, normalise(&text), options.clone(), None);
        Ok(Some(self.by_path.lock().entry(key).or_insert_with(add).clone()))
    }

    fn add(&self, name: &str, text: String, options: Arc<Options>, header_line: Option<usize>) -> Arc<Unit> {
        let program = rewrite(&text, &options, header_line);
        let mut by_id = self.by_id.write();
        let unit = Arc::new(Unit { id: by_id.len().to_string().into(), name: name.into(), text, options, program });
        by_id.push(unit.clone());
        unit
    }
}

fn normalise(text: &str) -> String {
    text.trim_start_matches(BOM).replace("\r\n", "\n").replace('\r', "\n")
}
