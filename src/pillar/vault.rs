//! The `vault` pillar: the fields of the secrets at a host's paths.

use std::sync::Arc;

use brine_data::{Dict, Value};
use brine_wire::{Context, Result};

use super::PillarContext;
use super::secrets::SecretPaths;
use crate::secrets::Stores;
use crate::secrets::vault::SecretPath;

pub struct VaultPillar {
    paths: SecretPaths,
    stores: Arc<Stores>,
}

impl VaultPillar {
    pub fn bind(entry: &Value, stores: &Arc<Stores>) -> Result<Self> {
        Ok(Self { paths: SecretPaths::bind(entry, path_in)?, stores: stores.clone() })
    }

    /// As in Salt, a path with no secret adds nothing. Any other failure is the host's, where Salt would go on.
    pub fn load(&self, context: &dyn PillarContext) -> Result<Dict> {
        self.paths.load(context, |_, path| {
            let path = SecretPath::new(path)?;
            let read = self.stores.vault().and_then(|vault| vault.read(&path, None));
            let secret = context.sources().placeholders.or_nothing(read)?;
            Ok(secret.map(|secret| secret.fields))
        })
    }
}

/// Salt's old form is `path=secret/x`, which may follow the name of a profile.
fn path_in(text: &str) -> Result<&str> {
    let words: Vec<_> = text.split_whitespace().collect();
    match words[..] {
        [word] => Ok(word.strip_prefix("path=").unwrap_or(word)),
        _ => words.iter().find_map(|word| word.strip_prefix("path=")).context(|| format!("'{text}' is not one path")),
    }
}
