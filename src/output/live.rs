//! Lines for `--live` and `use_vt`, on stderr.
//!
//! One thread prints them, from each host in turn. A host that is ahead of it loses its oldest lines, so that no command
//! waits for the terminal, and memory stays bounded.

use std::collections::VecDeque;
use std::sync::{LazyLock, Once};
use std::time::{Duration, Instant};

use brine_wire::lines::LONGEST_LINE;
use brine_wire::{StateResult, Verdict};
use indexmap::IndexMap;
use parking_lot::{Condvar, Mutex, MutexGuard};

use super::logging;
use super::text::{Colour, Lines};
use crate::mask::Masker;

/// In bytes: what may wait, shared among the hosts; the least that each has of it; and what one prints in a turn.
const MOST_WAITING: usize = 16 << 20;
const LEAST_SHARE: usize = 128 << 10;
const TURN: usize = 4 << 10;
/// What holding a piece costs beyond its text.
const OVERHEAD: usize = 64;
/// How long the result of a host waits for its lines.
const PATIENCE: Duration = Duration::from_secs(2);

static WAITING: LazyLock<Mutex<Waiting>> = LazyLock::new(Mutex::default);
static HAS_CHANGED: Condvar = Condvar::new();
static PRINTER: Once = Once::new();

#[derive(Default)]
struct Waiting {
    /// In the order of their turns.
    hosts: IndexMap<String, Queue>,
    /// The host whose turn it is.
    printing: Option<String>,
}

#[derive(Default)]
struct Queue {
    /// How many lines were lost before the first piece.
    skipped: usize,
    pieces: VecDeque<Piece>,
    bytes: usize,
}

enum Piece {
    Lines(String),
    State(Colour, String),
    Skipped(usize),
}

/// Whole lines that a command has printed, after `skipped` that the host has left out.
pub fn lines(id: &str, mut lines: &str, skipped: usize) {
    let mut pieces = Vec::from_iter((skipped > 0).then_some(Piece::Skipped(skipped)));
    while !lines.is_empty() {
        let start = lines.floor_char_boundary(TURN);
        let (piece, rest) = lines.split_at(lines[start..].find('\n').map_or(lines.len(), |end| start + end + 1));
        pieces.push(Piece::Lines(piece.into()));
        lines = rest;
    }
    add(id, pieces);
}

pub fn state_ended(id: &str, result: &StateResult) {
    let (colour, word) = match result.outcome.verdict {
        Verdict::Failed => (Colour::Red, "failed"),
        Verdict::Pending => (Colour::Yellow, "would change"),
        Verdict::Succeeded if result.outcome.has_effect() => (Colour::Cyan, "changed"),
        Verdict::Succeeded => (Colour::Green, "ok"),
    };
    let function = brine_wire::function_of_tag(&result.tag);
    let time =
        if result.duration_ms >= 100.0 { format!(", {:.1} s", result.duration_ms / 1000.0) } else { String::new() };
    add(id, vec![Piece::State(colour, format!("{word}: {} ({function}{time})", result.id))]);
}

/// Lets a host's lines come before its result.
pub fn wait_for(id: &str) {
    if !PRINTER.is_completed() {
        return;
    }
    let mut waiting = WAITING.lock();
    let has_lines = |waiting: &mut Waiting| waiting.hosts.contains_key(id) || waiting.printing.as_deref() == Some(id);
    let deadline = Instant::now() + PATIENCE;
    HAS_CHANGED.wait_while_until(&mut waiting, has_lines, deadline);
    if let Some(queue) = waiting.hosts.get_mut(id) {
        queue.shrink_to(TURN);
        HAS_CHANGED.wait_while_until(&mut waiting, has_lines, deadline + PATIENCE / 2);
    }
}

fn add(id: &str, pieces: Vec<Piece>) {
    if pieces.is_empty() {
        return;
    }
    // Without the thread, lines only wait, within their bounds.
    PRINTER.call_once(|| drop(std::thread::Builder::new().spawn(print_in_turns)));
    let mut waiting = WAITING.lock();
    let share = (MOST_WAITING / waiting.hosts.len().max(1)).max(LEAST_SHARE);
    let queue = waiting.hosts.entry(id.into()).or_default();
    queue.bytes += pieces.iter().map(Piece::bytes).sum::<usize>();
    queue.pieces.extend(pieces);
    queue.shrink_to(share);
    HAS_CHANGED.notify_all();
}

fn print_in_turns() {
    let mut waiting = WAITING.lock();
    loop {
        let Some((id, mut queue)) = waiting.hosts.shift_remove_index(0) else {
            HAS_CHANGED.wait(&mut waiting);
            continue;
        };
        let turn = queue.take_turn();
        if !queue.pieces.is_empty() {
            waiting.hosts.insert(id.clone(), queue);
        }
        waiting.printing = Some(id.clone());
        MutexGuard::unlocked(&mut waiting, || logging::to_stderr(&format(&id, &turn)));
        waiting.printing = None;
        HAS_CHANGED.notify_all();
    }
}

/// No line of a command can pass for one of brine's, which have no bar.
fn format(id: &str, pieces: &[Piece]) -> String {
    let mut out = Lines::new(logging::has_colour());
    let masker = Masker::for_people();
    for piece in pieces {
        match piece {
            Piece::Lines(lines) => {
                for line in lines.lines() {
                    let line = if line.len() < LONGEST_LINE {
                        masker.text(line)
                    } else {
                        (masker.start_of(line) + " [...]").into()
                    };
                    out.add(0, Colour::Plain, &format!("{id} | {line}"));
                }
            }
            Piece::State(colour, line) => {
                out.add(0, *colour, &format!("{id} {}", masker.text(line).replace('\n', " ")))
            }
            Piece::Skipped(count) => {
                out.add(0, Colour::Yellow, &format!("{id} left out {count} lines, which came too fast"))
            }
        }
    }
    out.text
}

impl Queue {
    fn pop(&mut self) -> Option<Piece> {
        self.pieces.pop_front().inspect(|piece| self.bytes -= piece.bytes())
    }

    fn shrink_to(&mut self, bytes: usize) {
        while self.bytes > bytes
            && let Some(piece) = self.pop()
        {
            self.skipped = self.skipped.saturating_add(piece.lines());
        }
    }

    fn take_turn(&mut self) -> Vec<Piece> {
        let skipped = std::mem::take(&mut self.skipped);
        let mut turn = Vec::from_iter((skipped > 0).then_some(Piece::Skipped(skipped)));
        let rest = self.bytes.saturating_sub(TURN);
        while self.bytes > rest {
            turn.extend(self.pop());
        }
        turn
    }
}

impl Piece {
    fn bytes(&self) -> usize {
        match self {
            Self::Lines(text) | Self::State(_, text) => OVERHEAD + text.len(),
            Self::Skipped(_) => OVERHEAD,
        }
    }

    fn lines(&self) -> usize {
        match self {
            Self::Lines(lines) => lines.lines().count(),
            Self::State(..) => 1,
            Self::Skipped(count) => *count,
        }
    }
}
