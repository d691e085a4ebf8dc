//! Plans, strict runs, drift, and work with no host.

use std::path::{Path, PathBuf};

use brine_wire::{CallError, Digest, Result};

use crate::config::Config;
use crate::config::schema::{on, settings, text};
use crate::secrets::Placeholders;
use crate::user_file;

settings! {
    Review, "Review" {
        /// Show what a state run would change, and ask before making just that
        confirm: bool => [on(&["--confirm"])];
        /// A host runs no state if state.lint has any finding
        strict: bool => [on(&["--strict"])];
        /// Exit with 10 if something changed, or would
        detailed_exitcode: bool => [on(&["--detailed-exitcode"])];
        /// Connect to no host, and answer from what earlier runs have recorded
        offline: bool => [on(&["--offline"])];
        /// With --offline, a placeholder stands for each secret that cannot be read
        secret_placeholders: bool => [on(&["--secret-placeholders"])];
        /// The folder of that record [default: below cachedir]
        facts_dir: Option<PathBuf> => [text(&["--facts-dir"], "DIR")];
        /// Each run records its hosts' grains, and their answers to templates
        record_facts: bool = true;
    }
}

settings! {
    Plans, "Review" {
        /// Make a dry run, and write it to a plan
        save_plan: Option<PathBuf> => [text(&["--save-plan"], "FILE")];
        /// Print a plan
        show_plan: Option<PathBuf> => [text(&["--show-plan"], "FILE")];
        /// Apply a plan, on each of its hosts for which it still holds
        apply_plan: Option<PathBuf> => [text(&["--plan"], "FILE")];
    }
}

impl Config {
    pub(in crate::config) fn check_review(&self) -> Result<()> {
        let Plans { save_plan, show_plan, apply_plan } = &self.plans;
        if [save_plan, show_plan, apply_plan].into_iter().flatten().count() > 1 {
            return Err(CallError::bad_argument("give only one of --save-plan, --show-plan and --plan"));
        }
        if self.review.secret_placeholders && !self.review.offline {
            return Err(CallError::bad_argument("--secret-placeholders needs --offline, so that none reaches a host"));
        }
        Ok(())
    }

    pub fn placeholders(&self) -> Placeholders {
        Placeholders(self.review.secret_placeholders)
    }

    /// Where the record of hosts may be. A later folder stands in for one that cannot be written.
    pub fn facts_folders(&self) -> Vec<PathBuf> {
        if let Some(folder) = &self.review.facts_dir {
            return vec![folder.clone()];
        }
        self.folders_for_roster("facts")
    }

    pub fn mine_folders(&self) -> Vec<PathBuf> {
        self.folders_for_roster("mine")
    }

    fn folders_for_roster(&self, kind: &str) -> Vec<PathBuf> {
        // Two rosters may give one id to different hosts.
        let name_for = |roster: &Path| {
            let key = format!("{} {}", self.project.roster.value, roster.display());
            format!("{kind}/{:.16}", Digest::of(key.as_bytes()).to_string())
        };
        let roster = std::path::absolute(self.roster_file()).unwrap_or_default();
        let of_user = user_file::own_cache().join(name_for(&roster));
        if self.project.cachedir.is_none() && self.project.root_dir.is_none() {
            return vec![of_user];
        }
        // A project that holds its cache may be moved.
        let within_project = roster.strip_prefix(&self.config_dir).unwrap_or(&roster);
        vec![self.cache_dir().join(name_for(within_project)), of_user]
    }
}
