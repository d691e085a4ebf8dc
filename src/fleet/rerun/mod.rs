//! Which hosts `--rerun` takes: those that the last command did not succeed on, and those that are still owed a state run.
//!
//! Both records hold ids, and no arguments or results. There is one of each for each user and roster.

mod last_run;
mod standings;

use std::collections::BTreeSet;
use std::path::PathBuf;
use std::sync::Once;

use brine_wire::{Args, Digest, FromArg, Result, Traits, fail};

use super::{Remote, Status};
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

    pub fn hosts(&self, which: Rerun) -> Result<BTreeSet<String>> {
        let (last_run, standings) = (LastRun::load(&self.last_run)?, self.standings.read()?);
        if last_run.is_none() && standings.is_none() {
            fail!("--rerun: there is no record of an earlier run with this roster");
        }
        let is_wanted = |standing: &Standing| matches!(which, Rerun::Failed) || *standing == Standing::Unreachable;
        let open = standings.into_iter().flatten().filter(|(_, standing)| is_wanted(standing));
        Ok(open.map(|((_, id), _)| id).chain(last_run.into_iter().flat_map(|record| record.hosts(which))).collect())
    }

    /// Until a host has ended it counts as failed, since the command may be killed.
    pub fn begin<'a>(&self, attempt: Attempt, hosts: impl Iterator<Item = &'a Remote>) {
        let line =
            |remote: &Remote| Some(Line::Host(attempt.work_on(remote)?, remote.id.clone(), Standing::Unfinished));
        self.add(hosts.filter_map(line).collect());
    }

    pub fn note(&self, attempt: Attempt, remote: &Remote, status: Status) {
        let standing = match status {
            Status::Succeeded => Standing::Succeeded,
            Status::Unreachable => Standing::Unreachable,
            Status::Failed | Status::NotReached => Standing::Failed,
        };
        if let Some(work) = attempt.work_on(remote) {
            self.add(vec![Line::Host(work, remote.id.clone(), standing)]);
        }
    }

    /// When a `brine` command ends. A rerun changes only its own hosts' entries.
    pub fn conclude(&self, function: &str, statuses: &[(String, Status)], is_rerun: bool) {
        self.add(Vec::new());
        self.warn_if(|| {
            let record = LastRun::new(function, statuses);
            let earlier = if is_rerun { LastRun::load(&self.last_run)? } else { None };
            earlier
                .into_iter()
                .fold(record, |record, earlier| record.keeping(earlier, statuses))
                .save(&self.last_run)?;
            self.standings.add(&[if is_rerun { Line::RerunEnded } else { Line::CommandEnded }])
        });
    }

    fn add(&self, lines: Vec<Line>) {
        self.warn_if(|| self.standings.add(&[self.left_by_older_brine(), lines].concat()));
    }

    /// An older brine writes only the last run, whose failures the next command would wipe out.
    fn left_by_older_brine(&self) -> Vec<Line> {
        let time = |path: &PathBuf| path.metadata().and_then(|found| found.modified()).ok();
        if time(&self.last_run) <= time(&self.standings.0) {
            return Vec::new();
        }
        LastRun::load(&self.last_run).ok().flatten().map(LastRun::into_standings).unwrap_or_default()
    }

    fn warn_if(&self, write: impl FnOnce() -> Result<()>) {
        if !self.is_offline
            && let Err(error) = write()
        {
            self.warning.call_once(|| tracing::warn!("--rerun will not know of this run: {error}"));
        }
    }
}
