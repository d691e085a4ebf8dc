//! A compiled state run, and its results.

use brine_data::{Dict, Value, dict};
use serde::{Deserialize, Serialize};

use crate::{Answer, Checkpoint, Digest, JournalSetup};

/// How Salt writes a time as a job id, for `strftime`.
pub const JID_FORMAT: &str = "%Y%m%d%H%M%S%6f";

/// Everything that a host needs for a run, in one message.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct StateRun {
    /// In run order: a chunk's requisites come before it, except through `prereq` and `listen`.
    pub chunks: Vec<Chunk>,
    /// Each once, however many chunks have it: a thousand states may require one SLS of a thousand.
    pub requisites: Vec<Requisite>,
    pub mode: Mode,
    /// No state is called, and each succeeds.
    pub mock: bool,
    pub failhard: bool,
    /// How many parallel states may run at a time.
    pub max_parallel: Option<usize>,
    /// A state or a template of another run on this host started it.
    pub is_nested: bool,
    pub concurrency: Concurrency,
    /// In the order in which the run will want them.
    pub prefetched: Vec<Prefetched>,
    /// `None` where the host keeps no journal.
    pub journal: Option<JournalSetup>,
    /// Where to go on after a reboot.
    pub resume: Option<Checkpoint>,
    /// A dry run also gives what each new file would hold, under [`NEW_FILES`].
    pub shows_new_files: bool,
    /// The operator sees its commands' lines, and each state as it ends.
    pub is_live: bool,
}

/// The key of a result that has a diff for each new file, by its path.
pub const NEW_FILES: &str = "__new_files__";

/// The answer to a question that states are expected to ask.
#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Prefetched {
    /// See [`crate::Question::key`].
    pub key: Digest,
    pub answer: Answer,
    /// The positions of those states.
    pub askers: Vec<usize>,
    /// It holds whatever the run does to grains and pillar.
    pub is_lasting: bool,
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Mode {
    Apply,
    #[default]
    Test,
}

/// What to do where another run holds the host's lock.
#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Concurrency {
    #[default]
    Refuse,
    Queue,
    Overlap,
}

/// One state function with one name.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Chunk {
    pub module: String,
    pub function: String,
    pub id: String,
    /// Empty for a state given on the command line.
    pub sls: String,
    pub saltenv: String,
    /// `name`, the state's arguments, and the options that any state takes, such as `unless`.
    pub args: Dict,
    /// Positions in [`StateRun::requisites`].
    pub requisites: Vec<usize>,
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct Requisite {
    pub kind: RequisiteKind,
    /// Positions in [`StateRun::chunks`].
    pub targets: Vec<usize>,
}

#[derive(Clone, Copy, Debug, PartialEq, Eq, Hash, Serialize, Deserialize)]
pub enum RequisiteKind {
    Require,
    RequireAny,
    Watch,
    WatchAny,
    Onchanges,
    OnchangesAny,
    Onfail,
    OnfailAny,
    OnfailAll,
    /// Run only if the target, which comes later, is about to change.
    Prereq,
    /// The reverse of `Prereq`, which the compiler adds.
    Prerequired,
    Listen,
}

impl RequisiteKind {
    /// Those that a state can declare, each with its keyword. Salt links them in this order, which breaks ties in a run.
    pub const WRITTEN: [(&str, Self); 11] = [
        ("require", Self::Require),
        ("require_any", Self::RequireAny),
        ("watch", Self::Watch),
        ("watch_any", Self::WatchAny),
        ("prereq", Self::Prereq),
        ("onfail", Self::Onfail),
        ("onfail_any", Self::OnfailAny),
        ("onfail_all", Self::OnfailAll),
        ("onchanges", Self::Onchanges),
        ("onchanges_any", Self::OnchangesAny),
        ("listen", Self::Listen),
    ];
}

/// What `no_log` shows in place of a value.
pub const MASK: &str = "**********";

