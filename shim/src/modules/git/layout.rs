//! A new, empty repository.

use std::path::Path;

use brine_data::Value;
use brine_macros::Params;
use brine_wire::{Context, Result};

use super::{Git, answer};
use crate::Host;

/// The options of `git init`.
#[derive(Params)]
pub struct Layout {
    template: Option<String>,
    separate_git_dir: Option<String>,
    shared: Option<Value>,
}

impl Layout {
    pub fn init(&self, host: &Host, git: &Git, bare: bool, options: &[String]) -> Result<String> {
        if let Some(folder) = &self.separate_git_dir {
            git.refuse_planted_links(host, &Path::new("/").join(folder))?;
        }
        let shared = self.shared.as_ref().map(|shared| match shared {
            // YAML reads a mode such as 0660 as a number, and git needs its leading zero.
            Value::Int(digits) => format!("0{digits}"),
            word => word.to_string().to_lowercase(),
        });
        let named = [("template", &self.template), ("separate-git-dir", &self.separate_git_dir), ("shared", &shared)];
        let named = named.into_iter().filter_map(|(name, value)| Some(format!("--{name}={}", value.as_ref()?)));
        let command = git.anywhere(&["init"]).args(bare.then_some("--bare")).args(named).args(options);
        answer(host.run(&command.arg(&git.folder))?).context(|| "cannot make the repository")
    }
}
