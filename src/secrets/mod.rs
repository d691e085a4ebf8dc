//! The stores that the controller reads secrets from: Vault or OpenBao, and the `sdb://` profiles of the settings.
//!
//! Nothing is read before it is asked for, and nothing twice. Who may ask is for `scope::secrets` to say.

mod pattern;
pub mod placeholder;
pub mod sdb;
pub mod vault;

use std::path::PathBuf;
use std::sync::{Arc, OnceLock};

use brine_data::{Dict, Value, dict};
use brine_wire::{Args, CallError, Context, Result, fail};
use parking_lot::Mutex;

pub use pattern::Pattern;
pub use placeholder::Placeholders;

use crate::once::Once;
use crate::{mask, user_file};
use sdb::{Driver, Reference};
use vault::{SecretPath, Vault};

/// How each value starts that sops has encrypted.
pub const SOPS_VALUE: &str = "ENC[AES256_GCM,data:";
/// The profile that needs no definition.
const ENV: &str = "env";
/// A key with one of these in its name holds a way into a store.
const CREDENTIALS: [&str; 3] = ["token", "secret_id", "role_id"];

pub struct Stores {
    /// The settings as they were written, any of which may be a profile.
    settings: Dict,
    vault_block: Result<Value>,
    /// Where that block was written, for errors.
    vault_place: String,
    vault: OnceLock<Result<Vault>>,
    files: Once<String, Arc<String>>,
    python_drivers: OnceLock<Box<PythonDrivers>>,
    /// By profile and key.
    from_python: Once<(Value, String), Value>,
    /// Held while a missing value is made, so that all hosts get the same.
    pub making: Mutex<()>,
}

/// Calls a driver's function, such as `ledger.get`. It gives `None` where there is no such function.
type PythonDrivers = dyn Fn(&str, &Args) -> Result<Option<Value>> + Send + Sync;

impl Stores {
    pub fn new(settings: Dict, vault_block: Result<Value>, vault_place: String) -> Self {
        Self {
            settings,
            vault_block,
            vault_place,
            vault: OnceLock::new(),
            files: Once::default(),
            python_drivers: OnceLock::new(),
            from_python: Once::default(),
            making: Mutex::default(),
        }
    }

    /// The first call counts. Python can start only once the settings have been read.
    pub fn set_python_drivers(&self, call: impl Fn(&str, &Args) -> Result<Option<Value>> + Send + Sync + 'static) {
        self.python_drivers.get_or_init(|| Box::new(call));
    }

    pub fn vault(&self) -> Result<&Vault> {
        let open = || {
            let block = self.vault_block.as_ref().map_err(CallError::clone)?;
            Vault::new(block, &|value| self.resolve_without_vault(value)).context(|| &self.vault_place)
        };
        self.vault.get_or_init(open).as_ref().map_err(CallError::clone)
    }

    /// One that the settings define.
    pub fn profile(&self, name: &str) -> Option<&Dict> {
        self.settings.get_dict(name).filter(|profile| profile.contains_key("driver"))
    }

    /// What a key gives on the controller, or None. `permit` sees each path before Vault is asked for it.
    pub fn read(&self, profile: &Dict, key: &str, permit: &dyn Fn(&SecretPath) -> Result<()>) -> Result<Value> {
        let read = match Driver::of(profile) {
            Driver::Env => Ok(sdb::variable(key)?.into()),
            Driver::Yaml => sdb::from_yaml(profile, key, &|path| self.file(&path.to_string())),
            Driver::Vault => sdb::from_vault(key, &|path| {
                permit(path)?;
                self.vault()?.read(path, None)
            }),
            Driver::Python => {
                let read = || self.call_driver(profile, "get", Args::positional([key]));
                self.from_python.get((profile.clone().into(), key.into()), read)
            }
        };
        read.inspect(mask::note)
    }

    pub fn write(&self, profile: &Dict, key: &str, value: Value) -> Result<Value> {
        if !matches!(Driver::of(profile), Driver::Python) {
            return Err(CallError::unsupported("brine's own sdb drivers only read; put the value there yourself"));
        }
        let written = self.call_driver(profile, "set", Args::positional([key.into(), value]));
        self.from_python.forget(|(_, known)| known == key);
        written
    }

