//! Which hosts `--rerun` takes: those that the last command did not succeed on, and those that are still owed a state run.
//!
//! The `standings` say that. The `last_run` is the record of an older brine, which may take turns with this one. Neither
//! holds arguments or results, and there is one of each for each user and roster.

mod last_run;
mod standings;

use std::collections::BTreeMap;
use std::path::PathBuf;
use std::sync::Once;

use brine_wire::{Args, Digest, FromArg, Result, Traits, fail};

use super::{HostReport, Remote, Selection, Status, Target};
use crate::config::Config;
use crate::config::values::Rerun;
use crate::{roster, user_file};
use last_run::LastRun;
use standings::{Line, Standing, Standings, Work};

pub struct Reruns {
    last_run: PathBuf,
    standings: Standings,
    /// Nothing is learnt of the hosts.
    is_offline: bool,
    warning: Once,
}

/// Whether a host is to be run again.
pub enum Owed {
    Surely,
    /// It could not be asked whether it matches these, and must not get what was never meant for it.
    IfItMatches(Vec<Target>),
}

/// What a rollout does, as far as it bears on a rerun.
#[derive(Clone, Copy, Default)]
pub enum Attempt {
    /// `test` is what the call says of that.
    States {
        test: Option<bool>,
    },
    Call,
    /// A dry run, or a step of an orchestration that runs no states.
    #[default]
    Look,
}

impl Attempt {
    pub fn of(traits: Traits, args: &Args) -> Self {
        let flag = |key| args.keywords.get(key).and_then(|value| Option::<bool>::from_arg(value.clone()).ok()?);
        if traits.always_dry || flag("mock") == Some(true) || flag("test") == Some(true) {
            Self::Look
        } else if traits.runs_states && !traits.undoes {
            Self::States { test: flag("test") }
        } else {
            Self::Call
        }
    }

    /// A host's own settings may make every state run a dry one.
    pub fn is_real_on(self, remote: &Remote) -> bool {
        self.work_on(remote).is_some()
    }

    fn work_on(self, remote: &Remote) -> Option<Work> {
        match self {
            Self::States { test: None } if remote.entry().is_ok_and(|entry| entry.settings.test) => None,
            Self::States { .. } => Some(Work::States),
            Self::Call => Some(Work::Call),
            Self::Look => None,
        }
    }
}

impl Reruns {
    /// It touches no file.
    pub fn new(config: &Config) -> Self {
        let roster = std::path::absolute(config.roster_file()).unwrap_or_default();
        let key = Digest::of(format!("{} {}", roster::kind(config), roster.display()).as_bytes()).to_string();
        Self {
            last_run: user_file::own_cache().join(format!("last-run-{key:.16}.yaml")),
            standings: Standings(user_file::own_cache().join(format!("standings-{key:.16}.log"))),
            is_offline: config.review.offline,
            warning: Once::new(),
        }
    }

    pub fn hosts(&self, which: Rerun) -> Result<BTreeMap<String, Owed>> {
        let (standings, of_older_brine) = (self.standings.read()?, self.left_by_older_brine()?);
        if standings.is_none() && of_older_brine.is_empty() {
            fail!("--rerun: there is no record of an earlier run with this roster");
        }
        let mut open = standings.unwrap_or_default();
        of_older_brine.into_iter().for_each(|line| open.apply(line));

        let mut hosts = BTreeMap::new();
        for (id, mut owed) in open.0 {
            owed.retain(|_, standing| matches!(which, Rerun::Failed) || *standing == Standing::Unreachable);
            let targets = Vec::from_iter(owed.keys().filter_map(|work| match work {
                Work::StatesIf { kind, expression } => {
                    Some(Target { kind: kind.clone(), expression: expression.into() })
                }
                Work::States | Work::Call => None,
            }));
            if !targets.is_empty() && !owed.contains_key(&Work::States) {
                hosts.insert(id, Owed::IfItMatches(targets));
            } else if !owed.is_empty() {
                hosts.insert(id, Owed::Surely);
            }
        }
        Ok(hosts)
    }

    /// Until a host has ended it counts as failed, since the command may be killed.
    pub fn begin(&self, attempt: Attempt, selection: &Selection) {
        let line = |work: Option<Work>, remote: &Remote, standing| Some(Line::Host(work?, remote.id.clone(), standing));
        let chosen = selection.hosts.iter().map(|remote| line(attempt.work_on(remote), remote, Standing::Unfinished));
        let undecided = selection.undecided.iter().map(|(remote, error)| {
            let work = match (attempt.work_on(remote), &selection.open_question) {
                (Some(Work::States), Some(target)) => Some(if_it_matches(target)),
                (Some(_), _) => Some(Work::Call),
                (None, _) => None,
            };
            line(work, remote, HostReport::new(remote, Err(error.clone())).status.into())
        });
        self.add(chosen.chain(undecided).flatten().collect());
    }

    pub fn note(&self, attempt: Attempt, remote: &Remote, status: Status) {
        self.add(Vec::from_iter(
            attempt.work_on(remote).map(|work| Line::Host(work, remote.id.clone(), status.into())),
        ));
    }

    /// The host has answered that it does not match.
    pub fn note_mismatch(&self, id: &str, target: &Target) {
        self.add(vec![Line::Host(if_it_matches(target), id.into(), Standing::Succeeded)]);
    }

    /// When a `brine` command ends. A rerun changes only its own hosts' entries.
    pub fn conclude(&self, function: &str, statuses: &[(String, Status)], is_rerun: bool) {
        self.add_under_lock(|| {
            let record = LastRun::new(function, statuses);
            let earlier = if is_rerun { LastRun::load(&self.last_run).ok().flatten() } else { None };
            let record = earlier.into_iter().fold(record, |record, earlier| record.keeping(earlier, statuses));
            record.save(&self.last_run).unwrap_or_else(|error| tracing::info!("{error}"));

            let news = statuses.iter().filter(|(_, status)| is_rerun || *status != Status::Succeeded);
            let lines = news.map(|(id, status)| Line::Host(Work::Call, id.clone(), (*status).into()));
            [if is_rerun { Line::RerunEnded } else { Line::CommandEnded }].into_iter().chain(lines).collect()
        });
    }

    fn add(&self, lines: Vec<Line>) {
        if !lines.is_empty() {
            self.add_under_lock(|| lines);
        }
    }

    fn add_under_lock(&self, lines: impl FnOnce() -> Vec<Line>) {
        if !self.is_offline
            && let Err(error) =
                self.standings.add(|| [self.left_by_older_brine().unwrap_or_default(), lines()].concat())
        {
            self.warning.call_once(|| tracing::warn!("--rerun will not know of this run: {error}"));
        }
    }

    /// This brine always writes the standings after the last run.
    fn left_by_older_brine(&self) -> Result<Vec<Line>> {
        if self.last_run.metadata().and_then(|found| found.modified()).ok() <= self.standings.last_written() {
            return Ok(Vec::new());
        }
        Ok(LastRun::load(&self.last_run)?.map(LastRun::into_standings).unwrap_or_default())
    }
}

fn if_it_matches(target: &Target) -> Work {
    Work::StatesIf { kind: target.kind.clone(), expression: target.expression.to_string() }
}

impl From<Status> for Standing {
    fn from(status: Status) -> Self {
        match status {
            Status::Succeeded => Self::Succeeded,
            Status::Unreachable => Self::Unreachable,
            Status::Failed | Status::NotReached => Self::Failed,
        }
    }
}