impl Chunk {
    pub fn name(&self) -> &Value {
        self.args.get("name").unwrap_or(&Value::None)
    }

    /// `file.managed`.
    pub fn state(&self) -> String {
        format!("{}.{}", self.module, self.function)
    }

    /// The key of its result.
    pub fn tag(&self) -> String {
        format!("{}_|-{}_|-{}_|-{}", self.module, self.id, self.name(), self.function)
    }

    /// Where its `salt://` URLs point. Old trees write `env` for `saltenv`.
    pub fn source_saltenv(&self) -> &str {
        let older = self.args.get_str("env").filter(|env| !env.is_empty());
        self.args.get_str("saltenv").or(older).unwrap_or(&self.saltenv)
    }

    /// Whether its name is kept out of its result. One that is also the ID is shown in any case.
    pub fn hides_name(&self) -> bool {
        self.args.flag("no_log") && *self.name() != *self.id.as_str()
    }
}

#[derive(Clone, Copy, Debug, Default, PartialEq, Eq, Serialize, Deserialize)]
pub enum Verdict {
    #[default]
    Succeeded,
    /// It would act, in test mode.
    Pending,
    Failed,
}

impl Verdict {
    /// Salt's `result`.
    pub fn as_result(self) -> Option<bool> {
        match self {
            Self::Succeeded => Some(true),
            Self::Pending => None,
            Self::Failed => Some(false),
        }
    }
}

/// What a state function reports.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Outcome {
    pub verdict: Verdict,
    pub changes: Dict,
    pub comment: String,
    pub warnings: Vec<String>,
    /// Further keys of the result, such as `skip_watch`.
    pub extra: Dict,
}

impl Outcome {
    pub fn new(verdict: Verdict, comment: impl ToString) -> Self {
        Self { verdict, comment: comment.to_string(), ..Self::default() }
    }

    /// Whether it changed something, or would.
    pub fn has_effect(&self) -> bool {
        !self.changes.is_empty() || self.verdict == Verdict::Pending
    }
}

/// What requisites need to know of an outcome.
#[derive(Clone, Copy, Debug, PartialEq, Eq, Serialize, Deserialize)]
pub struct Summary {
    pub verdict: Verdict,
    pub has_effect: bool,
}

impl From<&Outcome> for Summary {
    fn from(outcome: &Outcome) -> Self {
        // `skip_req` marks changes that are reported, but must wake no other state.
        Self { verdict: outcome.verdict, has_effect: outcome.has_effect() && !outcome.extra.flag("skip_req") }
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub struct StateResult {
    pub tag: String,
    pub id: String,
    pub name: Value,
    pub sls: String,
    pub outcome: Outcome,
    /// Its place among the states as they started; parallel ones finish in any order.
    pub run_number: usize,
    /// The host's time of day.
    pub start_time: String,
    pub duration_ms: f64,
}

impl StateResult {
    /// The mapping that Salt returns for a state.
    pub fn into_dict(self) -> Dict {
        let Outcome { verdict, changes, comment, warnings, extra } = self.outcome;
        let mut dict = dict! {
            "name" => self.name,
            "changes" => changes,
            "result" => verdict.as_result(),
            "comment" => comment,
            "__sls__" => Some(self.sls).filter(|sls| !sls.is_empty()),
            "__run_num__" => self.run_number,
            "start_time" => self.start_time,
            "duration" => self.duration_ms,
            "__id__" => self.id,
        };
        if !warnings.is_empty() {
            dict.insert("warnings", warnings);
        }
        for (key, value) in extra {
            dict.entry(key).or_insert(value);
        }
        dict
    }
}

/// The `module.function` of a [`Chunk::tag`].
pub fn function_of_tag(tag: &str) -> String {
    format!("{}.{}", tag.split("_|-").next().unwrap_or_default(), tag.rsplit("_|-").next().unwrap_or_default())
}
