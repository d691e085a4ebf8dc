//! The `sops` and `age` pillars: encrypted files of YAML or JSON.

use std::path::{Path, PathBuf};

use brine_data::{Dict, Value};
use brine_wire::{Context, Result, fail};

use super::PillarContext;
use super::external::External;
use super::secrets::SecretPaths;
use crate::fileserver::Roots;
use crate::render::{self, Source, sops};
use crate::secrets::Pattern;
use crate::{mask, user_file};

#[derive(Clone, Copy)]
pub enum Cipher {
    Sops,
    Age,
}

pub struct EncryptedFiles {
    cipher: Cipher,
    paths: SecretPaths,
}

impl EncryptedFiles {
    pub fn bind(cipher: Cipher, entry: &Value) -> Result<Self> {
        Ok(Self { cipher, paths: SecretPaths::bind(entry, |path| Ok(path))? })
    }

    pub fn load(&self, context: &dyn PillarContext, pillarenv: Option<&str>) -> Result<Dict> {
        let mut roots = Vec::from_iter(context.tree(Roots::Pillar).all_roots().cloned());
        for git in context.sources().external.iter().filter_map(External::as_git) {
            roots.extend(git.folders(context, pillarenv)?);
        }
        self.paths.load(context, |pattern, name| match find(&roots, name)? {
            Some(path) => self.read(context, name, &path).map(Some),
            None => check_may_be_missing(&roots, pattern, name).map(|()| None),
        })
    }

    fn read(&self, context: &dyn PillarContext, name: &str, path: &Path) -> Result<Dict> {
        let label = path.display().to_string();
        let text = match self.cipher {
            Cipher::Sops => {
                let text = context.tree(Roots::Pillar).text(path)?;
                if !sops::is_encrypted(&text) {
                    fail!("{label} is no YAML or JSON file that sops has encrypted");
                }
                text
            }
            Cipher::Age => {
                let bytes = context.tree(Roots::Pillar).bytes(path)?;
                let plain = context.renderers().age.decrypt_file(&bytes).context(|| &label)?;
                String::from_utf8(plain).ok().context(|| format!("{label}: what age has decrypted is not UTF-8"))?
            }
        };
        let source = Source { label, ..Source::inline(Roots::Pillar, context.saltenv(), name, text) };
        let mut document = render::document(context, source, Some("yaml"), Dict::new())?;
        if matches!(self.cipher, Cipher::Age) {
            mask::note(&document.data);
        }
        document.take_mapping()
    }
}

/// A relative path is looked for in the pillar roots and the git pillar, and then in the working directory.
fn find(roots: &[PathBuf], name: &str) -> Result<Option<PathBuf>> {
    let name = user_file::expand_home(name);
    let in_roots = roots.iter().map(|root| root.join(&name));
    for path in in_roots.chain([name.clone()]) {
        if path.try_exists().context(|| format!("cannot read {}", path.display()))? {
            return Ok(Some(path));
        }
    }
    Ok(None)
}

/// A host need not have a file of its own, but a misspelt name or folder must not pass for that.
fn check_may_be_missing(roots: &[PathBuf], pattern: &Pattern, name: &str) -> Result<()> {
    let needed = match pattern.fixed_start() {
        Some(start) => start.rsplit_once('/').map_or("", |(folder, _)| folder),
        None => name,
    };
    if !needed.is_empty() && find(roots, needed)?.is_none() {
        fail!("{needed} is neither in the pillar roots nor in the working directory");
    }
    Ok(())
}
