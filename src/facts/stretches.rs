//! The reads that templates have made of a host one after another, with no change between them.

use brine_wire::Read;
use serde::{Deserialize, Serialize};

const MOST_STRETCHES: usize = 100;
/// Also the most that a host is asked at a time.
pub const MOST_READS: usize = 1000;

/// The newest last.
#[derive(Clone, Default, Serialize, Deserialize)]
pub struct Stretches(Vec<Vec<Read>>);

impl Stretches {
    /// It takes the place of one that began with the same read.
    pub fn add(&mut self, stretch: Vec<Read>) {
        self.0.retain(|earlier| earlier.first() != stretch.first());
        if stretch.len() > 1 {
            self.0.push(stretch);
        }
        self.0.drain(..self.0.len().saturating_sub(MOST_STRETCHES));
    }

    /// What came after this read when it was last made.
    pub fn after(&self, read: &Read) -> Vec<Read> {
        let rest_of = |stretch: &Vec<Read>| {
            let position = stretch.iter().position(|made| made == read)?;
            Some(stretch[position + 1..].to_vec())
        };
        self.0.iter().rev().find_map(rest_of).unwrap_or_default()
    }
}
