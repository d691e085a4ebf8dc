//! apt's sources: `sources.list`, and the `.list` and `.sources` files beside it.

use std::collections::BTreeSet;
use std::ops::Range;
use std::path::{Path, PathBuf};

use brine_data::Dict;
use brine_wire::{CallError, Result};

pub use super::apt_entry::Entry;
use super::{Edits, terminated};
use crate::host::kernel;
use crate::{Probe, text};

const MAIN: &str = "/etc/apt/sources.list";
const FOLDER: &str = "/etc/apt/sources.list.d";

/// An entry, and where it stands.
pub struct Source {
    pub file: PathBuf,
    pub entry: Entry,
    /// Its bytes in the file.
    span: Range<usize>,
}

/// The entry that a state or a call names: a line as in `sources.list`, or `ppa:OWNER/NAME`.
pub fn parse_name(probe: &Probe, name: &str) -> Result<Entry> {
    let line = match name.strip_prefix("ppa:") {
        Some(ppa) => format!("deb https://ppa.launchpadcontent.net/{ppa}/ubuntu {} main", probe.grain("oscodename")),
        None => name.into(),
    };
    let is_one_line = !line.trim().contains(['\n', '\r', '\0']);
    let entry = if is_one_line { Entry::from_line(&line) } else { None };
    entry.ok_or_else(|| {
        CallError::bad_argument("the name must be one line of sources.list: 'deb [OPTIONS] URI SUITE COMPONENT'")
    })
}

/// Whether the file is in the deb822 format, where an entry is a stanza of several lines.
fn has_stanzas(file: &Path) -> bool {
    file.extension().is_some_and(|extension| extension == "sources")
}

pub fn all() -> Result<Vec<Source>> {
    let names =
        kernel::names_in(FOLDER).into_iter().filter(|name| name.ends_with(".list") || name.ends_with(".sources"));
    let mut sources = Vec::new();
    for file in std::iter::once(PathBuf::from(MAIN)).chain(names.map(|name| Path::new(FOLDER).join(name))) {
        sources.extend(parse(&file, &text::read_or_empty(&file)?));
    }
    Ok(sources)
}

fn parse(file: &Path, content: &str) -> Vec<Source> {
    let read = if has_stanzas(file) { Entry::from_stanza } else { Entry::from_line };
    let source = |span: Range<usize>| Some(Source { file: file.into(), entry: read(&content[span.clone()])?, span });
    spans(content, has_stanzas(file)).into_iter().filter_map(source).collect()
}

/// Where each line that is not blank stands, or with `by_stanza`, each run of such lines.
fn spans(content: &str, by_stanza: bool) -> Vec<Range<usize>> {
    let mut spans = Vec::<Range<usize>>::new();
    let mut end = 0;
    for line in text::lines(content) {
        let span = end..end + line.len();
        end = span.end;
        if line.trim().is_empty() {
            continue;
        }
        match spans.last_mut() {
            Some(stanza) if by_stanza && stanza.end == span.start => stanza.end = end,
            _ => spans.push(span),
        }
    }
    spans
}

/// The entries that define some of `wanted`, those in use first.
pub fn find(wanted: &Entry) -> Result<Vec<Source>> {
    Ok(defining(wanted, all()?))
}

fn defining(wanted: &Entry, mut sources: Vec<Source>) -> Vec<Source> {
    let overlaps =
        |entry: &Entry| wanted.comps.is_empty() || wanted.comps.iter().any(|comp| entry.comps.contains(comp));
    sources.retain(|source| source.entry.covers(wanted) && overlaps(&source.entry));
    sources.sort_by_key(|source| (source.entry.disabled, !source.satisfies(wanted)));
    sources
}

impl Source {
    /// Salt's description of the part that is about `single`.
    pub fn describe(&self, single: &Entry) -> Dict {
        let mut described = self.entry.split(single).part.to_dict();
        described.insert("file", &self.file);
        described.insert("enabled", !self.entry.disabled);
        described
    }

    /// What this entry has to become. A stanza keeps the options that a line does not mention, such as its key.
    fn updated(&self, wanted: &Entry) -> Entry {
        let old = self.entry.split(wanted).part;
        let mut new = Entry { uris: old.uris.clone(), suites: old.suites.clone(), ..wanted.clone() };
        if has_stanzas(&self.file) {
            new.options = old.options.clone();
            for (key, value) in &wanted.options {
                new.set_option(key, value.clone());
            }
        }
        if wanted.comment.is_empty() || has_stanzas(&self.file) {
            new.comment = old.comment;
        }
        new
    }

