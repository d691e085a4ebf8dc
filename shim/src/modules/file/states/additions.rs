//! The states that add text to a file: `append`, `prepend` and `blockreplace`.

use std::collections::HashSet;

use brine_data::{Dict, Value, dict};
use brine_macros::{Params, state};
use brine_wire::{Args, Binder, NEW_FILES, Params as _, Result, fail};

use super::accumulated::Accumulators;
use super::edits::plan_edit;
use super::writing::HIDDEN;
use crate::host::files::{self, AbsPath, Access};
use crate::plan::shapes::{blocked_if, step};
use crate::registry::module;
use crate::source::{self, Templating, Verification};
use crate::text::edit::block::{Anchor, Block};
use crate::text::edit::replace::multiline;
use crate::text::edit::words::WordIndex;
use crate::text::edit::{self, BackupSuffix, TextFile};
use crate::text::{self};
use crate::{Controller, Plan, Probe, Report};

module!(State "file", undoable: append, prepend, blockreplace);

const BYTE_ORDER_MARK: char = '\u{feff}';

/// Lines that `append` or `prepend` will add.
struct Addition {
    comment: String,
    diff: String,
}

/// Text from files, each of which is a template unless `template` is null.
#[derive(Params)]
struct TextSources {
    source: Option<String>,
    source_hash: Option<String>,
    #[default("jinja")]
    template: Value,
    sources: Vec<String>,
    source_hashes: Vec<String>,
    defaults: Option<Dict>,
    context: Option<Dict>,
}

impl TextSources {
    fn templating(&self) -> Option<Templating> {
        let engine = self.template.is_truthy().then(|| self.template.to_string());
        Templating::new(engine.as_deref(), self.defaults.as_ref(), self.context.as_ref())
    }

    fn urls(&self) -> impl Iterator<Item = &String> {
        self.source.iter().chain(&self.sources)
    }

    fn texts(&self, probe: &Probe) -> Result<Vec<String>> {
        if self.source.is_some() && !self.sources.is_empty() {
            fail!("source and sources are mutually exclusive");
        }
        let mut hashes = self.source_hash.iter().chain(&self.source_hashes).cloned();
        let mut texts = Vec::new();
        for url in self.urls() {
            let content =
                source::fetch(probe, url, self.templating().as_ref(), &Verification::optional(hashes.next()))?;
            let text = text::decode(&content.read(probe.controller())?);
            texts.push(text.trim_start_matches(BYTE_ORDER_MARK).to_owned());
        }
        Ok(texts)
    }

    /// The sources if there are any, and else the items of `text`.
    fn or_text(&self, probe: &Probe, text: &Value) -> Result<Vec<String>> {
        let texts = self.texts(probe)?;
        if !texts.is_empty() {
            return Ok(texts);
        }
        if text.is_none() {
            fail!("there is nothing to add; set text, source or sources");
        }
        if text.as_items().iter().any(Value::is_none) {
            fail!("an item of 'text' is empty; for a blank line, write ''");
        }
        Ok(text.as_items().iter().map(Value::to_string).collect())
    }
}

fn prefetch(controller: &Controller, declared: &Dict) -> Result<()> {
    let args = TextSources::bind(&mut Binder::new(Args::keywords(declared.clone())))?;
    for url in args.urls().filter(|url| source::is_on_controller(url)) {
        source::from_controller(controller, url, args.templating().as_ref())?;
    }
    Ok(())
}

/// Add each item of `text`, or each source, to the end of a file, unless it is somewhere in the file.
#[state(prefetch = prefetch)]
fn append(
    probe: &Probe,
    name: AbsPath,
    #[default(())] text: Value,
    #[default(false)] makedirs: bool,
    #[flatten] sources: TextSources,
    #[default(true)] ignore_whitespace: bool,
    #[default(true)] show_changes: bool,
) -> Result<Plan> {
    let file = TextFile::open_or_empty(&name.0)?;
    let chunks = sources.or_text(probe, &text)?;

    let words = WordIndex::new(&file.text);
    let plain = file.text.replace("\r\n", "\n");
    let whole_lines: HashSet<_> = plain.lines().collect();
    let is_there = |chunk: &str| {
        if ignore_whitespace {
            return words.has(chunk);
        }
        let written = text::split_lines(chunk).join("\n");
        if whole_lines.contains(written.as_str()) {
            return true;
        }
        let terminated = if chunk.ends_with('\n') { written + "\n" } else { written };
        // Salt takes the text for a pattern here.
        plain.contains(&terminated) || multiline(chunk).is_ok_and(|regex| matches!(regex.search(&plain), Ok(Some(_))))
    };
    let added: Vec<_> =
        chunks.iter().filter(|chunk| !is_there(chunk)).flat_map(|chunk| text::split_lines(chunk)).collect();

    let new = edit::terminated(&file.text) + &edit::joined(&added, &file.text);
    let diff = text::diff::unified_lines(&text::split_lines(&file.text), &text::split_lines(&new), ["", ""]).join("\n");
    let diff = if show_changes { text::shown(&diff) } else { HIDDEN.into() };
    let addition = (!added.is_empty()).then(|| Addition { comment: format!("Appended {} lines", added.len()), diff });
    plan_addition(probe, file, new, addition, makedirs)
}

