//! From the names of SLS files to the files, for states and for pillar.

use std::path::PathBuf;

use brine_data::{glob, suggest};
use brine_wire::{Context, Result};

use super::{FileServer, Layer, Url};

pub const MAX_INCLUDE_DEPTH: usize = 200;

/// An SLS file that exists.
pub struct Sls {
    pub name: String,
    pub url: Url,
    pub path: PathBuf,
}

impl FileServer {
    /// `a.b` is `a/b.sls`, or else `a/b/init.sls`.
    pub fn find_sls(&self, env: &str, name: &str) -> Result<Option<Sls>> {
        if name.starts_with('.') || name.contains("..") {
            return Ok(None);
        }
        let stem = name.replace('.', "/");
        for path in [format!("{stem}.sls"), format!("{stem}/init.sls")] {
            let url = Url::new(env, &path)?;
            if let Some(path) = self.find(&url)? {
                return Ok(Some(Sls { name: name.into(), url, path }));
            }
        }
        Ok(None)
    }

    /// The names that a pattern stands for. One that matches nothing stands for itself, so that it fails by name.
    pub fn expand_sls(&self, env: &str, pattern: &str) -> Result<Vec<String>> {
        let mut names = if glob::is_pattern(pattern) { self.sls_names(env)? } else { Vec::new() };
        names.retain(|name| glob::matches(pattern, name));
        Ok(if names.is_empty() { vec![pattern.into()] } else { names })
    }

    pub fn sls_names(&self, env: &str) -> Result<Vec<String>> {
        let listing = self.list(&Url::new(env, "")?)?;
        let stems = listing.files.keys().filter_map(|path| path.strip_suffix(".sls"));
        let mut names: Vec<_> = stems.map(|stem| stem.trim_end_matches("/init").replace('/', ".")).collect();
        names.sort();
        names.dedup();
        Ok(names)
    }

    /// Why there is no such SLS, and what to try.
    pub fn explain_missing_sls(&self, env: &str, name: &str) -> String {
        let setting = &self.setting;
        if !self.has_env(env) {
            let hint = suggest::hint(env, self.envs());
            return format!("No matching sls found for '{name}' in env '{env}', which is not in {setting}{hint}");
        }
        let known = self.sls_names(env).unwrap_or_default();
        let hint = match name.strip_suffix(".sls") {
            Some(stem) => format!("; did you mean '{stem}'?"),
            None => suggest::hint(name, known),
        };
        let label = |layer| match layer {
            Layer::Folder(root) => root.display().to_string(),
            Layer::Git(mount) => mount.label,
        };
        let roots: Vec<_> = self.layers(env).unwrap_or_default().into_iter().map(label).collect();
        format!("No matching sls found for '{name}' in env '{env}' ({setting}: {}){hint}", roots.join(", "))
    }

    /// The full name of what `from` includes. One leading dot is its own folder, and each further dot the one above.
    pub fn included_name(&self, from: &Sls, name: &str) -> Result<String> {
        if !name.starts_with('.') {
            return Ok(name.into());
        }
        // Salt counts the dots in the name, and keeps its slashes. Where that leads nowhere, the folders count.
        if from.name.contains('/') && !from.url.path.is_empty() {
            let mut parts: Vec<&str> = from.name.split('.').collect();
            if from.url.path.ends_with("/init.sls") {
                parts.push("init");
            }
            if let Some(as_in_salt) = relative_to(parts, name)
                && self.find_sls(&from.url.saltenv, &as_in_salt)?.is_some()
            {
                return Ok(as_in_salt);
            }
        }
        let parts = from.url.path.split('/').collect();
        relative_to(parts, name).context(|| format!("'{name}' leads above the top of the roots"))
    }
}

/// Drops one of `parts` for each leading dot of `name`, and adds the rest of it.
fn relative_to<'a>(mut parts: Vec<&'a str>, name: &'a str) -> Option<String> {
    let rest = name.trim_start_matches('.');
    let levels = name.len() - rest.len();
    parts.truncate(parts.len().checked_sub(levels)?);
    if !rest.is_empty() {
        parts.push(rest);
    }
    Some(parts.join("."))
}
