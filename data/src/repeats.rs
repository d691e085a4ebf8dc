//! Keeps what was made from a text, once that text has come a second time.

use std::collections::{HashMap, HashSet};
use std::hash::BuildHasher;

use foldhash::fast::RandomState;
use parking_lot::Mutex;

/// The texts that came only once are forgotten whenever there are this many.
const MOST_SIGHTINGS: usize = 100_000;

/// Many hosts bring the same texts. Of one that comes only once, just its hash is kept.
pub struct Repeats<T>(Mutex<State<T>>);

struct State<T> {
    kept: HashMap<String, T, RandomState>,
    /// Hashes of texts.
    sightings: HashSet<u64, RandomState>,
    /// In bytes.
    room: usize,
}

pub enum Sighting<T> {
    First,
    /// With what is kept for the text.
    Repeat(Option<T>),
}

impl<T: Clone> Repeats<T> {
    /// Nothing more is kept once the texts and the sizes that are given with them add up to `room` bytes.
    pub fn with_room(room: usize) -> Self {
        Self(Mutex::new(State { kept: HashMap::default(), sightings: HashSet::default(), room }))
    }

    pub fn sight(&self, text: &str) -> Sighting<T> {
        let mut state = self.0.lock();
        if let Some(kept) = state.kept.get(text) {
            return Sighting::Repeat(Some(kept.clone()));
        }
        if state.sightings.len() >= MOST_SIGHTINGS {
            state.sightings.clear();
        }
        let hash = state.kept.hasher().hash_one(text);
        if state.sightings.insert(hash) { Sighting::First } else { Sighting::Repeat(None) }
    }

    /// `change` gets what is kept so far, and gives what takes its place.
    pub fn keep(&self, text: &str, size: usize, change: impl FnOnce(Option<&T>) -> Option<T>) {
        let mut state = self.0.lock();
        if let Some(room) = state.room.checked_sub(text.len() + size)
            && let Some(made) = change(state.kept.get(text))
        {
            state.room = room;
            state.kept.insert(text.into(), made);
        }
    }

    /// For data that is read from the text alone.
    pub fn parsed<E>(&self, text: &str, parse: impl FnOnce() -> Result<T, E>) -> Result<T, E> {
        /// How many bytes of memory a byte of YAML takes, roughly.
        const GROWTH: usize = 20;
        match self.sight(text) {
            Sighting::First => parse(),
            Sighting::Repeat(Some(kept)) => Ok(kept),
            Sighting::Repeat(None) => {
                let made = parse()?;
                self.keep(text, GROWTH * text.len(), |earlier| earlier.is_none().then(|| made.clone()));
                Ok(made)
            }
        }
    }
}
