//! What one render may use of time, memory and output.

use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use parking_lot::Mutex;
use rustix::time::{ClockId, clock_gettime};

use crate::fault::{Result, fail};
use crate::limits;
use crate::object::{Obj, check_items, check_text};

const STEPS_BETWEEN_CLOCK_READS: usize = 32;
/// Few, so that the memory of short-lived values is used again while the CPU still has it in its cache.
const BYTES_BETWEEN_SWEEPS: usize = 256 << 10;
/// What the allocator and the reference counts add to a value, roughly.
const OVERHEAD: usize = 64;

pub struct Budget {
    /// In seconds of this thread's CPU time, which stands still while the render waits for its host or for a core.
    deadline: i64,
    steps: AtomicUsize,
    printed: AtomicUsize,
    ledger: Mutex<Ledger>,
}

/// The values that the render has made. A sweep drops those that nothing else holds, and weighs the rest.
#[derive(Default)]
struct Ledger {
    values: Vec<Obj>,
    weight_at_sweep: usize,
    added: usize,
}

fn cpu_seconds() -> i64 {
    clock_gettime(ClockId::ThreadCPUTime).tv_sec
}

impl Budget {
    pub fn new() -> Self {
        Self {
            deadline: cpu_seconds() + limits::CPU_SECONDS,
            steps: AtomicUsize::new(0),
            printed: AtomicUsize::new(0),
            ledger: Mutex::default(),
        }
    }

    pub fn step(&self) -> Result<()> {
        let steps = self.steps.fetch_add(1, Ordering::Relaxed);
        if steps > limits::STEPS {
            fail!("the template takes more than {} loop turns and calls", limits::STEPS);
        }
        if steps.is_multiple_of(STEPS_BETWEEN_CLOCK_READS) && cpu_seconds() > self.deadline {
            fail!("the template computes for more than {} seconds", limits::CPU_SECONDS);
        }
        Ok(())
    }

    pub fn print(&self, bytes: usize) -> Result<()> {
        if self.printed.fetch_add(bytes, Ordering::Relaxed) + bytes > limits::OUTPUT {
            fail!("the template prints more than {} MiB", limits::OUTPUT >> 20);
        }
        Ok(())
    }

    /// Counts a value, if an operation has just made it.
    pub fn charge(&self, value: Obj) -> Result {
        if holders(&value) != 1 {
            return Ok(value);
        }
        match &value {
            Obj::Seq(seq) => check_items(seq.len())?,
            Obj::Map(_) => {}
            text => check_text(text.bytes()?.len())?,
        }
        let bytes = weight(&value, 0);
        self.ledger.lock().values.push(value.clone());
        self.grow(bytes)?;
        Ok(value)
    }

    /// Counts new bytes. Sweeps get rarer as the values grow, so that their cost stays in proportion.
    pub fn grow(&self, bytes: usize) -> Result<()> {
        let mut ledger = self.ledger.lock();
        ledger.added += bytes;
        if ledger.added < BYTES_BETWEEN_SWEEPS.max(ledger.weight_at_sweep / 2) {
            return Ok(());
        }
        // The newest first, since they tend to hold the older ones.
        let mut live: Vec<_> = ledger.values.drain(..).rev().filter(|value| holders(value) > 1).collect();
        live.reverse();
        *ledger = Ledger { weight_at_sweep: live.iter().map(|value| weight(value, 0)).sum(), values: live, added: 0 };
        if ledger.weight_at_sweep > limits::MEMORY {
            fail!("the template holds more than {} MiB of values", limits::MEMORY >> 20);
        }
        Ok(())
    }
}

/// How many references a value has; 0 for one that takes no memory of its own.
fn holders(value: &Obj) -> usize {
    match value {
        Obj::Str(text) | Obj::Markup(text) => Arc::strong_count(text),
        Obj::Bytes(bytes) => Arc::strong_count(bytes),
        Obj::Seq(seq) => Arc::strong_count(seq),
        Obj::Map(map) => Arc::strong_count(map),
        _ => 0,
    }
}

/// The bytes of a value, with the members that it alone holds. The ledger has the others.
fn weight(value: &Obj, depth: usize) -> usize {
    let contents = match value {
        Obj::Seq(seq) => seq.total(|member| member_weight(member, depth)),
        Obj::Map(map) => map.total(|member| member_weight(member, depth)),
        text => text.bytes().map_or(0, <[u8]>::len),
    };
    OVERHEAD + contents
}

fn member_weight(member: &Obj, depth: usize) -> usize {
    let is_only_here = holders(member) == 1 && depth < brine_data::MAX_DEPTH;
    let contents = if is_only_here { weight(member, depth + 1) } else { 0 };
    size_of::<Obj>() + contents
}
