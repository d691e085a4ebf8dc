//! A run under review: it is surveyed if it is dry, and held against its plan if it is real.

use std::collections::HashSet;
use std::path::Path;

use brine_data::{Dict, Value, dict};
use brine_wire::{Result, Returned, StateRun};

use crate::config::settings::{Jinja, PerHost, Plans, States};
use crate::fileserver::Url;
use crate::review::{Checks, Forecast, Marks, Outline, Review, SurveyedRun};
use crate::scope::{Scope, registry};

/// Of `PerHost`, these say how a run is made, and not what it does.
const INCIDENTAL: [&str; 5] = ["test", "state_queue", "journal", "journal_runs", "journal_size"];

/// What must be known of a run once it has gone to its host.
#[derive(Default)]
pub struct Watched {
    checks: Checks,
    outline: Outline,
    has_opaque_state: bool,
}

impl Scope {
    /// A run that a template or a state has started is a part of that.
    pub(super) fn own_review(&self) -> Option<&Review> {
        self.review.as_deref().filter(|_| !self.serves_host() && !self.limits.is_rendering)
    }

    /// It costs nothing unless there is a review, or drift is asked for.
    pub(super) fn watch(&self, run: &StateRun) -> Watched {
        let leaves_host = |name: &str| {
            let traits = registry::traits(name);
            (traits.only_reads() || traits.renews_pillar || name == "test.sleep") && !self.may_be_python(name)
        };
        let checks = || Checks::of(run, leaves_host);
        match self.own_review() {
            Some(_) => Watched {
                checks: checks(),
                outline: Outline::of(run),
                has_opaque_state: self.runs_here() || run.chunks.iter().any(|chunk| self.may_read_anything(chunk)),
            },
            None if self.config().review.detailed_exitcode => Watched { checks: checks(), ..Watched::default() },
            None => Watched::default(),
        }
    }

    /// `perform` does the `work` in a scope, as that scope's mode says. Under a plan it is called for a dry run first.
    pub(super) fn under_review<T: Clone>(
        &self,
        watched: Watched,
        work: T,
        perform: impl Fn(&Self, T) -> Result<Returned>,
    ) -> Result<Returned> {
        let Watched { checks, outline, has_opaque_state } = watched;
        let Some(review) = self.own_review() else {
            let returned = perform(self, work)?;
            self.note_drift(&checks, &returned.value);
            return Ok(returned);
        };

        let tags: HashSet<String> = outline.states.keys().cloned().collect();
        if !review.is_applying() {
            let surveying = if self.is_test() { self } else { &self.without_live_output() };
            let dry = perform(&surveying.with_test(Some(true)), work.clone())?;
            // Another run is in the way.
            if dry.value.as_dict().is_none() {
                return Ok(dry);
            }
            let forecasts = Forecast::all_of(&dry.value, &checks.drifting(&dry.value));
            let is_opaque = has_opaque_state || review.has_unanswered();
            self.note_run(review, SurveyedRun { outline, forecasts, is_opaque, ..SurveyedRun::default() })?;
            if self.is_test() {
                if self.config().plans.save_plan.is_some() {
                    self.note_drift(&checks, &dry.value);
                }
                return Ok(dry);
            }
            review.check()?;
            // A step may build what a later one serves.
            if self.runs_here() {
                self.project().read_when_needed();
            }
        }

        let mut returned = perform(self, work)?;
        let mut drifting = checks.drifting(&returned.value);
        // An undo, and a state that leaves part of its work to another, add results that are no states of the run.
        drifting.retain(|tag| tags.contains(tag) || tag.ends_with("_|-mod_watch"));
        review.mark_unforeseen(self.id(), &mut returned.value, &drifting);
        self.note_drift(&checks, &returned.value);
        Ok(returned)
    }

    fn note_drift(&self, checks: &Checks, results: &Value) {
        if self.config().review.detailed_exitcode && !checks.drifting(results).is_empty() {
            self.fleet.note_drift();
        }
    }

    fn note_run(&self, review: &Review, run: SurveyedRun) -> Result<()> {
        if review.planned().map_or(run.is_opaque, |planned| planned.is_opaque_for(self.id())) {
            self.note_every_file(review)?;
        }
        let (settings, other_settings) = self.settings_of_run();
        let pillar = self.pillar_from_sources()?;
        review.note_run(SurveyedRun {
            host: self.id().into(),
            settings: Marks::of_keys(&settings),
            other_settings: Marks::of_leaves(&other_settings),
            pillar: Marks::of_leaves(&pillar),
            ..run
        });
        Ok(())
    }

    fn note_every_file(&self, review: &Review) -> Result<()> {
        let Plans { save_plan, apply_plan, .. } = &self.config().plans;
        let plan = save_plan.as_deref().or(apply_plan.as_deref()).and_then(Path::file_name);
        let counts = |name: &str, path: &Path| !name.split('/').any(|part| part == ".git") && path.file_name() != plan;
        for (name, path) in &self.project().files.list(&Url::new(&self.saltenv, "")?)?.files {
            if counts(name, path) {
                self.note_use(&Url::new(&self.saltenv, name)?)?;
            }
        }
        if !self.runs_here() {
            return Ok(());
        }
        // A step with no dry run does not say which hosts it reaches, so their pillar counts by its files.
        let files = &self.project().pillar_files;
        let mut digests = Dict::new();
        for env in files.envs() {
            for (_, path) in files.list(&Url::new(env, "")?)?.files.iter().filter(|(name, path)| counts(name, path)) {
                digests.insert(path, files.blob(path)?.digest.to_string());
            }
        }
        review.note_pillar_files(Marks::of_keys(&digests));
        Ok(())
    }

    /// Those that bear on any run, and those that only a template may read.
    fn settings_of_run(&self) -> (Dict, Dict) {
        let mut others = self.config().public();
        let declared = [PerHost::GROUP, States::GROUP, Jinja::GROUP].into_iter().flat_map(|group| group.settings);
        let mut settings: Dict =
            declared.filter_map(|setting| Some((setting.key, others.remove(setting.key)?))).collect();
        let of_brine: HashSet<&str> = crate::config::settings::all().map(|setting| setting.key).collect();
        others.retain(|key, _| key == "nodegroups" || !key.as_str().is_some_and(|key| of_brine.contains(key)));

        if let Some(entry) = self.entry() {
            settings.extend(entry.minion_opts.clone());
            settings.extend(dict! {
                "host" => &entry.endpoint.host,
                "set_path" => entry.identity.path.as_ref(),
                "cmd_umask" => entry.identity.umask,
            });
            others.insert("grains", entry.identity.grains.clone());
        }
        settings.retain(|key, _| !INCIDENTAL.iter().any(|name| key == *name));
        (settings, others)
    }
}
