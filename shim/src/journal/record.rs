//! What the log of a run holds. These types are a stored format: a change to any needs a new version in `log`.
//!
//! A record's *place* is its offset in the log, by which later records refer to it.

use std::time::Duration;

use brine_wire::{Chunk, Digest, Outcome, Token};
use serde::{Deserialize, Serialize};

use super::reversal::Offer;
use crate::host::files::{Extent, Snapshot};

pub type Place = u64;

#[derive(Serialize, Deserialize)]
pub enum Record {
    /// The first record, and the first again after a reboot.
    Began(Header),
    /// The states that have one requisite.
    Watchers(Vec<Watcher>),
    /// A state is about to act. `watchers` are the places of the requisites that name it.
    Turn {
        state: Label,
        is_undoable: bool,
        watchers: Vec<Place>,
    },
    /// What is at a path that is about to change. `length` bytes of content follow the record.
    Before {
        turn: Place,
        path: String,
        extent: Extent,
        snapshot: Snapshot,
        length: u64,
    },
    /// The same, where an earlier record already tells what to restore.
    Again {
        turn: Place,
        path: String,
    },
    /// What the run has left at a path, so far.
    After {
        path: String,
        snapshot: Snapshot,
    },
    /// Something that the journal does not follow has written to the path during the run.
    Disturbed {
        path: String,
    },
    /// What was at `from` is about to be at `to`, which is then its only copy unless the log has kept it.
    Moved {
        from: String,
        to: String,
        is_kept: bool,
    },
    Offered {
        turn: Place,
        offer: Offer,
    },
    /// A change that cannot be undone, with the reason.
    Lost {
        turn: Place,
        reason: String,
    },
    /// The state changed nothing after all.
    Quiet {
        turn: Place,
    },
    Ended,
    /// The run was killed, and changed nothing after this time, in seconds since 1970.
    Stopped(i64),
    /// An undo is about to reverse the record at this place, and then has.
    Reversing(Place),
    Reversed(Place),
    /// An undo has carried out the reaction with this subject.
    Reacted(String),
    Undone,
    /// What an undo with no controller would have reported.
    Reported(Vec<(Label, Outcome)>),
}

#[derive(Clone, Serialize, Deserialize)]
pub struct Header {
    pub jid: String,
    pub token: Token,
    /// The roster id.
    pub id: String,
    /// In seconds since 1970.
    pub time: i64,
    pub guard: Option<Duration>,
    pub undo_on_failure: bool,
}

/// A state, as the journal knows it.
#[derive(Clone, Serialize, Deserialize)]
pub struct Label {
    pub module: String,
    pub id: String,
    /// The ID again, where the name may hold a secret.
    pub name: String,
    pub sls: String,
    /// Tells it from every other state, from one run to the next.
    pub key: String,
    /// It has `no_log`.
    pub is_secret: bool,
}

impl Label {
    /// The name of a command, a package or an account is kept out of the journal, as it may hold a secret.
    pub fn of(chunk: &Chunk, with_name: bool) -> Self {
        let is_secret = chunk.args.flag("no_log");
        let name = chunk.name().to_string();
        // That of a cron job is a command line too.
        let is_shown = with_name && !is_secret && !name.contains(char::is_whitespace);
        Self {
            module: chunk.module.clone(),
            id: chunk.id.clone(),
            name: if is_shown { name } else { chunk.id.clone() },
            sls: chunk.sls.clone(),
            key: Self::key_of(chunk),
            is_secret,
        }
    }

    pub fn key_of(chunk: &Chunk) -> String {
        format!("{:.32}", Digest::of(chunk.tag().as_bytes()).to_string())
    }
}

/// A state that reacts to the changes of others.
#[derive(Clone, Serialize, Deserialize)]
pub struct Watcher {
    pub state: Label,
    /// The name of its debt.
    pub debt: String,
    /// How it reacts to an undo, if it can.
    pub offer: Option<Offer>,
}
