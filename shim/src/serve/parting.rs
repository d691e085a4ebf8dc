//! The end of a run that the controller has missed, on disk, so that the shim need not stay for it.
//!
//! Only the command that started the run can ask for it, so the file never meets another version of brine.

use std::io;

use brine_wire::backlog::Backlog;
use brine_wire::{FromShim, Lifeline, frame};

use super::link::Unconfirmed;
use crate::journal::store;

pub fn store(lifeline: Lifeline, unconfirmed: &Unconfirmed) -> io::Result<()> {
    let mut bytes = frame::encode(&(unconfirmed.received, unconfirmed.first)).map_err(io::Error::other)?;
    for frame in &unconfirmed.frames {
        bytes.extend(frame.iter());
    }
    store::leave_results(lifeline, &bytes)
}

pub fn discard(lifeline: Lifeline) {
    let _ = store::take_results(lifeline);
}

/// All to send to a controller that has `received` frames.
pub fn take(lifeline: Lifeline, received: u64) -> Option<Vec<u8>> {
    let bytes = store::take_results(lifeline).ok()?;
    let mut rest = bytes.as_slice();
    let (own_count, first): (u64, u64) = frame::read(&mut rest).ok()??;
    let mut backlog = Backlog::starting_at(first);
    while let Some(header) = rest.first_chunk() {
        let (whole, after) = rest.split_at_checked(frame::HEADER_LENGTH + frame::body_length(*header).ok()?)?;
        backlog.push(whole.to_vec().into());
        rest = after;
    }

    let mut frames = frame::encode(&FromShim::Attached(Some(own_count))).ok()?;
    for frame in backlog.after(received)? {
        frames.extend(frame.iter());
    }
    Some(frames)
}
