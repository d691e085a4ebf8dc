//! Says how a run differs from the one that was reviewed: first the causes, and then what they brought about.

use std::collections::BTreeSet;

use indexmap::IndexSet;

use super::survey::{FileMark, Survey, SurveyedRun};
use crate::fileserver::Url;

impl Survey {
    /// How a file differs from the one that this survey saw.
    pub fn file_difference(&self, url: &Url, now: Option<FileMark>) -> Option<String> {
        let keeps_modes = || self.runs.iter().any(|run| run.outline.keeps_modes);
        let words = match (self.files.get(url).copied().flatten(), now) {
            (None, None) => return None,
            (None, Some(_)) => "was not in the plan",
            (Some(_), None) => "is gone",
            (Some(planned), Some(now)) if planned.content != now.content => "has changed",
            (Some(planned), Some(now)) if planned.mode != now.mode && keeps_modes() => "has another mode",
            (Some(_), Some(_)) => return None,
        };
        Some(format!("{url} {words}"))
    }

    pub fn differences(&self, now: &Self) -> IndexSet<String> {
        let mut causes: IndexSet<_> =
            now.files.iter().filter_map(|(url, mark)| self.file_difference(url, *mark)).collect();
        causes.extend(
            self.pillar_files.differing(&now.pillar_files).into_iter().map(|path| format!("{path} has changed")),
        );
        let mut effects = self.differing_answers(now);
        let mut suspects = IndexSet::new();
        let mut unshown = IndexSet::new();

        let is_orchestration = now.runs.iter().any(|run| run.host != now.runs[0].host);
        for (position, run) in now.runs.iter().enumerate() {
            let of_host = |line: String| if is_orchestration { format!("{}: {line}", run.host) } else { line };
            let earlier = now.runs[..position].iter().filter(|other| other.host == run.host).count();
            let Some(planned) = self.counterpart(run, earlier) else {
                effects.insert(format!("a step now runs on {}, where the plan has none", run.host));
                continue;
            };
            causes.extend(named("the setting", planned.settings.differing(&run.settings)).map(of_host));
            let values = named("the pillar value", planned.pillar.differing(&run.pillar))
                .chain(named("the setting", planned.other_settings.differing(&run.other_settings)));
            if planned.is_opaque { &mut causes } else { &mut suspects }.extend(values.map(of_host));
            effects.extend(differing_states(planned, run).into_iter().map(of_host));
            unshown.extend(unshown_changes(planned, run).into_iter().map(of_host));
        }
        let is_dropped = |planned: &&SurveyedRun| now.runs.iter().all(|run| run.host != planned.host);
        effects.extend(self.runs.iter().filter(is_dropped).map(|run| format!("no step runs on {} any more", run.host)));

        if effects.is_empty() {
            return if causes.is_empty() { unshown } else { causes };
        }
        causes.extend(suspects);
        if causes.is_empty() {
            causes.insert("a grain, the mine, the time or the answer to a template's call has changed".into());
        }
        causes.extend(effects);
        causes
    }

    /// The keys of a host's pillar that are not as they were.
    pub fn differing_pillar(&self, now: &Self, host: &str) -> Vec<String> {
        let [planned, now] = [self, now].map(|survey| survey.runs.iter().find(|run| run.host == host));
        let names = planned.zip(now).map(|(planned, now)| planned.pillar.differing(&now.pillar));
        names.into_iter().flatten().map(String::from).collect()
    }

    /// Parallel steps may reach a host in any order. `earlier` is how many runs the host has had.
    fn counterpart(&self, run: &SurveyedRun, earlier: usize) -> Option<&SurveyedRun> {
        let of_host = || self.runs.iter().filter(|planned| planned.host == run.host);
        let in_turn = of_host().nth(earlier)?;
        let is_same = |planned: &&SurveyedRun| differing_states(planned, run).is_empty();
        [in_turn].into_iter().chain(of_host()).find(is_same).or(Some(in_turn))
    }

    /// What a host asks depends on how it is, so a question that only one survey has is no difference.
    fn differing_answers(&self, now: &Self) -> IndexSet<String> {
        let mut differences = IndexSet::new();
        for (question, answered) in &now.answers {
            if self.answers.get(question).is_some_and(|planned| planned.answer != answered.answer) {
                differences.insert(format!("{} differs", answered.subject));
            }
        }
        differences
    }
}

fn named(kind: &str, names: BTreeSet<&str>) -> impl Iterator<Item = String> {
    names.into_iter().map(move |name| format!("{kind} '{name}' has changed"))
}

fn differing_states(planned: &SurveyedRun, now: &SurveyedRun) -> Vec<String> {
    let (planned, now) = (&planned.outline, &now.outline);
    let mut differences = Vec::new();
    for (tag, state) in &now.states {
        let id = &state.id;
        match planned.states.get(tag).map(|planned| Vec::from_iter(planned.arguments.differing(&state.arguments))) {
            None => differences.push(format!("the state '{id}' is not in the plan")),
            Some(names) if names.is_empty() => {}
            Some(names) => differences.push(format!("the state '{id}' differs in {}", names.join(", "))),
        }
    }
    let dropped = planned.states.iter().filter(|(tag, _)| !now.states.contains_key(*tag));
    differences.extend(dropped.map(|(_, state)| format!("the plan's state '{}' is gone", state.id)));
    if differences.is_empty() && planned.structure != now.structure {
        differences.push("the states' order or requisites differ".into());
    }
    differences
}

fn unshown_changes(planned: &SurveyedRun, now: &SurveyedRun) -> Vec<String> {
    let mut differences = Vec::new();
    for (tag, forecast) in now.forecasts.iter().filter(|(_, forecast)| forecast.is_drift || forecast.has_failed()) {
        let words = match planned.forecasts.get(tag) {
            Some(shown) if shown.covers(forecast) => continue,
            _ if forecast.has_failed() => "now fails",
            Some(_) => "now needs another change than the plan shows",
            None => "now needs a change that the plan does not show",
        };
        differences.push(format!("the state '{}' {words}: {}", forecast.id, forecast.first_words()));
    }
    differences
}
