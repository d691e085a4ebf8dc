//! Where secrets come from, and what of them a host may ask for.

use std::path::PathBuf;
use std::sync::Arc;
use std::{env, iter};

use brine_data::{Dict, Value};
use brine_wire::Result;

use crate::config::schema::settings;
use crate::config::{Config, Located, OnUse, Written};
use crate::secrets::Stores;
use crate::user_file;

settings! {
    /// It is read before any `sdb://` reference can be.
    Vault, "Secrets" {
        /// Vault or OpenBao: `server` with url, verify and namespace, and `auth` with a token or an AppRole [default: from VAULT_ADDR, VAULT_TOKEN and VAULT_CACERT]
        vault: OnUse<Located<Value>>;
    }
}

settings! {
    Secrets, "Secrets" {
        /// For each glob of ids, the paths in Vault that those hosts may ask for themselves, such as `secret/hosts/{minion}/*`
        vault_host_paths: OnUse<Located<Dict>>;
        /// The keys for age, and for sops with age [default: AGE_IDENTITY_FILE, SOPS_AGE_KEY_FILE, or ~/.config/sops/age/keys.txt]
        age_identity_file: Option<PathBuf>;
    }
}

impl Secrets {
    /// Where age's keys are, if the setting does not say: first those that the environment names.
    pub fn usual_age_identities() -> Vec<PathBuf> {
        let variable = |name| env::var_os(name).filter(|path| !path.is_empty()).map(PathBuf::from);
        let folder = variable("XDG_CONFIG_HOME").unwrap_or_else(|| user_file::home().join(".config"));
        let named = ["AGE_IDENTITY_FILE", "SOPS_AGE_KEY_FILE"].into_iter().filter_map(variable);
        named.chain(iter::once(folder.join("sops/age/keys.txt"))).collect()
    }
}

impl Written {
    /// From now on its references are looked up, in the stores that it has or else in new ones.
    pub(in crate::config) fn open_stores(&mut self) -> Result<Arc<Stores>> {
        if let Some(stores) = &self.stores {
            return Ok(stores.clone());
        }
        let block = Vault::resolve(self)?.vault.get().map(|block| block.value.clone());
        let stores = Arc::new(Stores::new(self.values.clone(), block, self.location("vault").to_string()));
        Ok(self.stores.insert(stores).clone())
    }
}

impl Config {
    /// The same settings, which remember no secret: a worker's next job must see one that has changed.
    pub fn forgetting_secrets(&self) -> Result<Self> {
        let mut written = self.written.clone();
        written.stores = None;
        let mut other = self.resolve_again(written)?;
        if self.connecting.ssh_askpass {
            other.connecting.ssh_passwd = self.connecting.ssh_passwd.clone();
        }
        Ok(other)
    }

    /// The files that hold keys or secrets, and that no host may fetch.
    pub fn secret_files(&self) -> Vec<PathBuf> {
        let mut files = self.stores.profile_files();
        files.extend(self.secrets.age_identity_file.clone());
        files.extend(Secrets::usual_age_identities());
        files
    }
}
