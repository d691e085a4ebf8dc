//! Where each host's time goes, for `--profile`. Without that flag nothing is measured.
//!
//! A host's work is done on one thread. Each span counts only the time that no span within it has taken, so they add up.

use std::cell::RefCell;
use std::collections::{BTreeMap, HashMap};
use std::sync::atomic::{AtomicBool, Ordering};
use std::time::{Duration, Instant};

use parking_lot::Mutex;

static IS_ON: AtomicBool = AtomicBool::new(false);
static SPENT: Mutex<Profile> = Mutex::new(BTreeMap::new());

thread_local! {
    static OPEN: RefCell<Vec<Span>> = const { RefCell::new(Vec::new()) };
}

/// By the id of the host, and `None` for the controller's own work.
pub type Profile = BTreeMap<Option<String>, Parts>;
/// By phase and subject.
pub type Parts = HashMap<(Phase, String), Spent>;

#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub enum Phase {
    Login,
    Pillar,
    Rendering,
    Calls,
    Mine,
    States,
    Other,
    /// These two are details of the others, and add nothing to the whole.
    OneState,
    Block,
}

#[derive(Clone, Copy, Default)]
pub struct Spent {
    pub time: Duration,
    pub count: usize,
}

struct Span {
    host: Option<String>,
    phase: Phase,
    within: Duration,
}

pub fn start() {
    IS_ON.store(true, Ordering::Relaxed);
}

pub fn is_on() -> bool {
    IS_ON.load(Ordering::Relaxed)
}

pub fn take() -> Profile {
    std::mem::take(&mut SPENT.lock())
}

pub fn of_host<T>(id: &str, work: impl FnOnce() -> T) -> T {
    if is_on() { measure(Some(id.into()), Phase::Other, "", work) } else { work() }
}

pub fn timed<T>(phase: Phase, subject: &str, work: impl FnOnce() -> T) -> T {
    if !is_on() {
        return work();
    }
    let (host, outer) = innermost();
    let is_pillars_file = outer == Phase::Pillar && phase == Phase::Rendering;
    measure(host, if is_pillars_file { Phase::Pillar } else { phase }, subject, work)
}

/// For what was measured elsewhere.
pub fn note(phase: Phase, subject: &str, time: Duration) {
    if is_on() {
        add(innermost().0, phase, subject, time);
    }
}

fn innermost() -> (Option<String>, Phase) {
    OPEN.with_borrow(|open| open.last().map_or((None, Phase::Other), |span| (span.host.clone(), span.phase)))
}

fn measure<T>(host: Option<String>, phase: Phase, subject: &str, work: impl FnOnce() -> T) -> T {
    let depth = OPEN.with_borrow(Vec::len);
    OPEN.with_borrow_mut(|open| open.push(Span { host: host.clone(), phase, within: Duration::ZERO }));
    let began = Instant::now();
    let done = work();
    let whole = began.elapsed();

    let within = OPEN.with_borrow_mut(|open| {
        let own = open.drain(depth..).next();
        // A host that waits for another has spent that time too.
        if let Some(outer) = open.last_mut().filter(|outer| outer.host == host) {
            outer.within += whole;
        }
        own.map_or(Duration::ZERO, |span| span.within)
    });
    add(host, phase, subject, whole.saturating_sub(within));
    done
}

fn add(host: Option<String>, phase: Phase, subject: &str, time: Duration) {
    let mut profile = SPENT.lock();
    let spent = profile.entry(host).or_default().entry((phase, subject.into())).or_default();
    spent.time = spent.time.saturating_add(time);
    spent.count += 1;
}
