//! The messages between the controller and a shim. Both sides ask, concurrently, and match replies by id.

use std::collections::BTreeMap;
use std::fmt;
use std::time::Duration;

use brine_data::{Dict, Value};
use serde::{Deserialize, Serialize};

use crate::{Args, Blob, Boot, Checkpoint, Digest, Fate, PythonKind, PythonSetup, Result, StateResult, StateRun};
use crate::{Mode, PythonModule, PythonPackage, Template, Token, Tree, Undo, Upload, frame};

#[derive(Debug, Serialize, Deserialize)]
pub enum ToShim {
    /// The first message.
    Identity(Identity),
    /// The first message instead, to go on with the conversation of a shim whose connection was lost.
    /// Neither it nor [`FromShim::Attached`] is counted; see [`crate::backlog`].
    Attach {
        lifeline: Lifeline,
        received: u64,
    },
    /// How many frames have arrived. During a run it also shows that the controller is there.
    Received(u64),
    Request {
        id: u64,
        request: Request,
        /// What `--run-timeout` leaves.
        time_left: Option<Duration>,
        /// The request goes on if the connection is lost.
        lifeline: Option<Lifeline>,
    },
    Answer {
        id: u64,
        answer: Result<Answer>,
    },
    /// Send the grains, unless that is done already.
    WantGrains,
    /// Let each running state finish, and start no other.
    Interrupt,
}

/// The name under which a new connection finds a conversation.
pub type Lifeline = Token;

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Identity {
    /// The roster id.
    pub id: String,
    /// Grains from the roster and the config, which win over detected ones.
    pub grains: Dict,
    /// Where grains are stored, if not in `/etc/salt/grains`.
    pub grains_file: Option<String>,
    /// The roster's `set_path`; `$PATH` in it stands for the host's own.
    pub path: Option<String>,
    /// The roster's `cmd_umask`.
    pub umask: Option<u32>,
    pub python: PythonSetup,
    /// Cached files are removed when the shim ends.
    pub wipe: bool,
    /// Who runs the command, and its jid, for the host's log and its lock.
    pub operator: String,
}

#[derive(Debug, Serialize, Deserialize)]
pub enum Request {
    /// `saltenv` is where a `salt://` URL points unless it says otherwise.
    Call { function: String, args: Args, saltenv: String, oversight: Oversight },
    /// Gives a list with an item for each, as far as it gets: a list of its value, or None where it failed.
    Reads { wanted: Read, guesses: Vec<Read> },
    /// Its results come as [`FromShim::Finished`]; the reply only ends it, and says whether the host
    /// waits for [`Self::Confirm`].
    Run(Box<StateRun>),
    /// Its results come as those of a run do.
    Undo(Undo),
    /// Send [`FromShim::Fate`]. With `keep`, this is a new login, and the host may stop guarding the run.
    Confirm { run: Token, keep: bool },
    /// Reply once the init system has started all that it starts at boot.
    AwaitStartup,
    /// Look up the deferred grains, send them all, and then reply.
    CompleteGrains,
    /// Run `_grains`, send all grains, and then reply.
    PythonGrains,
    /// Gives the custom functions of these modules, each with its signature and documentation.
    DescribePython { kind: PythonKind, modules: Vec<String> },
    /// Gives the same for one function, or else why Python does not have it.
    FindPython { kind: PythonKind, name: String },
    /// Gives the bytes of the key that seals the host's part of a plan, or None.
    PlanKey { may_make: bool },
    /// Gives the path on the host.
    Upload(Upload),
}

/// A call of a function that has the trait `read_ahead`.
#[derive(Clone, Debug, PartialEq, Serialize, Deserialize)]
pub struct Read {
    pub function: String,
    pub args: Args,
    pub saltenv: String,
}

impl Read {
    pub fn key(&self) -> Option<Digest> {
        frame::digest(self)
    }
}

/// What is shown and kept of a call. Nothing is of one that a template or the mine makes.
#[derive(Clone, Copy, Debug, Default, Serialize, Deserialize)]
pub struct Oversight {
    /// Its commands send [`FromShim::Output`].
    pub is_live: bool,
    /// It may change the host, whose log therefore names it.
    pub is_logged: bool,
}

impl Request {
    /// Whether it changes the host in steps, and so must not stop halfway for the loss of a connection.
    pub fn outlives_connection(&self) -> bool {
        match self {
            Self::Run(run) => run.mode == Mode::Apply,
            Self::Undo(undo) => undo.mode == Mode::Apply,
            _ => false,
        }
    }
}

