//! Tells a scope's review of each file and answer that its call uses.

use std::path::PathBuf;
use std::sync::Arc;

use brine_wire::{Answer, Args, Blob, Question, Result, Template, TemplateSource};

use super::{Role, Scope, registry};
use crate::fileserver::Url;
use crate::review::{Mark, Review};

impl Scope {
    /// For a call that makes a survey, or is held against one. It fails if a file of that one has changed.
    pub fn reviewed(&self, review: &Arc<Review>) -> Result<Self> {
        let python = &self.project().python.sources;
        review.begin(python, |url| self.blob_at(url))?;
        let scope = Self { review: Some(review.clone()), ..self.clone() };
        // These were read when the command began, so only the roots can tell of a later edit.
        for path in python.keys().filter(|_| review.is_planning()) {
            scope.note_use(&Url::new(&self.saltenv, &path.to_string())?)?;
        }
        Ok(scope)
    }

    /// The key that seals the host's part of a saved plan.
    pub fn plan_key(&self, may_make: bool) -> Result<Option<Vec<u8>>> {
        self.backend.plan_key(self, may_make)
    }

    /// A file of the file roots, for a caller that will use what it holds.
    pub fn find_file(&self, url: &Url) -> Result<Option<PathBuf>> {
        self.note_use(url)?;
        self.project().files.find(url)
    }

    /// Pillar counts by its values, and not by the files that made them.
    pub(super) fn note_use(&self, url: &Url) -> Result<()> {
        match &self.review {
            Some(review) if self.role != Role::Pillar => review.note_file(url, self.blob_at(url)?),
            _ => Ok(()),
        }
    }

    /// A state file's call to a host or to the controller's own machine, which is made even in a dry run.
    pub(super) fn note_call(&self, function: &str, args: &Args) -> Result<()> {
        match &self.review {
            Some(review)
                if self.role == Role::Operator
                    && !registry::traits(function).only_reads()
                    && registry::function(function).is_none() =>
            {
                review.note_call(function, Mark::of(&(self.id(), function, args)))
            }
            _ => Ok(()),
        }
    }

    fn blob_at(&self, url: &Url) -> Result<Option<Blob>> {
        let files = &self.project().files;
        files.find(url)?.map(|path| files.blob(&path)).transpose()
    }

    /// Answers a host's question by `reply`. Also says whether that is a template which the plan does not have.
    pub(super) fn note_answer(
        &self,
        question: Question,
        reply: impl FnOnce(Question) -> Result<Answer>,
    ) -> (Result<Answer>, bool) {
        let Some((review, subject)) = self.review.as_ref().and_then(|review| Some((review, subject_of(&question)?)))
        else {
            return (reply(question), false);
        };
        let is_template = matches!(question, Question::Render(_));
        let key = Mark::of(&(self.id(), &question));
        let permitted =
            pillar_read_by(&question).map_or(Ok(()), |keys| review.permit_reading_pillar(self.id(), key, &keys));
        let answer = permitted.and_then(|()| reply(question));
        let mark = match &answer {
            // Files count by their own marks, and their modes only where a state keeps them.
            Ok(Answer::Blob(blob)) => Some(blob.digest.into()),
            Ok(Answer::Tree(tree)) => {
                let names = Vec::from_iter(tree.files.iter().map(|(name, _)| name));
                Some(Mark::of(&(names, &tree.folders, &tree.symlinks)))
            }
            Ok(other) => Some(Mark::of(other)),
            Err(_) if is_template => None,
            Err(error) => Some(Mark::of(&error.kind)),
        };
        let is_planned = review.note_answer(key, subject, mark);
        (answer, is_template && !is_planned && review.is_applying())
    }
}

/// `None` for a question whose answer is no input of the run.
fn subject_of(question: &Question) -> Option<String> {
    match question {
        Question::Render(Template { source: TemplateSource::Url(url), .. }) => Some(format!("what {url} renders to")),
        Question::Render(_) => Some("what a template in a state's arguments, or on the host, renders to".into()),
        Question::List { url, .. } => Some(format!("the list of files in {url}")),
        // It has the flags of this very command. The settings have marks of their own.
        Question::Call { function, .. } if function == "config.items" => None,
        Question::Call { function, .. } if registry::answers_from_project(function) => {
            Some(format!("what {function} gives a state"))
        }
        _ => None,
    }
}

/// The keys that a question reads of pillar, if it reads any; none for all of them.
fn pillar_read_by(question: &Question) -> Option<Vec<String>> {
    match question {
        Question::Call { function, args } if ["pillar.get", "config.get"].contains(&function.as_str()) => {
            let key = args
                .positional
                .first()
                .or(args.keywords.get("key"))
                .filter(|_| !args.keywords.contains_key("delimiter"));
            Some(Vec::from_iter(key.map(ToString::to_string)))
        }
        Question::Call { function, .. } => {
            let traits = registry::traits(function);
            (function.starts_with("pillar.") || traits.renders).then(Vec::new)
        }
        Question::Render(_) => Some(Vec::new()),
        _ => None,
    }
}