    fn call_driver(&self, profile: &Dict, function: &str, args: Args) -> Result<Value> {
        let name = format!("{}.{function}", sdb::driver_name(profile));
        let called = self.python_drivers.get().map(|call| call(&name, &args.with("profile", profile.clone())));
        called.transpose()?.flatten().ok_or_else(|| sdb::no_driver(profile))
    }

    /// For a value of the roster or the settings, where a reference that leads to nothing is an error.
    pub fn resolve(&self, value: &Value) -> Result<Value> {
        self.resolve_with(value, &|_| Ok(()))
    }

    /// The same for an on/off value. A store holds text, and any text would count as on.
    pub fn resolve_flag(&self, value: &Value) -> Result<Value> {
        if !sdb::is_reference(value) {
            return Ok(value.clone());
        }
        match self.resolve(value)?.to_string().trim().to_lowercase().as_str() {
            "true" | "yes" | "on" | "1" => Ok(true.into()),
            "false" | "no" | "off" | "0" => Ok(false.into()),
            _ => fail!("{value} must give True or False"),
        }
    }

    /// The files of the `yaml` profiles.
    pub fn profile_files(&self) -> Vec<PathBuf> {
        let profiles = self.settings.values().filter(|value| value.get("driver").is_some_and(|name| name == "yaml"));
        let files = profiles.filter_map(|profile| profile.get("files")).flat_map(Value::as_items);
        files.map(|path| user_file::expand_home(&path.to_string())).collect()
    }

    fn resolve_without_vault(&self, value: &Value) -> Result<Value> {
        self.resolve_with(value, &|_| fail!("the way into Vault cannot come from Vault; use an env or a yaml profile"))
    }

    fn resolve_with(&self, value: &Value, permit: &dyn Fn(&SecretPath) -> Result<()>) -> Result<Value> {
        if let Value::List(items) = value {
            return items.iter().map(|item| self.resolve_with(item, permit)).collect();
        }
        if !sdb::is_reference(value) {
            return Ok(value.clone());
        }
        let Reference { profile: name, key } = Reference::of(value).context(|| sdb::MALFORMED)?;
        let environment = dict! { "driver" => ENV };
        let profile = self.profile(name).or((name == ENV).then_some(&environment));
        let profile = profile.ok_or_else(|| sdb::no_profile(name).within(value))?;
        match self.read(profile, key, permit).context(|| value)? {
            Value::None => fail!("{value} has no value; set it there, or mend the reference"),
            Value::Str(text) if text.is_empty() => fail!("{value} is empty; set it there, or mend the reference"),
            found => Ok(found),
        }
    }

    fn file(&self, path: &str) -> Result<String> {
        let text = self.files.get(path.into(), || user_file::read(&user_file::expand_home(path)).map(Arc::new))?;
        Ok(String::clone(&text))
    }
}

/// A value that sops has encrypted must not pass for the secret itself. The error names the keys that lead to it.
pub fn refuse_ciphertext(data: &Value) -> Result<()> {
    match data {
        Value::Str(text) if text.starts_with(SOPS_VALUE) && text.ends_with(']') => {
            fail!("the value is still encrypted; sops decrypts only a whole pillar or state file, so make it one")
        }
        Value::List(items) => items.iter().try_for_each(refuse_ciphertext),
        Value::Dict(dict) => dict.iter().try_for_each(|(key, value)| refuse_ciphertext(value).context(|| key)),
        _ => Ok(()),
    }
}

/// Takes the ways into the stores out of a copy of the settings.
pub fn drop_credentials(settings: &mut Dict) {
    for (key, value) in settings.iter_mut() {
        if key == "vault" || value.get("driver").is_some() {
            drop_credentials_within(value);
        }
    }
}

fn drop_credentials_within(value: &mut Value) {
    match value {
        Value::Dict(block) => {
            block.retain(|key, _| !CREDENTIALS.iter().any(|word| key.to_string().contains(word)));
            block.values_mut().for_each(drop_credentials_within);
        }
        Value::List(items) => items.iter_mut().for_each(drop_credentials_within),
        _ => {}
    }
}
