//! Questions for the user: one at a time, and never without a terminal.

use std::io::{self, IsTerminal};
use std::sync::Arc;
use std::sync::atomic::{AtomicUsize, Ordering};

use crate::secret::Secret;
use crate::transport::PauseDisplay;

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

    /// A point in time, for [`Self::asked_since`].
    pub fn moment(&self) -> usize {
        self.clock.load(Ordering::Relaxed)
    }

    /// Whether a question was open at `moment` or at any time after it.
    pub fn asked_since(&self, moment: usize) -> bool {
        moment % 2 == 1 || moment != self.moment()
    }
}
