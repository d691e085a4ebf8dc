//! Renders once what comes out the same for many hosts.
//!
//! A template learns of its host only by [`Question`]s, so the same answers lead to the same questions and the same
//! text. A render that was recorded is therefore replayed: each of its questions is asked for this host, in order and
//! with all its effects, and only the template's own computing is saved. At the first answer that differs, the
//! template runs after all, and is handed the answers so far in place of asking again.

use std::collections::VecDeque;
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use brine_data::{Dict, Repeats, Sighting, Value};
use brine_wire::{Args, CallError, Result};
use parking_lot::Mutex;

use crate::units::{Unit, Units};
use crate::{Printed, Salt};

/// For all that one renderer keeps, in bytes.
const ROOM: usize = 64 << 20;
/// Of one template with the same variables. One that reads the host's id has another for each host, and is given up.
const MOST_RECORDINGS: usize = 16;

pub type Rendered = (String, Vec<Printed>);

#[derive(Clone, PartialEq)]
pub enum Question {
    Call(String, Args),
    HasFunction(String),
    /// Gives a dict with the one key, if that is there; or with all, for `None`.
    Read(Table, Option<String>),
    /// Gives whether the file exists.
    Import(String),
    ReplacePillar(Dict),
    UpdateGrains(Dict),
}

#[derive(Clone, Copy, PartialEq)]
pub enum Table {
    Grains,
    Pillar,
    Opts,
}

struct Step {
    question: Question,
    answer: Value,
}

struct Recording {
    variables: Dict,
    steps: Vec<Step>,
    rendered: Rendered,
    was_replayed: AtomicBool,
}

/// All that passes between one render and its host.
pub struct Dialogue {
    pub salt: Arc<dyn Salt>,
    pub units: Arc<Units>,
    pub top_level: Arc<Unit>,
    /// What a replay has asked before it broke off.
    answered: Mutex<VecDeque<(Question, Result<Value>)>>,
    is_recorded: AtomicBool,
    steps: Mutex<Vec<Step>>,
}

impl Dialogue {
    pub fn new(salt: Arc<dyn Salt>, units: Arc<Units>, top_level: Arc<Unit>) -> Arc<Self> {
        let is_recorded = AtomicBool::new(false);
        Arc::new(Self { salt, units, top_level, answered: Mutex::default(), is_recorded, steps: Mutex::default() })
    }

    pub fn ask(&self, question: Question) -> Result<Value> {
        let copy = self.is_recorded.load(Ordering::Relaxed).then(|| question.clone());
        let earlier = self.answered.lock().pop_front();
        let answer = match earlier {
            Some((asked, answer)) if asked == question => answer,
            Some(_) => Err(CallError::failed("a bug in brine made this render part from its replay; please report it")),
            None => self.ask_host(question),
        };
        match (copy, &answer) {
            (Some(question), Ok(answer)) => self.steps.lock().push(Step { question, answer: answer.clone() }),
            _ => self.stop_recording(),
        }
        answer
    }

    /// For a render that has used chance or the time, and so stands for no other.
    pub fn stop_recording(&self) {
        self.is_recorded.store(false, Ordering::Relaxed);
    }

    fn ask_host(&self, question: Question) -> Result<Value> {
        let salt = &self.salt;
        match question {
            Question::Call(function, args) => salt.call(&function, args),
            Question::HasFunction(function) => salt.has_function(&function).map(Value::from),
            Question::Read(table, key) => self.read(table, key.as_deref()).map(Value::from),
            Question::Import(path) => {
                salt.note_import(&path)?;
                Ok(self.units.file(&path, &self.top_level.options)?.is_some().into())
            }
            Question::ReplacePillar(pillar) => {
                salt.replace_pillar(pillar);
                Ok(Value::None)
            }
            Question::UpdateGrains(grains) => {
                salt.update_grains(grains);
                Ok(Value::None)
            }
        }
    }

    fn read(&self, table: Table, key: Option<&str>) -> Result<Dict> {
        let all = match table {
            Table::Grains => self.salt.grains(key)?,
            Table::Pillar => self.salt.pillar()?,
            Table::Opts => self.salt.opts(),
        };
        Ok(match key {
            Some(key) => all.get_key_value(key).into_iter().collect(),
            None => Dict::clone(&all),
        })
    }

