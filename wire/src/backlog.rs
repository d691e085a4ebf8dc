//! What lets a conversation go on over a new connection.
//!
//! Each side counts the frames that it receives, and keeps those that it sends until the other side confirms them.
//! After a reconnection the two exchange their counts, and each sends again what the other lacks.

use std::collections::VecDeque;
use std::sync::Arc;

/// After this many bytes, the receiver tells its count, so that the sender can forget them.
pub const CONFIRM_AFTER_BYTES: u64 = 1 << 20;

pub type Frame = Arc<Vec<u8>>;

/// The frames that the other side may not have. A frame's *number* is how many came before it.
#[derive(Default)]
pub struct Backlog {
    /// The number of the oldest one here.
    first: u64,
    frames: VecDeque<Frame>,
    bytes: usize,
}

impl Backlog {
    pub fn starting_at(first: u64) -> Self {
        Self { first, ..Self::default() }
    }

    pub fn first(&self) -> u64 {
        self.first
    }

    /// The number that the next frame gets.
    pub fn end(&self) -> u64 {
        self.first + self.frames.len() as u64
    }

    pub fn bytes(&self) -> usize {
        self.bytes
    }

    pub fn push(&mut self, frame: Frame) {
        self.bytes += frame.len();
        self.frames.push_back(frame);
    }

    /// Puts another frame in the place of one that should not be sent again.
    pub fn replace(&mut self, number: u64, frame: Frame) {
        let index = number.checked_sub(self.first).and_then(|index| usize::try_from(index).ok());
        if let Some(old) = index.and_then(|index| self.frames.get_mut(index)) {
            self.bytes = self.bytes - old.len() + frame.len();
            *old = frame;
        }
    }

    /// The other side has `count` frames.
    pub fn confirm(&mut self, count: u64) {
        while self.first < count && self.forget_oldest() {}
    }

    /// For a side that never confirms. The conversation then cannot go on over a new connection.
    pub fn limit(&mut self, most_bytes: usize) {
        while self.bytes > most_bytes && self.forget_oldest() {}
    }

    /// What a side that has `count` frames lacks. `None` if some of that is forgotten, or the count is impossible.
    pub fn after(&self, count: u64) -> Option<Vec<Frame>> {
        let known = usize::try_from(count.checked_sub(self.first)?).ok()?;
        (known <= self.frames.len()).then(|| self.frames.range(known..).cloned().collect())
    }

    fn forget_oldest(&mut self) -> bool {
        let Some(oldest) = self.frames.pop_front() else { return false };
        self.bytes -= oldest.len();
        self.first += 1;
        true
    }
}