    /// Whether nothing needs to change. The order of components and options does not count.
    fn satisfies(&self, wanted: &Entry) -> bool {
        let essence = |entry: Entry| {
            let options: BTreeSet<_> = entry.options.into_iter().collect();
            (entry.disabled, BTreeSet::from_iter(entry.comps), options, entry.comment.trim().to_owned())
        };
        essence(self.updated(wanted)) == essence(self.entry.split(wanted).part)
    }

    /// Puts `new` in the place of the part that is about `single`. Later entries of a file must be edited first.
    fn replace(&self, single: &Entry, new: Option<Entry>, edits: &mut Edits) -> Result<()> {
        let entries = self.entry.split(single).others.into_iter().chain(new);
        let written: Vec<_> = entries.map(|entry| written(&self.file, &entry)).collect();
        let mut content = edits.text(&self.file)?;
        content.replace_range(self.span.clone(), &written.join("\n"));
        let is_spent = self.file.starts_with(FOLDER) && parse(&self.file, &content).is_empty();
        edits.files.insert(self.file.clone(), (!is_spent).then_some(content));
        Ok(())
    }
}

fn written(file: &Path, entry: &Entry) -> String {
    if has_stanzas(file) { entry.stanza() } else { entry.line() + "\n" }
}

/// The edits that make `wanted` so, with the entry before and after them.
pub struct Update {
    pub edits: Edits,
    pub old: Option<Entry>,
    pub new: Entry,
}

/// An entry is changed where it stands, and a new one goes to `file`. With `alone`, `file` holds it and nothing else.
pub fn update(wanted: &Entry, file: Option<&Path>, alone: bool) -> Result<Update> {
    let mut sources = all()?;
    // A file outside apt's folders must not gain the entry again on every run.
    if let Some(file) = file.filter(|file| sources.iter().all(|source| source.file != *file)) {
        sources.extend(parse(file, &text::read_or_empty(file)?));
    }

    let found = defining(wanted, sources);
    let current = found.first();
    let old = current.map(|source| source.entry.split(wanted).part);
    let new = current.map_or_else(|| wanted.clone(), |source| source.updated(wanted));

    let mut edits = Edits::default();
    match (file, current) {
        (Some(file), _) if alone => place_alone(file, current, wanted, &new, &mut edits)?,
        (_, Some(current)) if current.satisfies(wanted) => {}
        (_, Some(current)) => current.replace(wanted, Some(new.clone()), &mut edits)?,
        (_, None) => append(file.unwrap_or(Path::new(MAIN)), &new, &mut edits)?,
    }
    Ok(Update { edits, old, new })
}

/// Makes `new` all that `file` holds, unless `current` will do and `file` has no other entry in use.
fn place_alone(file: &Path, current: Option<&Source>, wanted: &Entry, new: &Entry, edits: &mut Edits) -> Result<()> {
    let is_current =
        |source: &Source| current.is_some_and(|current| current.file == file && current.span == source.span);
    let sources = parse(file, &text::read_or_empty(file)?);
    let has_others = sources.iter().any(|source| !source.entry.disabled && !is_current(source));
    if !has_others && current.is_some_and(|current| current.satisfies(wanted)) {
        return Ok(());
    }

    if let Some(elsewhere) = current.filter(|current| current.file != file) {
        elsewhere.replace(wanted, None, edits)?;
    }
    edits.files.insert(file.into(), Some(written(file, new)));
    Ok(())
}

fn append(file: &Path, entry: &Entry, edits: &mut Edits) -> Result<()> {
    let content = terminated(text::read_or_empty(file)?);
    let gap = if has_stanzas(file) && !content.is_empty() { "\n" } else { "" };
    edits.files.insert(file.into(), Some(content + gap + &written(file, entry)));
    Ok(())
}

/// Takes the components of `unwanted` out of every entry for the same architectures. A file left with no entry goes.
pub fn removal(unwanted: &Entry) -> Result<Edits> {
    let mut found = find(unwanted)?;
    found.retain(|source| {
        BTreeSet::from_iter(source.entry.architectures()) == BTreeSet::from_iter(unwanted.architectures())
    });
    // From the end of each file, so that an edit leaves the spans of the others true.
    found.sort_by_key(|source| std::cmp::Reverse(source.span.start));

    let mut edits = Edits::default();
    for source in found {
        let mut rest = source.entry.split(unwanted).part;
        rest.comps.retain(|comp| !unwanted.comps.is_empty() && !unwanted.comps.contains(comp));
        let rest = if rest.comps.is_empty() { None } else { Some(rest) };
        source.replace(unwanted, rest, &mut edits)?;
    }
    Ok(edits)
}
