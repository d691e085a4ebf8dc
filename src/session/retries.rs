//! The pace of attempts to get into a host again.

use std::time::{Duration, Instant};

const FIRST_PAUSE: Duration = Duration::from_millis(200);
/// Many failed logins in a row would get the controller banned.
const LONGEST_PAUSE: Duration = Duration::from_secs(3);
const FIRST_ATTEMPT: Duration = Duration::from_secs(10);
/// Even the last attempt has a chance.
const SHORTEST_ATTEMPT: Duration = Duration::from_secs(2);

pub struct Retries {
    end: Instant,
    pause: Duration,
    attempt: Duration,
    attempt_began: Instant,
}

impl Retries {
    pub fn within(time: Duration) -> Self {
        let now = Instant::now();
        Self { end: now + time, pause: FIRST_PAUSE, attempt: FIRST_ATTEMPT, attempt_began: now }
    }

    /// A packet to a host that is away is sent again ever more rarely, so a fresh attempt finds it sooner.
    pub fn attempt_limit(&mut self) -> Duration {
        self.attempt_began = Instant::now();
        self.attempt.min(self.end.saturating_duration_since(self.attempt_began).max(SHORTEST_ATTEMPT))
    }

    /// How long to wait after an attempt that failed. `None` if the time is up.
    pub fn pause(&mut self) -> Option<Duration> {
        // The host may only be slow to let us in.
        if self.attempt_began.elapsed() >= self.attempt {
            self.attempt += self.attempt / 2;
        }
        let pause = self.pause.min(self.end.checked_duration_since(Instant::now())?);
        self.pause = LONGEST_PAUSE.min(self.pause * 2);
        Some(pause)
    }
}
