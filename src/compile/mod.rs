//! From SLS files to ordered chunks.
//!
//! `gather` renders files into [`High`] data, `extend` and `reverse` rewrite it, `low` splits it into one state a name,
//! `requisites` links those and `order` sorts them by their `graph`.
//!
//! All that it knows of the host comes through a [`CompileContext`].

mod compiled;
mod declaration;
mod extend;
mod finder;
mod gather;
mod graph;
mod high;
mod index;
mod low;
mod order;
mod requisites;
mod reverse;
mod state_top;
#[cfg(test)]
mod tests;

use std::fmt::Display;

use brine_wire::{CallError, Result};

pub use compiled::Ordered;
pub use high::High;
pub use low::Low;
pub use state_top::{Matches, top_matches};

use crate::config::settings::States;
use crate::matching::Subject;
use crate::render::RenderContext;

/// What compiling needs of the world around it.
pub trait CompileContext: RenderContext + Subject {
    fn settings(&self) -> &States;

    /// What `master_tops` gives the host.
    fn added_to_top(&self) -> Result<Matches>;
}

/// Every fault that one stage found, each with its place.
#[derive(Debug, Default)]
pub struct Errors(pub Vec<String>);

impl Errors {
    fn add(&mut self, place: impl Display, problem: impl Display) {
        self.0.push(format!("{place}: {problem}"));
    }

    /// For a message that names its own place.
    fn add_whole(&mut self, message: impl Display) {
        self.0.push(message.to_string());
    }

    /// `value`, if there was no fault.
    pub fn or<T>(self, value: T) -> Result<T, Self> {
        if self.0.is_empty() { Ok(value) } else { Err(self) }
    }
}

impl From<CallError> for Errors {
    fn from(error: CallError) -> Self {
        Self(vec![error.message])
    }
}
