//! A state inspects the host and returns a plan. Only the engine carries one out, so test mode and a real run
//! make the same decision.

pub mod shapes;
pub mod waiting;

use brine_data::{Dict, Value, dict, merge};
use brine_wire::{CallError, ErrorKind, Level, Mode, Outcome, Result, Verdict};

use crate::{Host, Probe};

/// The `changes` and `comment` of a state, predicted or done.
#[derive(Clone, Debug, Default)]
pub struct Report {
    pub changes: Dict,
    pub comment: String,
    /// Further keys of the result.
    pub extra: Dict,
}

impl Report {
    pub fn new(comment: impl Into<String>, changes: Dict) -> Self {
        Self { changes, comment: comment.into(), extra: Dict::new() }
    }

    pub fn change(&mut self, key: impl Into<Value>, value: impl Into<Value>) {
        self.changes.insert(key, value);
    }

    /// Adds a line to the comment.
    pub fn say(&mut self, line: impl AsRef<str>) {
        if !self.comment.is_empty() && !line.as_ref().is_empty() {
            self.comment.push('\n');
        }
        self.comment.push_str(line.as_ref());
    }

    fn absorb(&mut self, other: Self) {
        merge::update(&mut self.changes, other.changes, false);
        self.say(other.comment);
        merge::update(&mut self.extra, other.extra, false);
    }
}

type Action = Box<dyn FnOnce(&Host, &mut Report) -> Result<()>>;
type Chore = Box<dyn FnOnce(&Host) -> Result<()>>;
type Preview = Box<dyn FnOnce(&Probe) -> Result<Plan>>;

/// What a state would do: nothing, some steps, or fail.
///
/// A state that cannot be planned returns an error. One of kind `Blocked` is pending in test mode.
#[must_use]
#[derive(Default)]
pub struct Plan {
    /// What is reported where there is no step to take.
    settled: Report,
    /// Its comment in test mode, where Salt words that differently.
    settled_in_test: Option<String>,
    /// What test mode reports where there are steps.
    forecast: Report,
    actions: Vec<Action>,
    chores: Vec<Chore>,
    /// Why no step may be taken.
    obstacle: Option<CallError>,
    preview: Option<Preview>,
    warnings: Vec<String>,
    /// Even a real run only reports the forecast.
    is_forecast: bool,
    is_cosmetic: bool,
}

impl Plan {
    /// The host is already as it should be.
    pub fn settled(comment: impl Into<String>) -> Self {
        Self::reporting(Report::new(comment, Dict::new()))
    }

    /// Nothing to do, which Salt words differently in test mode.
    pub fn settled_as(comment: String, in_test_mode: String) -> Self {
        Self { settled_in_test: Some(in_test_mode), ..Self::settled(comment) }
    }

    /// Succeeds with this report in both modes, and does nothing.
    pub fn reporting(report: Report) -> Self {
        Self { settled: report, ..Self::default() }
    }

    /// Test mode reports `forecast`. A real run calls `action`, which records each change as it makes it, so that
    /// a failure keeps the changes made so far.
    pub fn pending(forecast: Report, action: impl FnOnce(&Host, &mut Report) -> Result<()> + 'static) -> Self {
        Self::default().then(forecast, action)
    }

    /// Adds a step. `Plan::settled(..)` followed by any number of these suits a state with several parts.
    pub fn then(mut self, forecast: Report, action: impl FnOnce(&Host, &mut Report) -> Result<()> + 'static) -> Self {
        self.forecast.absorb(forecast);
        self.actions.push(Box::new(action));
        self
    }

    /// Puts an action, with no forecast of its own, before the steps so far.
    pub fn preceded_by(mut self, action: impl FnOnce(&Host, &mut Report) -> Result<()> + 'static) -> Self {
        self.actions.insert(0, Box::new(action));
        self
    }

    /// Upkeep of brine's own cache, after a real run that succeeded. It is no change, and its failure is only logged.
    pub fn with_chore(mut self, chore: impl FnOnce(&Host) -> Result<()> + 'static) -> Self {
        self.chores.push(Box::new(chore));
        self
    }

    /// Adds the steps of `part`, and reports its changes under `key`. What stops the part stops the whole.
    pub fn with_part(mut self, key: String, part: Plan) -> Self {
        self.obstacle = self.obstacle.or(part.obstacle.map(|obstacle| obstacle.within(&key)));
        if part.actions.is_empty() {
            return self;
        }
        let comment = format!("#### {key} ####\n{}\n", part.forecast.comment);
        let forecast = Report { comment, changes: nested(&key, part.forecast.changes), extra: part.forecast.extra };
        self.then(forecast, move |host, report| {
            let mut of_part = Report::default();
            let done = carry_out(part.actions, host, &mut of_part);
            // The changes count even where a later step of the part failed.
            report.absorb(Report::new("", nested(&key, of_part.changes)));
            done
        })
    }

