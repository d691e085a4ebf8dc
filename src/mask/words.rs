//! A set of texts to search for. Each host's pillar may add to it between two searches, so it needs no building.

use std::collections::{BTreeSet, HashMap, HashSet};
use std::ops::Range;

/// In bytes. To mask a shorter text would spoil all others, and show by its places what it is.
const SHORTEST: usize = 3;
/// A shorter one is masked only where it is a whole word.
pub const DISTINCT: usize = 6;

#[derive(Default)]
pub struct Words {
    all: HashSet<Box<str>>,
    /// The lengths of those that start with the same bytes.
    lengths: HashMap<[u8; SHORTEST], BTreeSet<usize>>,
    /// For each pair of bytes, whether any starts with it. It spares most places of a text the map.
    starts: Vec<bool>,
    longest_line: usize,
}

impl Words {
    pub fn is_empty(&self) -> bool {
        self.all.is_empty()
    }

    pub fn has(&self, word: &str) -> bool {
        self.all.contains(word)
    }

    pub fn longest_line(&self) -> usize {
        self.longest_line
    }

    pub fn extend(&mut self, words: Vec<String>) {
        for word in words {
            let Some(start) = word.as_bytes().first_chunk::<SHORTEST>() else { continue };
            self.starts.resize(1 << 16, false);
            self.starts[pair(start)] = true;
            self.lengths.entry(*start).or_default().insert(word.len());
            if !word.contains('\n') {
                self.longest_line = self.longest_line.max(word.len());
            }
            self.all.insert(word.into());
        }
    }

    /// The longest at each place.
    pub fn find_in(&self, text: &str) -> Vec<Range<usize>> {
        let mut found = Vec::new();
        for (start, bytes) in text.as_bytes().array_windows().enumerate() {
            if !self.starts.get(pair(bytes)).is_some_and(|is_start| *is_start) {
                continue;
            }
            let mut candidates =
                self.lengths.get(bytes).into_iter().flatten().rev().map(|length| start..start + length);
            found.extend(candidates.find(|range| self.stands_at(text, range)));
        }
        found
    }

    fn stands_at(&self, text: &str, range: &Range<usize>) -> bool {
        let is_whole_word = || {
            !text[..range.start].ends_with(char::is_alphanumeric)
                && !text[range.end..].starts_with(char::is_alphanumeric)
        };
        text.get(range.clone()).is_some_and(|word| self.has(word)) && (range.len() >= DISTINCT || is_whole_word())
    }
}

fn pair([first, second, ..]: &[u8; SHORTEST]) -> usize {
    u16::from_be_bytes([*first, *second]).into()
}
