//! The `loop` variable, which also drives its loop.

use std::collections::VecDeque;
use std::sync::{Arc, OnceLock};

use minijinja::{State, Value};
use parking_lot::Mutex;

use super::{Builtin, Call, Run, Thing};
use crate::fault::{Result, entered, fail, fault};
use crate::object::{Kind, Obj, Seq};

pub struct Loop {
    /// A list is read as it is at each turn, so the loop sees what its body appends.
    source: Arc<Seq>,
    depth: usize,
    /// The macro of `for ... if`.
    pub filter: OnceLock<Value>,
    /// The macro that runs a recursive loop.
    pub body: OnceLock<Value>,
    progress: Mutex<Progress>,
}

struct Progress {
    /// The next item of the source.
    position: usize,
    /// Items that were read early, for `last` or `length`.
    ahead: VecDeque<Obj>,
    turns: usize,
    /// The previous item, the current one, and the last arguments of `changed`. In a list, to be dropped as one.
    recent: Arc<Seq>,
    /// A `break` or `continue` is on its way out of the scopes of this turn.
    jumping: bool,
    /// That jump was a `break`.
    broken: bool,
}

const PREVIOUS: usize = 0;
const CURRENT: usize = 1;
const CHANGED: usize = 2;

pub const METHODS: &[(&str, Builtin)] = &[("cycle", cycle), ("changed", changed)];

fn cycle(mut call: Call<'_, '_, '_>) -> Result {
    let [this] = call.take(["loop"])?;
    let choices = call.rest()?;
    let turn = Loop::of(&this)?.progress.lock().turns.saturating_sub(1);
    choices.get(turn % choices.len().max(1)).cloned().ok_or_else(|| fault("there is nothing to cycle through"))
}

fn changed(mut call: Call<'_, '_, '_>) -> Result {
    let [this] = call.take(["loop"])?;
    let values = Kind::Tuple.of(call.rest()?);
    let before = Loop::of(&this)?.remember(CHANGED, values.clone())?;
    Ok((!before.equals(&values)?).into())
}

impl Loop {
    pub fn over(items: &Obj, depth: usize) -> Result<Self> {
        let source = items.to_seq()?;
        let recent = Seq::new(Kind::List, vec![Obj::None; 3]);
        let progress =
            Progress { position: 0, ahead: VecDeque::new(), turns: 0, recent, jumping: false, broken: false };
        Ok(Self { source, depth, filter: OnceLock::new(), body: OnceLock::new(), progress: progress.into() })
    }

    pub fn of(value: &Obj) -> Result<&Self> {
        if let Some(Thing::Loop(this)) = value.as_thing() { Ok(this) } else { Err(value.mismatch("a loop")) }
    }

    /// Stores one of the recent values, and gives the one that it replaces.
    fn remember(&self, slot: usize, value: Obj) -> Result {
        let replace = |recent: &mut Vec<Obj>| recent.get_mut(slot).map(|slot| std::mem::replace(slot, value));
        self.progress.lock().recent.edit(replace).map(Obj::from)
    }

    /// Reads until `count` items wait, or the source ends, and says how many wait.
    fn read_ahead(&self, state: &mut State<'_, '_>, count: usize) -> Result<usize> {
        loop {
            let mut progress = self.progress.lock();
            let waiting = progress.ahead.len();
            if waiting >= count {
                return Ok(waiting);
            }
            let Some(item) = self.source.get(progress.position) else { return Ok(waiting) };
            progress.position += 1;
            // The filter is template code, so it runs without the lock.
            drop(progress);

            Run::of(state)?.step()?;
            if self.keeps(state, &item)? {
                self.progress.lock().ahead.push_back(item);
            }
        }
    }

    fn keeps(&self, state: &mut State<'_, '_>, item: &Obj) -> Result<bool> {
        match self.filter.get() {
            Some(filter) => Ok(filter.call(state, &[item.clone().into()])?.is_true()),
            None => Ok(true),
        }
    }

    /// Starts the next turn, and says whether there is one.
    pub fn advance(&self, state: &mut State<'_, '_>) -> Result<bool> {
        if self.progress.lock().broken || self.read_ahead(state, 1)? == 0 {
            return Ok(false);
        }
        let mut progress = self.progress.lock();
        progress.turns += 1;
        progress.jumping = false;
        let next = progress.ahead.pop_front();
        drop(progress);

        let previous = self.remember(CURRENT, next.into())?;
        self.remember(PREVIOUS, previous)?;
        Ok(true)
    }

    pub fn item(&self) -> Obj {
        self.progress.lock().recent.get(CURRENT).into()
    }

    pub fn was_empty(&self) -> bool {
        self.progress.lock().turns == 0
    }

    pub fn jump(&self, broken: bool) {
        let mut progress = self.progress.lock();
        progress.jumping = true;
        progress.broken = broken;
    }

    pub fn is_jumping(&self) -> bool {
        self.progress.lock().jumping
    }

    pub fn field(&self, state: &mut State<'_, '_>, name: &str) -> Result<Option<Obj>> {
        let turns = self.progress.lock().turns;
        Ok(Some(match name {
            "index" => turns.into(),
            "index0" => turns.saturating_sub(1).into(),
            "first" => (turns == 1).into(),
            "last" => (self.read_ahead(state, 1)? == 0).into(),
            "length" => (turns + self.read_ahead(state, usize::MAX)?).into(),
            "revindex" => (self.read_ahead(state, usize::MAX)? + 1).into(),
            "revindex0" => self.read_ahead(state, usize::MAX)?.into(),
            "depth" => (self.depth + 1).into(),
            "depth0" => self.depth.into(),
            "previtem" if turns > 1 => self.progress.lock().recent.get(PREVIOUS).into(),
            "nextitem" if self.read_ahead(state, 1)? > 0 => self.progress.lock().ahead.front().into(),
            _ => return Ok(None),
        }))
    }

    /// `loop(items)`.
    pub fn recurse(&self, mut call: Call<'_, '_, '_>) -> Result {
        let Some(body) = self.body.get() else { fail!("only a loop that is marked 'recursive' can be called") };
        let inner = Self::over(&call.subject()?, self.depth + 1)?;
        let inner = Obj::from(Thing::Loop(Self { filter: self.filter.clone(), body: self.body.clone(), ..inner }));
        let text = body.call(call.state, &[inner.into()]).map_err(|inner| entered("loop() called", inner))?;
        Ok(Obj::from(&text))
    }
}
