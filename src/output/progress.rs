//! Live progress on a terminal: the count of hosts, and the state that each slow host is in. A pipe gets none of it.

use std::io::{self, IsTerminal};
use std::sync::{Arc, Weak};
use std::thread;
use std::time::{Duration, Instant};

use indexmap::IndexMap;
use indicatif::{ProgressBar, ProgressDrawTarget, ProgressStyle};
use parking_lot::Mutex;

use super::printable;
use super::text::terminal_width;
use crate::mask;

const TICK: Duration = Duration::from_millis(100);
/// A host is listed once it has run this long.
const SLOW: Duration = Duration::from_secs(1);
const MAX_LISTED: usize = 8;

#[derive(Clone)]
pub struct Progress(Option<Arc<Display>>);

struct Display {
    bar: ProgressBar,
    tally: Mutex<Tally>,
}

#[derive(Default)]
struct Tally {
    total: usize,
    done: usize,
    failed: usize,
    running: IndexMap<String, Running>,
}

struct Running {
    since: Instant,
    /// Empty until its first state starts.
    state: String,
}

impl Progress {
    pub fn new() -> Self {
        if !io::stderr().is_terminal() {
            return Self(None);
        }
        // The counts beside the bar take about forty columns.
        let template = format!("{{bar:{}}} {{msg}}", terminal_width().saturating_sub(40).clamp(1, 24));
        let style = ProgressStyle::with_template(&template).unwrap_or_else(|_| ProgressStyle::default_bar());
        let bar = ProgressBar::with_draw_target(None, ProgressDrawTarget::hidden()).with_style(style);
        let display = Arc::new(Display { bar, tally: Mutex::default() });
        let ticking = Arc::downgrade(&display);
        let is_ticking = thread::Builder::new().spawn(move || tick(&ticking)).is_ok();
        Self(is_ticking.then_some(display))
    }

    pub fn is_shown(&self) -> bool {
        self.0.is_some()
    }

    /// So many more hosts are to run.
    pub fn add(&self, hosts: usize) {
        self.update(|tally| tally.total += hosts);
    }

    pub fn host_started(&self, id: &str) {
        self.update(|tally| {
            tally.running.insert(id.into(), Running { since: Instant::now(), state: String::new() });
        });
    }

    pub fn host_is_at(&self, id: &str, state: &str) {
        self.update(|tally| {
            if let Some(host) = tally.running.get_mut(id) {
                host.state = state.into();
            }
        });
    }

    pub fn host_finished(&self, id: &str, succeeded: bool) {
        self.update(|tally| {
            tally.running.shift_remove(id);
            tally.done += 1;
            if !succeeded {
                tally.failed += 1;
            }
        });
    }

    /// Takes the display off the screen.
    pub fn end(&self) {
        if let Some(display) = &self.0 {
            let mut tally = display.tally.lock();
            *tally = Tally::default();
            display.bar.finish_and_clear();
            display.bar.set_draw_target(ProgressDrawTarget::hidden());
            display.bar.reset();
        }
    }

    /// Runs `work` with the display out of the way.
    pub fn suspend(&self, work: &mut dyn FnMut()) {
        match &self.0 {
            Some(display) => display.bar.suspend(work),
            None => work(),
        }
    }

    fn update(&self, change: impl FnOnce(&mut Tally)) {
        if let Some(display) = &self.0 {
            change(&mut display.tally.lock());
        }
    }
}

/// Redraws until the last [`Progress`] is dropped.
fn tick(display: &Weak<Display>) {
    while let Some(display) = display.upgrade() {
        thread::sleep(TICK);
        let tally = display.tally.lock();
        if tally.total > 0 {
            if display.bar.is_hidden() {
                display.bar.set_draw_target(ProgressDrawTarget::stderr());
            }
            display.bar.set_length(tally.total as u64);
            display.bar.set_position(tally.done as u64);
            display.bar.set_message(tally.describe());
        }
    }
}

impl Tally {
    fn describe(&self) -> String {
        let mut text =
            format!("{}/{} done, {} failed, {} running", self.done, self.total, self.failed, self.running.len());
        let slow: Vec<_> = self.running.iter().filter(|(_, host)| host.since.elapsed() >= SLOW).collect();
        for (id, Running { since, state }) in slow.iter().take(MAX_LISTED) {
            let line =
                printable(&format!("{id} {}s  {}", since.elapsed().as_secs(), mask::text(state))).replace('\n', " ");
            text += &format!("\n  {line:.0$}", terminal_width().saturating_sub(4));
        }
        if slow.len() > MAX_LISTED {
            text += &format!("\n  and {} more", slow.len() - MAX_LISTED);
        }
        text
    }
}