#[derive(Debug, Serialize, Deserialize)]
pub enum FromShim {
    /// The first message.
    Hello(Boot),
    /// The answer to [`ToShim::Attach`]: how many frames had arrived, or `None` if there is no such conversation.
    Attached(Option<u64>),
    /// How many frames have arrived.
    Received(u64),
    /// Sent when either side first needs them, and whenever they change.
    Grains(Grains),
    Reply {
        id: u64,
        reply: Result<Returned>,
    },
    /// `within` is the request that gave rise to it.
    Question {
        id: u64,
        within: u64,
        question: Question,
    },
    Started {
        run: u64,
        id: String,
    },
    Finished {
        run: u64,
        result: StateResult,
    },
    /// The run has stopped for a reboot. Its reply follows.
    Paused {
        run: u64,
        checkpoint: Box<Checkpoint>,
    },
    Fate {
        within: u64,
        fate: Fate,
    },
    Log {
        level: Level,
        message: String,
    },
    /// Whole lines that a command has printed, and how many before them were left out.
    Output {
        lines: String,
        skipped: usize,
    },
}

#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Grains {
    pub known: Dict,
    /// Names of grains that need a slow lookup, which is made only when one is read.
    pub deferred: Vec<String>,
}

#[derive(Clone, Copy, Debug, Serialize, Deserialize)]
pub enum Level {
    Debug,
    Info,
    Warning,
    Error,
}

/// A function's answer. A retcode other than 0 sets the exit status, and is no error in a template.
#[derive(Clone, Debug, Default, Serialize, Deserialize)]
pub struct Returned {
    pub value: Value,
    pub retcode: i32,
}

impl Returned {
    pub fn with_retcode(value: impl Into<Value>, retcode: i32) -> Self {
        Self { value: value.into(), retcode }
    }
}

impl<T: Into<Value>> From<T> for Returned {
    fn from(value: T) -> Self {
        Self::with_retcode(value, 0)
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Question {
    /// A function that the controller answers, such as `pillar.get`. Gives [`Answer::Returned`] or
    /// [`Answer::Renewed`].
    Call { function: String, args: Args },
    /// A `salt://` file. Gives [`Answer::Blob`] or [`Answer::Absent`].
    Find { url: String, saltenv: String },
    /// A `salt://` folder. Gives [`Answer::Tree`] or [`Answer::Absent`].
    List { url: String, saltenv: String },
    /// Gives [`Answer::Blob`].
    Render(Template),
    /// Part of a blob that was offered to this host. Gives [`Answer::Bytes`].
    Read { digest: Digest, offset: u64, length: u32 },
    /// The site's own Python. Gives [`Answer::Returned`], with each file's bytes by its path.
    Python,
    /// The modules of one kind that `python_packages` lends. Gives [`Answer::Modules`].
    Lenders(PythonKind),
    /// All that `python_packages` offers for import, with these described. Gives [`Answer::Packages`].
    Packages(Vec<String>),
    /// One of those. Gives [`Answer::Bytes`]: a gzipped frame, with each file's bytes by its path.
    PackageFiles(String),
    /// Whether the controller would carry this run across a reboot. Gives [`Answer::Done`].
    MayReboot,
    /// Part of a host's file, for `cp.push`; the controller chooses the folder. Gives [`Answer::Done`].
    Push {
        path: String,
        offset: u64,
        #[serde(with = "serde_bytes")]
        bytes: Vec<u8>,
        last: bool,
    },
}

impl Question {
    /// The most that one `Read` or `Push` carries.
    pub const MAX_PART: u32 = 1 << 20;

    /// Equal for equal questions, on both sides.
    pub fn key(&self) -> Option<Digest> {
        frame::digest(self)
    }
}

/// For the log, so without arguments, URLs or text, which may be secrets.
impl fmt::Display for Question {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(match self {
            Self::Call { function, .. } => function,
            Self::Find { .. } => "a file",
            Self::List { .. } => "a folder",
            Self::Render(_) => "a render",
            Self::Read { .. } => "a part of a file",
            Self::Python | Self::Lenders(_) | Self::Packages(_) | Self::PackageFiles(_) => "Python code",
            Self::MayReboot => "leave to reboot",
            Self::Push { .. } => "room for a part of a file",
        })
    }
}

#[derive(Clone, Debug, Serialize, Deserialize)]
pub enum Answer {
    Returned(Returned),
    /// What came of a call that outdated all earlier answers, whether it succeeded or not.
    Renewed(Result<Returned>),
    Blob(Blob),
    Tree(Tree),
    Bytes(#[serde(with = "serde_bytes")] Vec<u8>),
    Modules(Vec<PythonModule>),
    Packages(BTreeMap<String, Option<PythonPackage>>),
    Absent,
    Done,
}