    /// An earlier state could provide what is missing. Test mode reports the forecast and `reason`; a real run
    /// fails with `reason` and does nothing.
    pub fn blocked(mut self, reason: impl Into<String>) -> Self {
        self.obstacle.get_or_insert(CallError::blocked(reason.into()));
        self
    }

    /// Fails in both modes.
    pub fn failed(report: Report) -> Self {
        let obstacle = Some(CallError::failed(report.comment));
        Self { settled: Report::new("", report.changes), obstacle, ..Self::default() }
    }

    /// For the few states whose dry run is the user's own code: test mode reports the plan from `preview` instead.
    pub fn previewed_by(mut self, preview: impl FnOnce(&Probe) -> Result<Plan> + 'static) -> Self {
        self.preview = Some(Box::new(preview));
        self
    }

    /// Its changes are reported, but wake no state that watches it.
    pub fn cosmetic(self, is_cosmetic: bool) -> Self {
        Self { is_cosmetic, ..self }
    }

    /// It is reported as in test mode, and never carried out.
    pub fn only_forecast(self) -> Self {
        Self { is_forecast: true, ..self }
    }

    pub fn warning(mut self, warning: impl Into<String>) -> Self {
        self.warnings.push(warning.into());
        self
    }

    /// For a state that is part of another: what test mode would report, and what stops it.
    pub fn foreseen(self) -> (Outcome, Option<CallError>) {
        let outcome = if self.is_settled() {
            Outcome::new(Verdict::Succeeded, self.settled_in_test.unwrap_or(self.settled.comment))
        } else {
            Outcome { changes: self.forecast.changes, ..Outcome::new(Verdict::Pending, self.forecast.comment) }
        };
        (outcome, self.obstacle)
    }

    pub fn is_settled(&self) -> bool {
        self.actions.is_empty() && self.obstacle.is_none()
    }
}

impl From<CallError> for Plan {
    fn from(obstacle: CallError) -> Self {
        Self { obstacle: Some(obstacle), ..Self::default() }
    }
}

/// `changes` under `key`, or nothing if there are none.
fn nested(key: &str, changes: Dict) -> Dict {
    if changes.is_empty() {
        return Dict::new();
    }
    dict! { key => changes }
}

/// Stops at the first failure. `report` then holds the changes made so far.
fn carry_out(actions: Vec<Action>, host: &Host, report: &mut Report) -> Result<()> {
    for action in actions {
        action(host, report)?;
    }
    Ok(())
}

/// The only place where test mode and a real run part ways.
pub(crate) fn settle(plan: Plan, mode: Mode, host: &Host) -> Outcome {
    let Plan {
        mut settled,
        settled_in_test,
        forecast,
        actions,
        chores,
        obstacle,
        preview,
        warnings,
        is_forecast,
        is_cosmetic,
    } = plan;

    let mode = if is_forecast { Mode::Test } else { mode };
    if mode == Mode::Test {
        if let Some(preview) = preview {
            // It may run a command of the user's.
            let _change = host.machine.findings.begin_change();
            return settle(preview(host).unwrap_or_else(Plan::from), mode, host);
        }
        if let Some(comment) = settled_in_test {
            settled.comment = comment;
        }
    }

    let (verdict, mut report, error) = match (mode, obstacle) {
        // An earlier state of the real run may provide what is missing.
        (Mode::Test, Some(error)) if error.kind == ErrorKind::Blocked => (Verdict::Pending, forecast, Some(error)),
        (_, Some(error)) => (Verdict::Failed, Report::new("", settled.changes), Some(error)),
        (_, None) if actions.is_empty() => (Verdict::Succeeded, settled, None),
        (Mode::Test, None) => (Verdict::Pending, forecast, None),
        (Mode::Apply, None) => {
            let _change = host.machine.findings.begin_change();
            let mut report = Report::default();
            let ready = host.witness().map_or(Ok(()), |witness| witness.before_change(host));
            match ready.and_then(|()| carry_out(actions, host, &mut report)) {
                Ok(()) => (Verdict::Succeeded, report, None),
                Err(error) => (Verdict::Failed, report, Some(error)),
            }
        }
    };
    if let Some(error) = error {
        report.say(error.message);
    }

    if mode == Mode::Apply && verdict == Verdict::Succeeded {
        for chore in chores {
            if let Err(failure) = chore(host) {
                host.log(Level::Warning, failure.message);
            }
        }
    }

    let mut extra = report.extra;
    if is_cosmetic {
        extra.insert("skip_req", true);
    }
    Outcome { verdict, changes: report.changes, comment: report.comment, warnings, extra }
}