/// Add each item of `text`, or each source, to the start of a file, unless it is somewhere in the file.
///
/// With `header`, it must be at the very start.
#[state(prefetch = prefetch)]
fn prepend(
    probe: &Probe,
    name: AbsPath,
    #[default(())] text: Value,
    #[default(false)] makedirs: bool,
    #[flatten] sources: TextSources,
    #[default(false)] header: bool,
    #[default(true)] show_changes: bool,
) -> Result<Plan> {
    let file = TextFile::open_or_empty(&name.0)?;
    let chunks = sources.or_text(probe, &text)?;

    let words = WordIndex::new(&file.text);
    let missing = chunks.iter().filter(|chunk| header || !words.has(chunk));
    let mut added: Vec<_> = missing.flat_map(|chunk| text::split_lines(chunk)).collect();
    if text::split_lines(&file.text).starts_with(&added) {
        added.clear();
    }

    let new = edit::joined(&added, &file.text) + &file.text;
    let diff = if show_changes { file.diff(&new) } else { HIDDEN.into() };
    let addition = (!added.is_empty()).then(|| Addition { comment: format!("Prepended {} lines", added.len()), diff });
    plan_addition(probe, file, new, addition, makedirs)
}

/// A missing file is created even where there is nothing to add.
fn plan_addition(
    probe: &Probe,
    file: TextFile,
    new: String,
    addition: Option<Addition>,
    makedirs: bool,
) -> Result<Plan> {
    file.check_stays_text(&new)?;
    let name = file.path.display();
    let is_new = files::stat(&file.path)?.is_none();

    let mut created = Report::new(format!("File {name} is set to be created"), dict! { "new" => &file.path });
    if let Some(addition) = addition.as_ref().filter(|_| is_new && probe.shows_new_files()) {
        created.extra.insert(NEW_FILES, dict! { &file.path => &addition.diff });
    }
    let done = match addition {
        Some(Addition { comment, diff }) => Report::new(comment, dict! { "diff" => diff }),
        None if is_new => Report::new(format!("Created empty file {name}"), created.changes.clone()),
        None => return Ok(Plan::settled(format!("File {name} is in correct state"))),
    };
    let forecast =
        if is_new { created } else { Report::new(format!("File {name} is set to be updated"), done.changes.clone()) };

    let lacks_folder = !makedirs && !files::parent(&file.path).is_dir();
    let obstacle = lacks_folder.then(|| format!("{name}: its folder does not exist; set makedirs to True"));
    let plan = step(forecast, done, move |host| {
        host.make_folders(files::parent(&file.path), Access::KEEP)?;
        file.save(host, &new, &BackupSuffix(None))
    });
    Ok(blocked_if(plan, obstacle))
}

/// Manage the text between two marker lines: `content`, then what was accumulated for the file, then the sources.
#[state(prefetch = prefetch)]
fn blockreplace(
    probe: &Probe,
    name: AbsPath,
    #[flatten] mut block: Block,
    #[flatten] sources: TextSources,
    #[default(".bak")] backup: BackupSuffix,
    #[default(true)] show_changes: bool,
    append_newline: Option<bool>,
    #[flatten] anchor: Anchor,
) -> Result<Plan> {
    let file = TextFile::open(&name.0, None)?;
    let id = probe.chunk().map(|chunk| chunk.id.as_str()).unwrap_or_default();
    for item in probe.memo::<Accumulators>().items_for(&name.0, id) {
        if !block.content.is_empty() {
            block.content.push('\n');
        }
        block.content += &item.to_string();
    }
    block.content.extend(sources.texts(probe)?);

    // A `source` that rendered to nothing is more likely a mistake than a wish for an empty block.
    let is_declared = |key: &str| probe.chunk().is_some_and(|chunk| chunk.args.contains_key(key));
    if block.content.is_empty()
        && !is_declared("content")
        && (is_declared("source") || is_declared("sources"))
        && sources.source.is_none()
        && sources.sources.is_empty()
    {
        fail!("no source is given, which would empty the block; if that is meant, set content to ''");
    }

    let new = block.apply(&file.text, &anchor, append_newline).map_err(|error| error.within(name.0.display()))?;
    Ok(plan_edit(file, new, backup, show_changes, "Changes would be made"))
}
