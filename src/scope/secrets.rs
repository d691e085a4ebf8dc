//! Who may have a secret read. The controller holds the token and the keys, and a host gets only values.
//!
//! | Who asks | It may read |
//! | --- | --- |
//! | The operator's call, its state files, and pillar | Anything |
//! | A `salt://` template, with just the variables that the operator's states give it | Anything |
//! | A host: its calls, its text, any other render, what it publishes | Its `vault_host_paths`, and the references that were written for it |

use std::collections::HashSet;

use brine_data::{Dict, Value, glob};
use brine_wire::{Context, Digest, FromArg, Level, Question, Result, Template, TemplateSource, Traits, fail};
use parking_lot::Mutex;

use super::planted::texts_in;
use super::{Limits, Scope};
use crate::output;
use crate::secrets::Pattern;
use crate::secrets::vault::SecretPath;

/// The renders that the controller has itself derived from a host's states, by the keys of their questions.
#[derive(Default)]
pub struct Vouched(Mutex<HashSet<Digest>>);

impl Scope {
    pub fn may_read_secrets(&self) -> bool {
        !self.limits.only_own_secrets
    }

    /// What a call prints may hold secrets of the host's pillar, which it would not otherwise read.
    pub fn learn_secrets(&self, traits: Traits) {
        let config = self.config();
        let is_asked_for = config.output.mask_secrets || !config.pillar.secret_pillar.is_empty();
        if is_asked_for
            && !traits.runs_states
            && !traits.always_in_mine
            && let Err(error) = self.pillar()
        {
            let level = if config.output.mask_secrets { Level::Warning } else { Level::Info };
            output::log(level, self.id(), &format!("the secrets of its pillar may go unmasked: {error}"));
        }
    }

    /// For work in which a host has a say.
    pub fn with_only_own_secrets(&self) -> Self {
        Self { limits: Limits { only_own_secrets: true, ..self.limits }, ..self.clone() }
    }

    /// The text of an inline template is left out, as it may be a grain.
    pub(super) fn vouch_for(&self, question: &Question, key: Digest) {
        if self.may_read_secrets()
            && matches!(question, Question::Render(Template { source: TemplateSource::Url(_), .. }))
        {
            self.vouched.0.lock().insert(key);
        }
    }

    /// The scope in which to render: with the operator's right to secrets, if the render is the operator's own.
    pub(super) fn for_template(&self, template: &Template) -> Self {
        let mut scope = self.clone();
        let is_vouched = |key| self.vouched.0.lock().contains(&key);
        if Question::Render(template.clone()).key().is_some_and(is_vouched) {
            scope.limits.only_own_secrets = false;
        }
        scope
    }

    pub fn check_vault_path(&self, path: &SecretPath) -> Result<()> {
        if self.may_read_secrets() || self.is_granted(path)? {
            return Ok(());
        }
        let advice = "read it in the SLS or in pillar, or list the path for this host under vault_host_paths";
        fail!("a host may not ask for the secret {path}; {advice}")
    }

    /// Whether the operator gave the host this `sdb://` reference, in its roster entry or its pillar.
    pub fn was_given(&self, reference: &str) -> Result<bool> {
        let has_it = |dict: &Dict| dict.values().flat_map(texts_in).any(|text| text == reference);
        if self.entry().is_some_and(|entry| has_it(&entry.minion_opts) || has_it(&entry.identity.grains)) {
            return Ok(true);
        }
        // Pillar may depend on the grains that are being collected.
        if self.limits.collects_grains {
            return Ok(false);
        }
        // A host can add to the pillar that its calls see.
        Ok(has_it(&self.pillar_from_sources()?) && !self.is_from_grains(reference))
    }

    /// Whether a reference or an age message has stood in grains that the host sent.
    pub fn is_from_grains(&self, text: &str) -> bool {
        self.planted.holds(text)
    }

    /// Only ids count here, since a host chooses its grains.
    fn is_granted(&self, path: &SecretPath) -> Result<bool> {
        let setting = self.config().secrets.vault_host_paths.get()?;
        for (_, written) in setting.value.iter().filter(|(ids, _)| glob::matches(&ids.to_string(), self.id())) {
            let granted = granted_paths(written, self.id()).map_err(|error| setting.refuse(error))?;
            if granted.iter().any(|granted| glob::matches(granted.trim_matches('/'), path.as_str())) {
                return Ok(true);
            }
        }
        Ok(false)
    }
}

fn granted_paths(written: &Value, id: &str) -> Result<Vec<String>> {
    let mut paths = Vec::new();
    for text in Vec::<String>::from_arg(written.clone()).context(|| "the paths must be")? {
        let pattern = Pattern::parse(&text)?;
        if pattern.uses_pillar() {
            fail!("'{text}' may have only {{minion}}");
        }
        paths.extend(pattern.expand(id, &Dict::new())?);
    }
    Ok(paths)
}