    /// The recording whose every answer is this host's too.
    fn replay(&self, mut candidates: Vec<Arc<Recording>>) -> Option<Arc<Recording>> {
        let mut answers = Vec::new();
        loop {
            // They agree in all answers so far, and hence in the next question.
            let first = candidates.first()?.clone();
            let position = answers.len();
            let Some(step) = first.steps.get(position) else { return Some(first) };
            let answer = self.ask_host(step.question.clone());
            let is_same = |step: &Step| answer.as_ref().is_ok_and(|answer| answer.is_identical(&step.answer));
            candidates.retain(|candidate| candidate.steps.get(position).is_some_and(is_same));
            answers.push(answer);
            if candidates.is_empty() {
                let questions = first.steps.iter().map(|step| step.question.clone());
                *self.answered.lock() = questions.zip(answers).collect();
                return None;
            }
        }
    }
}

impl Question {
    /// In bytes, roughly.
    fn size(&self) -> usize {
        let data = match self {
            Self::Call(_, args) => args.keywords.size() + args.positional.iter().map(Value::size).sum::<usize>(),
            Self::ReplacePillar(data) | Self::UpdateGrains(data) => data.size(),
            Self::HasFunction(_) | Self::Read(..) | Self::Import(_) => 0,
        };
        size_of::<Step>() + data
    }
}

impl Recording {
    fn has_answers_of(&self, other: &Self) -> bool {
        let mut pairs = self.steps.iter().zip(&other.steps);
        self.variables.is_identical(&other.variables)
            && pairs.all(|(one, other)| one.answer.is_identical(&other.answer))
    }

    fn size(&self) -> usize {
        let steps: usize = self.steps.iter().map(|step| step.question.size() + step.answer.size()).sum();
        let (text, printed) = &self.rendered;
        self.variables.size() + steps + text.len() + size_of_val(printed.as_slice())
    }
}

pub struct Recordings(Repeats<Vec<Arc<Recording>>>);

impl Recordings {
    pub fn new() -> Self {
        Self(Repeats::with_room(ROOM))
    }

    /// `run` runs the template, and asks only through `dialogue`.
    pub fn replay_or_run<E>(
        &self,
        dialogue: &Dialogue,
        variables: Dict,
        run: impl FnOnce(Dict) -> Result<Rendered, E>,
    ) -> Result<Rendered, E> {
        let tuples = dialogue.salt.tuple_grains();
        let key = format!("{} {tuples:?} {}", dialogue.top_level.id, Value::from(variables.clone()).repr());
        let Sighting::Repeat(known) = self.0.sight(&key) else { return run(variables) };
        let mut known = known.unwrap_or_default();
        let is_full = known.len() >= MOST_RECORDINGS;
        if is_full && !known.iter().any(|recording| recording.was_replayed.load(Ordering::Relaxed)) {
            return run(variables);
        }
        dialogue.is_recorded.store(!is_full, Ordering::Relaxed);
        known.retain(|recording| recording.variables.is_identical(&variables));
        if let Some(recording) = dialogue.replay(known) {
            recording.was_replayed.store(true, Ordering::Relaxed);
            return Ok(recording.rendered.clone());
        }

        let rendered = run(variables.clone())?;
        if dialogue.is_recorded.load(Ordering::Relaxed) {
            let steps = std::mem::take(&mut *dialogue.steps.lock());
            self.add(&key, Recording { variables, steps, rendered: rendered.clone(), was_replayed: false.into() });
        }
        Ok(rendered)
    }

    /// Several hosts may have rendered the same at the same time.
    fn add(&self, key: &str, new: Recording) {
        self.0.keep(key, new.size(), |known| {
            let known = known.map(Vec::as_slice).unwrap_or_default();
            let is_news = !known.iter().any(|recording| recording.has_answers_of(&new));
            is_news.then(|| [known, &[Arc::new(new)]].concat())
        });
    }
}
