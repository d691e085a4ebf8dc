//! Keeps recursion over values bounded, since a list can hold itself or nest without limit.

use std::cell::RefCell;

use brine_data::MAX_DEPTH;

use super::Obj;
use crate::fault::{Result, fail};
use crate::limits;

/// What one comparison, printing or conversion has used of its limits.
#[derive(Default)]
pub struct Walk {
    depth: usize,
    visits: usize,
    bytes: usize,
}

impl Walk {
    /// Visits the `count` members of a container.
    pub fn descend<T>(&mut self, count: usize, visit: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        self.visits += count + 1;
        if self.depth >= MAX_DEPTH {
            fail!("lists and dicts nest more than {MAX_DEPTH} deep; does one hold itself?");
        }
        if self.visits > limits::VISITS {
            fail!("a value has more than {} parts", limits::VISITS);
        }
        self.depth += 1;
        let result = visit(self);
        self.depth -= 1;
        result
    }

    /// Counts text that is copied: one string can stand in a list many times.
    pub fn copy(&mut self, bytes: usize) -> Result<()> {
        self.bytes += bytes;
        if self.bytes > limits::OUTPUT {
            fail!("a value holds more than {} MiB of text", limits::OUTPUT >> 20);
        }
        Ok(())
    }
}

thread_local! {
    /// `Some` while a container is being dropped.
    static TO_DROP: RefCell<Option<Vec<Obj>>> = const { RefCell::new(None) };
}

/// Drops the members of a container without recursion.
pub fn release(members: impl Iterator<Item = Obj>) {
    let mut nested: Vec<_> = members.filter(|member| !matches!(member, Obj::Str(_) | Obj::Int(_))).collect();
    if nested.is_empty() {
        return;
    }
    let outermost = TO_DROP.with_borrow_mut(|queue| {
        let outermost = queue.is_none();
        queue.get_or_insert_default().append(&mut nested);
        outermost
    });
    // A container that is dropped within this loop only adds its members to the queue.
    if outermost {
        while let Some(next) = TO_DROP.with_borrow_mut(|queue| queue.as_mut()?.pop()) {
            drop(next);
        }
        TO_DROP.set(None);
    }
}
