//! Questions for the user: one at a time, and never without a terminal.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};
use std::time::Duration;

use crate::secret::Secret;
use crate::transport::PauseDisplay;

/// Words in a prompt that asks for a second factor. A password's prompt can be in any language.
const SECOND_FACTOR: [&str; 7] = ["code", "token", "otp", "one-time", "oath", "yubikey", "factor"];

pub struct Terminal {
    pause_display: Arc<PauseDisplay>,
    turn: tokio::sync::Mutex<()>,
    /// Goes up when a question opens and when it closes, so it is odd while one is open.
    clock: Arc<AtomicUsize>,
}

impl Terminal {
    pub fn new(pause_display: PauseDisplay) -> Self {
        Self { pause_display: Arc::new(pause_display), turn: Default::default(), clock: Default::default() }
    }

    pub fn exists(&self) -> bool {
        io::stdin().is_terminal() && io::stderr().is_terminal()
    }

    /// Reads an answer without echoing it.
    pub async fn ask(&self, question: String) -> Option<Secret> {
        if !self.exists() {
            return None;
        }
        let _turn = self.turn.lock().await;
        let pause_display = self.pause_display.clone();
        let clock = self.clock.clone();
        let ask = move || {
            let mut answer = None;
            clock.fetch_add(1, Ordering::Relaxed);
            pause_display(&mut || answer = rpassword::prompt_password(&question).ok());
            clock.fetch_add(1, Ordering::Relaxed);
            answer.map(Secret::from)
        };
        tokio::task::spawn_blocking(ask).await.ok().flatten()
    }

    /// `None` once `limit` has passed. Time that the user spends on a question does not count.
    pub async fn timeout<T>(&self, limit: Duration, work: impl Future<Output = T>) -> Option<T> {
        let mut work = std::pin::pin!(work);
        loop {
            let moment = self.clock.load(Ordering::Relaxed);
            if let Ok(done) = tokio::time::timeout(limit, &mut work).await {
                return Some(done);
            }
            let was_asked = moment % 2 == 1 || moment != self.clock.load(Ordering::Relaxed);
            if !was_asked {
                return None;
            }
        }
    }
}

/// For a prompt of the method keyboard-interactive.
pub fn asks_for_password(prompt: &str) -> bool {
    let lower_case = prompt.to_lowercase();
    !SECOND_FACTOR.iter().any(|word| lower_case.contains(word))
}
