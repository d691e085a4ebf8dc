//! The settings of a run, in layers: the master config, `master.d`, the Saltfile, and then the command line.

mod saltfile;
mod unsupported;

use std::collections::HashMap;
use std::path::{Path, PathBuf};
use std::{env, fmt};

use brine_data::{Dict, Value, merge, yaml};
use brine_wire::{CallError, FromArg, Result};

use crate::user_file;

const MAX_INCLUDE_DEPTH: usize = 10;

#[derive(Clone, Default)]
pub struct Config {
    settings: Dict,
    /// Where each setting was made: a file and line, or a flag.
    origins: HashMap<String, String>,
    /// The files that were read.
    pub files: Vec<PathBuf>,
}

impl Config {
    /// `section` is the Saltfile's section for this program, such as `salt-ssh`.
    pub fn load(flags: Self, section: &str) -> Result<Self> {
        let mut given = saltfile::load(flags.path("saltfile")?, section)?;
        given.overlay(flags);
        let named = given.path("config_dir")?.or_else(|| env::var_os("SALT_CONFIG_DIR").map(PathBuf::from));
        if let Some(missing) = named.as_ref().filter(|folder| !folder.is_dir()) {
            return Err(given.refuse("config_dir", format_args!("the folder {} does not exist", missing.display())));
        }
        let folder = named.unwrap_or_else(|| "/etc/salt".into());
        let mut config = Self::default();
        config.read_master(&folder)?;
        config.overlay(given);
        config.settings.insert("config_dir", std::path::absolute(&folder).unwrap_or(folder));
        unsupported::refuse(&config)?;
        Ok(config)
    }

    pub fn set(&mut self, key: &str, value: impl Into<Value>, origin: impl fmt::Display) {
        self.settings.insert(key, value);
        self.origins.insert(key.into(), origin.to_string());
    }

    pub fn all(&self) -> &Dict {
        &self.settings
    }

    /// All but the passwords.
    pub fn public(&self) -> Dict {
        let mut settings = self.settings.clone();
        drop_passwords(&mut settings);
        settings
    }

    /// `None` where it is not set, or is set to nothing.
    pub fn raw(&self, key: &str) -> Option<&Value> {
        self.settings.get(key).filter(|value| !value.is_none())
    }

    pub fn get<T: FromArg>(&self, key: &str) -> Result<Option<T>> {
        if self.raw(key).and_then(Value::as_str).is_some_and(|text| text.starts_with("sdb://")) {
            return Err(self.refuse(key, "brine does not look up sdb:// references in settings"));
        }
        let converted = self.raw(key).cloned().map(T::from_arg).transpose();
        converted.map_err(|expected| self.refuse(key, format_args!("it must be {expected}")))
    }

    pub fn get_or<T: FromArg>(&self, key: &str, default: impl Into<T>) -> Result<T> {
        Ok(self.get(key)?.unwrap_or_else(|| default.into()))
    }

    pub fn flag(&self, key: &str) -> bool {
        self.settings.flag(key)
    }

    /// For a setting that is on unless it is turned off.
    pub fn flag_or_on(&self, key: &str) -> bool {
        self.raw(key).is_none_or(Value::is_truthy)
    }

    /// A relative path starts at the working directory, as in Salt.
    pub fn path(&self, key: &str) -> Result<Option<PathBuf>> {
        Ok(self.get::<String>(key)?.filter(|path| !path.is_empty()).map(|path| user_file::expand_home(&path)))
    }

    pub fn path_in_config_dir(&self, key: &str, default: &str) -> Result<PathBuf> {
        Ok(self.path(key)?.unwrap_or(self.path("config_dir")?.unwrap_or_default().join(default)))
    }

    /// For the paths that Salt puts below `root_dir`.
    pub fn path_in_root_dir(&self, key: &str, default: &str) -> Result<PathBuf> {
        let path = self.path(key)?.unwrap_or_else(|| default.into());
        Ok(match self.path("root_dir")? {
            Some(root) if !path.starts_with(&root) => root.join(path.strip_prefix("/").unwrap_or(&path)),
            _ => path,
        })
    }

    /// Salt's `cachedir` where the project sets one, and otherwise a folder that any user can write.
    pub fn cache_dir(&self) -> Result<PathBuf> {
        if self.raw("cachedir").is_none() && self.raw("root_dir").is_none() {
            return Ok(user_file::home().join(".cache/brine"));
        }
        self.path_in_root_dir("cachedir", "/var/cache/salt/master")
    }

    /// An error that names the setting and where it was made.
    pub fn refuse(&self, key: &str, problem: impl fmt::Display) -> CallError {
        let error = CallError::bad_argument(problem);
        match self.origins.get(key) {
            Some(flag) if flag.starts_with("--") => error.within(flag),
            Some(file) => error.within(key).within(file),
            None => error.within(key),
        }
    }

    fn overlay(&mut self, other: Self) {
        self.settings.extend(other.settings);
        self.origins.extend(other.origins);
        self.files.extend(other.files);
    }

    fn read_master(&mut self, folder: &Path) -> Result<()> {
        let master = env::var_os("SALT_MASTER_CONFIG").map_or_else(|| folder.join("master"), PathBuf::from);
        if master.exists() {
            *self = Self::read(&master)?;
        }
        let mut patterns = vec![self.get_or("default_include", "master.d/*.conf")?];
        patterns.extend(self.take_includes()?);
        let mut included = Self::default();
        included.include(folder, &patterns, 0)?;
        self.overlay(included);
        Ok(())
    }

    /// Included files merge with each other at every depth, and then replace the main file's keys whole.
    fn include(&mut self, folder: &Path, patterns: &[String], depth: usize) -> Result<()> {
        for path in patterns.iter().flat_map(|pattern| user_file::glob(&folder.join(user_file::expand_home(pattern)))) {
            if depth > MAX_INCLUDE_DEPTH {
                return Err(CallError::bad_argument("the config files include each other").within(path.display()));
            }
            let mut file = Self::read(&path)?;
            let further = file.take_includes()?;
            merge::update(&mut self.settings, std::mem::take(&mut file.settings), false);
            self.overlay(file);
            self.include(path.parent().unwrap_or(folder), &further, depth + 1)?;
        }
        Ok(())
    }

    fn take_includes(&mut self) -> Result<Vec<String>> {
        let patterns = self.get("include")?.unwrap_or_default();
        self.settings.remove("include");
        Ok(patterns)
    }

    fn read(path: &Path) -> Result<Self> {
        let at = |line: usize| format!("{}, line {line}", path.display());
        let (data, lines) = yaml::load_with_lines(&user_file::read(path)?)
            .map_err(|error| CallError::bad_argument(error.problem).within(at(error.line)))?;
        let settings = Option::<Dict>::from_arg(data)
            .map_err(|expected| CallError::bad_argument(format_args!("{} must hold {expected}", path.display())))?;
        let origins = lines.into_iter().map(|(key, line)| (key.to_string(), at(line))).collect();
        Ok(Self { settings: settings.unwrap_or_default(), origins, files: vec![path.into()] })
    }
}

fn drop_passwords(settings: &mut Dict) {
    settings.retain(|key, _| !key.to_string().contains("passw"));
    settings.values_mut().filter_map(Value::as_dict_mut).for_each(drop_passwords);
}
