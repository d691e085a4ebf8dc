//! What the `x509` states share: each decides on the content, and leaves the file to `file.managed`.

use std::path::PathBuf;

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, Binder, ErrorKind, Mode, Outcome, Param, Params, Result, Verdict, fail};

use crate::host::files::{self, AbsPath};
use crate::plan::{self, shapes::remark};
use crate::{Host, Plan, Probe, Report, registry};

/// The arguments that are passed on.
const FILE_ARGUMENTS: [&str; 13] = [
    "user",
    "group",
    "mode",
    "attrs",
    "makedirs",
    "dir_mode",
    "backup",
    "create",
    "follow_symlinks",
    "check_cmd",
    "tmp_dir",
    "tmp_ext",
    "selinux",
];

pub struct ManagedFile {
    path: PathBuf,
    arguments: Dict,
}

impl Params for ManagedFile {
    fn describe(params: &mut Vec<Param>) {
        Param::add::<AbsPath>(params, "name", None);
        for key in FILE_ARGUMENTS {
            Param::add::<Option<Value>>(params, key, None);
        }
    }

    fn bind(binder: &mut Binder) -> Result<Self> {
        let AbsPath(path) = binder.take_or("name", None)?;
        let mut arguments = dict! { "name" => &path, "show_changes" => false };
        for key in FILE_ARGUMENTS {
            if let Some(value) = binder.take_or::<Option<Value>>(key, None)? {
                arguments.insert(key, value);
            }
        }
        Ok(Self { path, arguments })
    }
}

/// Gets what the file holds, if there is one.
type Judge<'a> = &'a dyn Fn(&ManagedFile, Option<&[u8]>) -> Result<Content>;
type Make = Box<dyn FnOnce(&Host) -> Result<Vec<u8>>>;

/// What a state found wrong with the content, and how a real run gets a new one.
pub struct Content {
    pub changes: Dict,
    /// Whether the file had what the state manages.
    pub existed: bool,
    pub make: Make,
}

impl ManagedFile {
    pub fn with_default_mode(mut self, mode: &str) -> Self {
        if !self.arguments.flag("mode") {
            self.arguments.insert("mode", mode);
        }
        self
    }

    fn is_on(&self, key: &str) -> bool {
        self.arguments.get(key).is_none_or(Value::is_truthy)
    }

    /// `changes` for a file that is new, or whose content is of no use.
    pub fn whole(&self, change: &str) -> Dict {
        dict! { change => &self.path }
    }

    /// Without content it sees only to the owner and the mode.
    pub fn plan_file(&self, probe: &Probe, content: Option<Vec<u8>>) -> Result<Plan> {
        let mut arguments = self.arguments.clone();
        // Bytes that happen to be UTF-8 would be taken for text, and lose their carriage returns.
        match content.map(String::from_utf8) {
            Some(Ok(text)) if text.starts_with("-----") => arguments.insert("contents", text),
            Some(Ok(_)) => fail!("the encoded content cannot be told from text; use the encoding pem"),
            Some(Err(binary)) => arguments.insert("contents", Value::Bytes(binary.into_bytes())),
            None => arguments.insert("replace", false),
        };
        (registry::state("file", "managed")?.plan)(probe, Args::keywords(arguments))
    }

    /// `what` is for the comments.
    pub fn plan(self, probe: &Probe, what: &'static str, judge: Judge) -> Result<Plan> {
        let in_order = format!("The {what} is in the correct state");
        let (of_file, obstacle) = self.plan_file(probe, None)?.foreseen();
        let is_due = of_file.verdict != Verdict::Succeeded;
        let mut forecast = self.with_part(probe, remark(&in_order), of_file);
        if !self.is_on("create") && !self.path.is_file() {
            return Ok(Plan::reporting(forecast));
        }

        let replaces_link = self.path.is_symlink() && !self.is_on("follow_symlinks");
        let old = if replaces_link { None } else { files::read_if_present(&self.path)? };
        let Content { changes, existed, make } = match judge(&self, old.as_deref()) {
            Err(missing) if missing.kind == ErrorKind::Blocked => {
                let changes = if old.is_none() { self.whole("created") } else { Dict::new() };
                let forecast = Report::new(format!("The {what} may have to be created"), changes);
                return Ok(Plan::pending(forecast, |_, _| Ok(())).blocked(missing.message));
            }
            judged => judged?,
        };
        if changes.is_empty() && !is_due {
            return Ok(Plan::reporting(forecast));
        }

        let verb = if existed { "recreated" } else { "created" };
        if !changes.is_empty() {
            forecast.comment = format!("The {what} would have been {verb}");
        }
        forecast.changes = changes.clone();
        // As in Salt, a new owner or mode wakes no state that watches this one.
        let is_only_file = changes.is_empty();
        let plan = Plan::pending(forecast, move |host, report| {
            let content = if is_only_file { None } else { Some(make(host)?) };
            let of_file = plan::settle(self.plan_file(host, content)?, Mode::Apply, host);
            if of_file.verdict == Verdict::Failed {
                fail!("Could not {} file: {}", if existed { "update" } else { "create" }, of_file.comment);
            }
            let comment = if is_only_file { in_order } else { format!("The {what} has been {verb}") };
            *report = self.with_part(host, Report::new(comment, changes), of_file);
            Ok(())
        });
        let plan = plan.cosmetic(is_only_file);
        match obstacle {
            Some(obstacle) if obstacle.kind == ErrorKind::Blocked => Ok(plan.blocked(obstacle.message)),
            Some(obstacle) => Err(obstacle),
            None => Ok(plan),
        }
    }

    fn with_part(&self, probe: &Probe, mut report: Report, part: Outcome) -> Report {
        let id = probe.chunk().map(|chunk| &chunk.id);
        let low = dict! { "name" => &self.path, "state" => "file", "__id__" => id, "fun" => "managed" };
        let part = dict! {
            "name" => &self.path,
            "changes" => part.changes,
            "result" => part.verdict.as_result(),
            "comment" => part.comment,
            "low" => low,
        };
        report.extra.insert("sub_state_run", vec![Value::from(part)]);
        report
    }
}
