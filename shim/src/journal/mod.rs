//! What a host remembers of its runs, written before each change: how to undo it, and the reactions that it earns.
//!
//! | | |
//! | --- | --- |
//! | `store`, `log`, `record` | The folder, the file of one run, and what that holds |
//! | `recorder` | Writes a run's file as its states act |
//! | `reversal` | How a state offers to undo what is no file |
//! | `debts` | Reactions that are owed |
//! | `history`, `undo` | Reads a run's file; reverses the run |
//! | `guard` | Undoes a run with no controller |
//! | `plan_key` | Seals saved plans |

pub mod debts;
mod guard;
mod history;
mod log;
mod plan_key;
mod record;
mod recorder;
pub mod reversal;
pub mod store;
mod undo;

pub use guard::{WATCH, confirm, watch};
pub use history::History;
pub use log::RunLog;
pub use plan_key::plan_key;
pub use record::{Label, Watcher};
pub use recorder::{Entry, Journal};
pub use store::wipe;
pub use undo::undo;
