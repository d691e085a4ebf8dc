//! How far a run has come when it stops for a reboot, and how it goes on from there.

use brine_wire::Progress;

use super::{Executor, Run};

impl<E: Executor> Run<'_, E> {
    /// `None` unless a state has asked for a reboot.
    pub(super) fn progress(&self) -> Option<Progress> {
        let paused = self.paused.get()?.clone();
        let summaries = self.outcomes.iter().map(|outcome| outcome.get().copied()).collect();
        Some(Progress { summaries, is_stopped: self.stopped.get().is_some(), ..paused })
    }

    /// Takes over the outcomes so far, and reports the reboot. Returns the next run number.
    pub(super) fn resume(&self, progress: &Progress) -> usize {
        for (cell, summary) in self.outcomes.iter().zip(&progress.summaries) {
            if let Some(summary) = summary {
                let _ = cell.set(*summary);
            }
        }
        if progress.is_stopped {
            let _ = self.stopped.set(());
        }

        let Progress { position, is_listener, run_number, outcome, .. } = progress.clone();
        if let Some(cell) = self.outcomes.get(position)
            && let Some(summary) = self.report(position, is_listener, run_number, || outcome)
        {
            // A listener's state has its outcome already.
            let _ = cell.set(summary);
        }
        run_number + 1
    }
}
