//! What the controller and the shim share: messages, their framing, and how a call binds its arguments.

mod args;
pub mod backlog;
mod bind;
mod definition;
pub mod dry_run;
mod error;
mod files;
pub mod frame;
mod journal;
pub mod lines;
mod message;
mod python;
mod reboot;
mod run;
mod signature;

pub use args::{Args, spelt_word, typed_word};
pub use bind::{Binder, Consent, FromArg, Kwargs, Params, Varargs};
pub use definition::{Contends, Function, Lookup, Module, ModuleTraits, Traits};
pub use error::{CallError, Context, ErrorKind, Result};
pub use files::{Blob, Digest, Template, TemplateSource, Tree, Upload, Uploaded};
pub use journal::{Fate, JournalSetup, Token, Undo};
pub use message::{
    Answer, FromShim, Grains, Identity, Level, Lifeline, Oversight, Question, Read, Request, Returned, ToShim,
};
pub use python::{OnController, PythonKind, PythonModule, PythonPackage, PythonSetup};
pub use reboot::{Boot, Checkpoint, Progress};
pub use run::{Chunk, Concurrency, JID_FORMAT, MASK, Mode, NEW_FILES, Outcome, Prefetched, Requisite, RequisiteKind};
pub use run::{StateResult, StateRun, Summary, Verdict, function_of_tag};
pub use signature::{Param, ParamKind, STATE_KEYWORDS, Signature};

/// The line that the shim prints once, after which its output holds only frames.
pub const READY_MARKER: &str = "brine-shim: ready";
