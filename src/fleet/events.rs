//! Events that wait for their reactors.

use brine_data::Dict;
use brine_wire::{Result, fail, frame};
use parking_lot::Mutex;

/// How many bytes of events may wait at a time, and how large one may be.
const MAX_WAITING: usize = 64 << 20;
const MAX_SIZE: usize = 1 << 20;
/// What holding an event costs beyond its bytes.
const OVERHEAD: usize = 1 << 10;

pub struct Event {
    pub tag: String,
    pub data: Dict,
}

#[derive(Default)]
pub struct Events(Mutex<Waiting>);

#[derive(Default)]
struct Waiting {
    events: Vec<Event>,
    bytes: usize,
}

impl Events {
    pub fn add(&self, event: Event) -> Result<()> {
        let bytes = frame::encode(&(&event.tag, &event.data)).unwrap_or_default();
        if bytes.is_empty() || bytes.len() > MAX_SIZE {
            fail!("an event may have at most {MAX_SIZE} bytes");
        }
        // Passed on to a state's argument, it would call a function on the controller.
        if bytes.windows(b"__slot__".len()).any(|window| window == b"__slot__") {
            fail!("an event must not hold a __slot__");
        }
        let mut waiting = self.0.lock();
        if waiting.bytes + bytes.len() > MAX_WAITING {
            fail!("more than {MAX_WAITING} bytes of events are waiting for their reactors");
        }
        waiting.bytes += bytes.len() + OVERHEAD;
        waiting.events.push(event);
        Ok(())
    }

    pub fn take(&self) -> Vec<Event> {
        std::mem::take(&mut *self.0.lock()).events
    }
}
