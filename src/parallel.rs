//! Threads for work that blocks: one for each host in hand.

use std::sync::atomic::{AtomicUsize, Ordering};
use std::thread::{self, Scope, ScopedJoinHandle};

use parking_lot::Mutex;

/// A render that finds less than its limit left maps a stack of its own, each time. Only what is used takes memory.
const STACK_SIZE: usize = brine_jinja::limits::STACK + (4 << 20);

fn spawn<'scope, T: Send + 'scope>(
    scope: &'scope Scope<'scope, '_>,
    work: impl FnOnce() -> T + Send + 'scope,
) -> std::io::Result<ScopedJoinHandle<'scope, T>> {
    thread::Builder::new().stack_size(STACK_SIZE).spawn_scoped(scope, work)
}

/// `None` if the thread cannot start, or panics.
pub fn on_large_stack<T: Send>(work: impl FnOnce() -> T + Send) -> Option<T> {
    thread::scope(|scope| spawn(scope, work).ok()?.join().ok())
}

/// Starts the items in order, at most `width` at a time. The caller works too, so it cannot starve.
pub fn map<T: Sync, R: Send>(items: &[T], width: usize, work: impl Fn(&T) -> R + Sync) -> Vec<R> {
    let next = AtomicUsize::new(0);
    let done = Mutex::new(Vec::new());
    let take_turns = || {
        loop {
            let position = next.fetch_add(1, Ordering::Relaxed);
            let Some(item) = items.get(position) else { return };
            let result = work(item);
            done.lock().push((position, result));
        }
    };
    thread::scope(|scope| {
        for _ in 1..width.min(items.len()) {
            // Where the system has no more threads to give, those that did start do all the work.
            if spawn(scope, take_turns).is_err() {
                break;
            }
        }
        take_turns();
    });
    let mut done = done.into_inner();
    done.sort_by_key(|(position, _)| *position);
    done.into_iter().map(|(_, result)| result).collect()
}
